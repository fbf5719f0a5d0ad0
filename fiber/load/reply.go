package load

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/stanza"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// read takes the op's captures from a reply, and gives the reply to the wires that verify and result read.
func (b *boundOp) read(reply driver.Reply) error {
	if len(b.plan.Captures) == 0 && !b.readsReply {
		return nil
	}
	var body gjson.Result
	isJSON := json.Valid(reply.Body)
	if isJSON {
		body = gjson.ParseBytes(reply.Body)
	}
	b.taken = b.taken[:0]
	for _, c := range b.plan.Captures {
		v, err := kernel.ValueOf(take(body, c))
		if err != nil {
			return fmt.Errorf("capture '%s': %w", c.Wire, err)
		}
		b.taken = append(b.taken, v)
	}
	if !b.readsReply {
		return nil
	}
	if !reply.Counted {
		reply.Count = count(body, 1)
	}
	err := errors.Join(b.state.SetWire(stanza.ReplyPrefix+"count", reply.Count), b.state.SetWire(stanza.ReplyPrefix+"ok", true))
	if b.readsBody {
		text := json.RawMessage(reply.Body)
		if !isJSON {
			text, _ = json.Marshal(string(reply.Body)) // A string always marshals.
		}
		err = errors.Join(err, b.state.SetWire(stanza.ReplyPrefix+"body", text))
	}
	for i, c := range b.plan.Captures {
		err = errors.Join(err, b.state.SetWire(stanza.ReplyPrefix+c.Wire, b.taken[i]))
	}
	return err
}

var (
	identifier = regexp.MustCompile(`\w+`)
	// innerWire finds the names that a workload gives to its expressions, and the cycle, which a failure has anyway.
	innerWire   = regexp.MustCompile(`(?:cycle \d+: )?wire '__\w+': (?:dyn_\w+: )?`)
	refusedText = regexp.MustCompile(`cannot convert str .* to `)
)

// seen lists the captures that verify names. Text may be a token, so only its length is shown.
func (b *boundOp) seen() string {
	var seen []string
	named := identifier.FindAllString(b.plan.Verify.Value, -1)
	for i, c := range b.plan.Captures {
		switch v := b.taken[i]; {
		case !slices.Contains(named, c.Wire):
		case v.IsNone():
			seen = append(seen, "no "+c.Wire)
		case v.Type() == kernel.Str:
			seen = append(seen, fmt.Sprintf("%s = text of length %d", c.Wire, len(v.String())))
		default:
			seen = append(seen, c.Wire+" = "+v.String())
		}
	}
	if seen == nil {
		return ""
	}
	return " (the reply has " + strings.Join(seen, ", ") + ")"
}

// reword puts a failure of the op's wires in the workload's terms, and leaves out text that may be a captured token.
func (b *boundOp) reword(failure *driver.Error) *driver.Error {
	if !slices.Contains([]string{"BindError", "CaptureError", "ResultError", "VerifyFailed"}, failure.Name) {
		return failure
	}
	text := refusedText.ReplaceAllString(failure.Err.Error(), "cannot convert text to ")
	text = innerWire.ReplaceAllStringFunc(text, func(match string) string {
		for i, hole := range b.plan.Holes {
			if strings.Contains(match, "'"+workload.HoleWire(i)+"'") {
				return "{" + hole.Value + "}: "
			}
		}
		return ""
	})
	if i := slices.IndexFunc(b.args, kernel.Value.IsNone); i >= 0 && strings.HasSuffix(text, "(None)") {
		text += ": {" + b.plan.Holes[i%len(b.plan.Holes)].Value + "}"
	}
	if failure.Name == "BindError" && b.uncaptured != "" {
		text += "; no earlier op of the stanza captured '" + b.uncaptured + "': it failed or was skipped, or its path matched nothing"
	}
	return &driver.Error{Name: failure.Name, Err: errors.New(text)}
}

func count(r gjson.Result, otherwise uint64) uint64 {
	if r.IsArray() {
		return r.Get("#").Uint()
	}
	return otherwise
}

// find follows a path. A name applied to an array, such as a query's rows, means that member of its first item.
func find(r gjson.Result, path []string) gjson.Result {
	for i, step := range path {
		if r.IsArray() && step == "*" {
			var found []string
			for _, item := range r.Array() {
				if item = find(item, path[i+1:]); item.Exists() {
					found = append(found, item.Raw)
				}
			}
			return gjson.Parse("[" + strings.Join(found, ",") + "]")
		}
		if _, err := strconv.ParseUint(step, 10, 64); err != nil && r.IsArray() {
			r = r.Get("0")
		}
		r = r.Get(gjson.Escape(step))
	}
	return r
}

func take(body gjson.Result, c workload.Capture) any {
	r := find(body, c.Path)
	switch {
	case c.Fold == "count" && !r.Exists():
		return 0
	case c.Fold == "count":
		return count(r, 1)
	case c.Fold == "":
		return scalar(r)
	}
	return fold(r, c)
}

// fold works in numbers wide enough that integers stay exact.
func fold(r gjson.Result, c workload.Capture) any {
	total, whole := new(big.Float).SetPrec(256), true
	var best *big.Float
	for _, item := range r.Array() {
		if c.Member != "" {
			item = item.Get(gjson.Escape(c.Member))
		}
		x, ok := new(big.Float).SetPrec(256).SetString(item.Raw)
		if item.Type != gjson.Number || !ok || math.IsInf(item.Num, 0) {
			continue
		}
		whole = whole && !strings.ContainsAny(item.Raw, ".eE")
		if total.Add(total, x); best == nil || (x.Cmp(best) < 0) == (c.Fold == "min") {
			best = x
		}
	}
	if c.Fold == "sum" {
		best = total
	}
	switch {
	case best == nil:
		return nil
	case whole:
		return scalar(gjson.Parse(best.Text('f', 0)))
	default:
		x, _ := best.Float64()
		return x
	}
}

// scalar reads an integer from its digits, so that all 64 bits stay exact.
func scalar(r gjson.Result) any {
	switch r.Type {
	case gjson.Number:
		if n, err := strconv.ParseUint(r.Raw, 10, 64); err == nil {
			return n
		}
		if n, err := strconv.ParseInt(r.Raw, 10, 64); err == nil {
			return n
		}
		return r.Num
	case gjson.String:
		return strings.ToValidUTF8(r.Str, "\uFFFD")
	case gjson.True, gjson.False:
		return r.Bool()
	case gjson.JSON:
		return r.Get("@ugly").Raw
	default:
		return nil
	}
}
