package workload

import (
	"regexp"
	"strconv"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/kernel/link/stanza"
	"github.com/pdrun/pdrun/scopetree"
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
	return []kernel.Option{kernel.WithFile(w.File), link.WithConsts(w.params), w.program(nil, w.numerals, false)}
}

func (w *Workload) program(p parts, numerals map[string]string, inheritsWrites bool) kernel.Option {
	return link.WithStanza(stanza.Program{
		Document: w.document(), Parts: p, Captures: w.Captures, InheritsWrites: inheritsWrites, Numerals: numerals, Hide: w.secrets.add,
	})
}

func (w *Workload) document() stanza.Document { return stanza.Document{File: w.File, Text: w.source} }

type parts []stanza.Part

func (p *parts) add(kind stanza.Kind, name string, text Text) {
	if text.Value != "" {
		*p = append(*p, stanza.Part{Kind: kind, Name: name, Text: text.Value, Offset: text.Offset})
	}
}

func (p *parts) addHoles(holes []Text) {
	for i, hole := range holes {
		p.add(stanza.Expression, HoleWire(i), hole)
	}
}

// NodeProgram is the program of a node's scope. That of a ForEach has the one traversal, and that of a Loop is for one
// turn, with its counter as an extern.
func (w *Workload) NodeProgram(n *Node) (src string, program kernel.Option) {
	var p parts
	p.add(stanza.Statements, "", n.bindings)
	p.add(stanza.Comprehension, "", n.ForEach)
	for _, b := range n.set {
		p.add(stanza.Const, b.name, b.expr)
	}
	if n.Loop != nil {
		if p.add(stanza.Condition, ConditionWire, n.Loop.condition); n.Loop.Counter != "" {
			src = "extern " + n.Loop.Counter + ": u64"
		}
	}
	if n.Phase != nil {
		p.add(stanza.Statements, "", n.Phase.bindings)
		p.addHoles(n.Phase.holes)
	}
	return src, w.program(p, w.sweptNumerals, false)
}

// OpProgram is the program of an op's scope, which is a child of its phase's. What it reads of a reply, it reads
// through [stanza.Reply] parts: body, count, ok and its captures.
func (w *Workload) OpProgram(op *Op) kernel.Option {
	var p parts
	p.add(stanza.Statements, "", op.bindings)
	p.add(stanza.Condition, ConditionWire, op.condition)
	p.add(stanza.Number, DelayWire, op.delay)
	p.addHoles(op.Holes)
	p.add(stanza.Reply, "body", Text{"json", op.Offset})
	p.add(stanza.Reply, "count", Text{"u64", op.Offset})
	p.add(stanza.Reply, "ok", Text{"bool", op.Offset})
	for _, c := range op.Captures {
		p.add(stanza.Reply, c.Wire, Text{"dyn", c.Offset})
	}
	p.add(stanza.Results, "", op.Result)
	p.add(stanza.Verdict, VerifyWire, op.Verify)
	return w.program(p, w.sweptNumerals, true)
}

var replyName = regexp.MustCompile(`\b(body|count)\b`)

// ReadsBody reports whether anything may look at the body of the op's reply.
func (op *Op) ReadsBody() bool {
	return len(op.Captures) > 0 || replyName.MatchString(op.Result.Value) || replyName.MatchString(op.Verify.Value)
}

// LoopHolds tests the condition of a loop, in the scope of one turn.
func (w *Workload) LoopHolds(turn *scopetree.Scope) (bool, error) {
	v, err := turn.Pull(ConditionWire)
	return Holds(v), err
}

// Holds reports whether the value of a condition counts as true. None, false, zero and the empty string do not.
func Holds(v kernel.Value) bool {
	if t := v.Type(); t == kernel.Str || t == kernel.JSON {
		s := v.String()
		if t == kernel.Str {
			return s != "" && s != "false"
		}
		if s[0] == '-' || s[0] >= '0' && s[0] <= '9' {
			x, err := kernel.As[float64](v)
			return x != 0 || err != nil
		}
		return s != "false" && s != "null"
	}
	holds, _ := kernel.As[bool](v)
	return holds
}
