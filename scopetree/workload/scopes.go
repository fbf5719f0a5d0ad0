package workload

import (
	"regexp"
	"strconv"

	"github.com/pdrun/pdrun/kernel"
)

// The wires that a plan adds to the programs of its scopes.
const (
	ConditionWire = "__condition"
	DelayWire     = "__delay"
	VerifyWire    = "__verify"
)

// HoleWire names the wire that holds hole i of an op or a phase.
func HoleWire(i int) string { return "__hole" + strconv.Itoa(i) }

// Options holds for all the scopes of the workload. It makes the outermost, which has the params.
func (w *Workload) Options() []kernel.Option {
	return []kernel.Option{kernel.WithFile(w.File), kernel.WithConsts(w.Params), kernel.WithStanza(w.Captures...)}
}

type parts []kernel.Part

func (p *parts) add(kind kernel.PartKind, name string, text Text) {
	if text.Value != "" {
		*p = append(*p, kernel.Part{Kind: kind, Name: name, Text: text.Value, Offset: text.Offset})
	}
}

func (p *parts) addHoles(holes []Text) {
	for i, hole := range holes {
		p.add(kernel.ExpressionPart, HoleWire(i), hole)
	}
}

// NodeProgram is the program of a node's scope. That of a ForEach has the one traversal, and that of a Loop is for one
// turn, with its counter as an extern.
func (w *Workload) NodeProgram(n *Node) (src string, program kernel.Option) {
	var p parts
	p.add(kernel.StatementsPart, "", n.Bindings)
	p.add(kernel.ComprehensionPart, "", n.ForEach)
	for _, b := range n.Set {
		p.add(kernel.ConstPart, b.Name, b.Expr)
	}
	if n.Loop != nil {
		if p.add(kernel.ExpressionPart, ConditionWire, n.Loop.Condition); n.Loop.Counter != "" {
			src = "extern " + n.Loop.Counter + ": u64"
		}
	}
	if n.Phase != nil {
		p.add(kernel.StatementsPart, "", n.Phase.Bindings)
		p.addHoles(n.Phase.Holes)
	}
	return src, kernel.WithParts(w.File, w.Source, p...)
}

// OpProgram is the program of an op's scope. What it reads of a reply, it reads through the wires of
// [kernel.ReplyPart]s: body, count, ok and its captures.
func (w *Workload) OpProgram(op *Op) kernel.Option {
	var p parts
	p.add(kernel.StatementsPart, "", op.Bindings)
	p.add(kernel.ExpressionPart, ConditionWire, op.If)
	p.add(kernel.ExpressionPart, DelayWire, op.Delay)
	p.addHoles(op.Holes)
	p.add(kernel.ReplyPart, "body", Text{"json", op.Offset})
	p.add(kernel.ReplyPart, "count", Text{"u64", op.Offset})
	p.add(kernel.ReplyPart, "ok", Text{"bool", op.Offset})
	for _, c := range op.Captures {
		p.add(kernel.ReplyPart, c.Wire, Text{"dyn", c.Offset})
	}
	p.add(kernel.ResultsPart, "", op.Result)
	p.add(kernel.VerdictPart, VerifyWire, op.Verify)
	return kernel.WithParts(w.File, w.Source, p...)
}

var replyName = regexp.MustCompile(`\b(body|count)\b`)

// ReadsBody reports whether anything may look at the body of the op's reply.
func (op *Op) ReadsBody() bool {
	return len(op.Captures) > 0 || replyName.MatchString(op.Result.Value) || replyName.MatchString(op.Verify.Value)
}
