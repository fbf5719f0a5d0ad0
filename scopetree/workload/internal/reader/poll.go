package reader

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/numeral"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

const (
	defaultPollInterval = time.Second
	defaultPollTimeout  = 5 * time.Minute
	// awaitEmpty is the one mode that nmbrs has: the op is repeated until its count lies from min_rows to max_rows.
	awaitEmpty = "await_empty"
)

// poll reads the condition until which an op is repeated, and how often and for how long.
func (r *reader) poll(op *plan.Op, phase string, n *yaml.Node) {
	if isNull(n) {
		return
	}
	var es entries
	mode := n
	if n.Kind != yaml.ScalarNode {
		es = r.onlyOr(n, "'poll'",
			[]string{"until", "interval", "timeout", "interval_ms", "timeout_ms", "mode", "min_rows", "max_rows", "max_error_retries", "json_path"},
			pollDisplayKeys())
		es = r.withoutDisplay(es, pollDisplayKeys())
		mode = es.get("mode")
	}
	if t := r.text(mode); mode != nil && t.Value != awaitEmpty {
		r.failAt(t.Offset, "'poll' is %s, or a map such as {until: status == 200, interval: 1s}, not '%s'", awaitEmpty, t.Value)
	}
	if op.Batch > 0 {
		r.fail(n, "an op with 'copy' takes no 'poll', since each poll would store its rows again")
	}
	r.oneOf(es, "until", "min_rows")
	r.oneOf(es, "until", "max_rows")
	r.oneOf(es, "until", "json_path")
	op.Poll = plan.Poll{
		Until:    r.condition(es.get("until")),
		Interval: r.pollTime(es, phase, "interval", defaultPollInterval), Timeout: r.pollTime(es, phase, "timeout", defaultPollTimeout),
	}
	if op.Poll.Until.Value == "" {
		op.Poll.Until = plan.Text{Value: r.rowWindow(es, phase, r.polledCount(op, es.get("json_path"))), Offset: r.offset(n)}
	}
	if retries := es.get("max_error_retries"); retries != nil {
		setTries(op, int(min(r.pollCount(es, phase, "max_error_retries"), maxTries-1))+1)
	}
}

// phasePoll reads the 'poll' of a phase, which repeats the phase's one op. A poll that runs out of time fails the phase.
func (r *reader) phasePoll(p *plan.Phase, phase entries) {
	n := phase.get("poll")
	if n == nil || len(p.Ops) == 0 {
		return
	}
	op := p.Ops[0]
	es := r.onlyOr(n, "the 'poll' of a phase",
		[]string{"until", "interval", "timeout", "interval_ms", "timeout_ms", "max_error_retries", "on_timeout"}, pollDisplayKeys())
	switch t := r.text(es.get("on_timeout")); {
	case len(p.Ops) > 1 || op.Poll.Until.Value != "":
		r.fail(n, "a phase's 'poll' is supported only around one op that has no 'poll' itself: give the ops their own, or loop with 'do_until'")
	case es.get("until") == nil:
		r.fail(n, "the 'poll' of a phase needs 'until'")
	case t.Value != "" && t.Value != "error" && t.Value != "abort":
		r.failAt(t.Offset, "'on_timeout' is error or abort, not '%s'", t.Value)
	}
	for _, key := range []string{"cycles", "concurrency"} {
		if own := phase.get(key); own != nil && r.fill(p.Name, r.text(own)).Value != "1" {
			r.fail(own, "a phase with 'poll' sends one op at a time until the condition holds, so '%s' can only be 1", key)
		}
	}
	r.poll(op, p.Name, mapOf(n, slices.DeleteFunc(es, func(e entry) bool { return e.name == "on_timeout" })))
	op.Rules = slices.Concat(r.policy(plan.Text{Value: "^" + plan.PollTimeoutName + "$:stop"}, ""), op.Rules)
}

// polledCount gives an expression for what a poll counts: the reply's rows, or the items or the number at a path.
func (r *reader) polledCount(op *plan.Op, path *yaml.Node) string {
	if path == nil {
		return "count"
	}
	part := r.capture(entry{"json_path", &yaml.Node{Kind: yaml.ScalarNode, Value: "json_path", Line: path.Line, Column: path.Column}, path})
	items := part
	items.Fold = "count"
	return fmt.Sprintf(`if(type_of(%s) == "json", %s, default_or(%[1]s, %[2]s))`, r.helperCapture(op, part), r.helperCapture(op, items))
}

// rowWindow gives the condition that min_rows and max_rows stand for. With neither, the count must be 0.
func (r *reader) rowWindow(es entries, phase, count string) string {
	least, most := r.pollCount(es, phase, "min_rows"), r.pollCount(es, phase, "max_rows")
	switch {
	case least == most:
		return fmt.Sprint(count, " == ", most)
	case es.get("max_rows") == nil:
		return fmt.Sprint(count, " >= ", least)
	case least > most:
		r.fail(es.get("min_rows"), "'min_rows' is above 'max_rows', so the poll could never end")
	}
	return fmt.Sprint(count, " >= ", least, " && ", count, " <= ", most)
}

// pollCount is 0 if the key is absent.
func (r *reader) pollCount(es entries, phase, key string) uint64 {
	if es.get(key) == nil {
		return 0
	}
	t := r.fill(phase, r.text(es.get(key)))
	n, err := numeral.ParseCount(t.Value)
	if err != nil {
		r.failAt(t.Offset, "'%s' must be a whole number, not '%s'", key, t.Value)
	}
	return n
}

// pollTime reads a key that has a unit, or nmbrs's form of it, which ends in _ms.
func (r *reader) pollTime(es entries, phase, key string, absent time.Duration) time.Duration {
	r.oneOf(es, key, key+"_ms")
	unit, want := "", "a time above 0, such as 500ms"
	if es.get(key) == nil {
		key, unit, want = key+"_ms", "ms", "a number above 0"
	}
	if es.get(key) == nil {
		return absent
	}
	t := r.fill(phase, r.text(es.get(key)))
	d, err := time.ParseDuration(strings.ReplaceAll(t.Value, "_", "") + unit)
	if err != nil || d <= 0 {
		r.failAt(t.Offset, "the '%s' of a poll must be %s, not '%s'", key, want, t.Value)
	}
	return d
}
