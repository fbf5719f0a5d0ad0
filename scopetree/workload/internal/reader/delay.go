package reader

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

var (
	// amountWithUnit is {name} or {{expr}}, and then a unit of time if there is one.
	amountWithUnit = regexp.MustCompile(`(?s)^(?:\{\{(.+)\}\}|\{(\w+)\})\s*(ns|us|µs|ms|s|m|h)?$`)
	bareNumber     = regexp.MustCompile(`^[-+]?[\d.][\d._]*(?:[eE][-+]?\d+|[kKMG])?$`)
	// spelledTime is a number and a word, which no expression is.
	spelledTime = regexp.MustCompile(`^-?[\d.]+\s*[a-zA-Zµ]+$`)
)

// splitDelay parts a delay into its expression and the unit after that, which is 0 if there is none.
func splitDelay(t plan.Text) (plan.Text, time.Duration) {
	m := amountWithUnit.FindStringSubmatch(t.Value)
	if m == nil {
		return t, 0
	}
	unit, _ := time.ParseDuration("1" + m[3])
	expr := m[1] + m[2]
	return plan.Text{Value: expr, Offset: t.Offset + strings.Index(t.Value, expr)}, unit
}

// delay reads a time such as 500ms, an expression, or an expression in braces with a unit after it.
func (r *reader) delay(op *plan.Op, phase string, n *yaml.Node) {
	written := r.condition(n)
	op.Delay, op.DelayUnit = splitDelay(written)
	text, name := written.Value, op.Delay.Value
	if op.DelayUnit > 0 || text == "" {
		return
	}
	cure := text + "ms"
	if _, isParam := r.plan.Params[name]; isParam && r.declared[name] != nil && !r.rebound[name] {
		text, cure = r.fill(phase, plan.Text{Value: "{" + name + "}", Offset: written.Offset}).Value, `"{`+name+`}ms"`
	}
	switch d, err := time.ParseDuration(text); {
	case text == "0" && text != written.Value: // As text, the param is a time only while it is 0.
		op.Delay.Value = `"{` + name + `}"`
	case err == nil && d >= 0 && text != written.Value: // The op reads the param, which a host may stand in for.
	case err == nil && d >= 0:
		op.Delay.Value, op.DelayUnit = strconv.FormatInt(int64(d), 10), time.Nanosecond
	case bareNumber.MatchString(text) && text[0] != '-':
		r.failAt(written.Offset, "'delay' needs a unit, which %s lacks: write %s, or use ns, us, s or m", text, cure)
	case err == nil || bareNumber.MatchString(text) || spelledTime.MatchString(text):
		r.failAt(written.Offset, "'delay' must be a time such as 500ms or 2s, or an expression, not '%s'", text)
	}
}
