package reader

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// verify reads a condition, or nmbrs's list of clauses, of which it makes one.
func (r *reader) verify(op *plan.Op, n *yaml.Node) {
	if !is(n, yaml.SequenceNode) {
		op.Verify = r.condition(n)
		return
	}
	var terms []string
	for _, item := range n.Content {
		clause := r.only(item, "a clause of 'verify'", "field", "eq", "gte", "lte", "min_rows")
		r.oneOf(clause, "eq", "gte", "lte", "min_rows")
		r.oneOf(clause, "field", "min_rows")
		switch field := clause.get("field"); {
		case clause.get("min_rows") != nil:
			terms = append(terms, "count >= "+r.condition(clause.get("min_rows")).Value)
		case field == nil || clause.get("eq", "gte", "lte") == nil:
			r.fail(item, "a clause of 'verify' has 'min_rows', or 'field' and one of 'eq', 'gte' and 'lte'")
		case clause.get("eq") != nil:
			want, filled := r.polydatString(r.text(clause.get("eq")))
			if !filled {
				want = quote(doubleBraces(want))
			}
			terms = append(terms, fmt.Sprintf(`printf("{}", %s) == printf("{}", %s)`, r.replyField(op, field), want))
		case clause.get("gte") != nil:
			terms = append(terms, r.replyField(op, field)+" >= "+r.condition(clause.get("gte")).Value)
		default:
			terms = append(terms, r.replyField(op, field)+" <= "+r.condition(clause.get("lte")).Value)
		}
	}
	op.Verify = plan.Text{Value: strings.Join(terms, " && "), Offset: r.offset(n)}
}

// replyField gives an expression for a member of the reply, or else of its first row.
func (r *reader) replyField(op *plan.Op, field *yaml.Node) string {
	name := r.text(field).Value
	at := func(path ...string) string {
		return r.helperCapture(op, plan.Capture{Path: path, Fallback: len(path) > 1, Offset: r.offset(field)})
	}
	return fmt.Sprintf("default_or(%s, default_or(%s, %s))", at(name), at("0", name), at("rows", "0", name))
}

// helperCapture adds a capture that the file does not name, and gives its wire.
func (r *reader) helperCapture(op *plan.Op, c plan.Capture) string {
	c.Wire = fmt.Sprint("reply_part_", len(op.Captures))
	for r.known[c.Wire] {
		c.Wire += "x"
	}
	op.Captures = append(op.Captures, c)
	return c.Wire
}

// withoutStrict takes nmbrs's 'strict' from an op that has 'verify'. Here a reply that does not pass is always an error.
func (r *reader) withoutStrict(keys entries) entries {
	at := keys.index("strict")
	if at < 0 || keys.get("verify") == nil || keys[at].value.ShortTag() != "!!bool" {
		return keys
	}
	if !strings.EqualFold(keys[at].value.Value, "true") {
		r.fail(keys[at].key, "'strict: false' is not supported; to only count the replies that do not pass, write 'errors: VerifyFailed:counter'")
	}
	return append(keys[:at:at], keys[at+1:]...)
}
