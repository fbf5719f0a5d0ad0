package workload

import (
	"slices"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/kernel/link/stanza"
	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
	"github.com/pdrun/pdrun/scopetree"
)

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
	for _, hole := range holes {
		p.add(stanza.Hole, "{"+hole.Value+"}", hole)
	}
}

// NodeProgram is the program of a node's scope. That of a ForEach has the one traversal, and that of a Loop is for one
// turn, with its counter as an extern.
func (w *Workload) NodeProgram(n *Node) (src string, program kernel.Option) {
	var p parts
	p.add(stanza.Statements, "", n.bindings)
	p.add(stanza.Comprehension, "", n.ForEach)
	for _, b := range n.set {
		text, _ := b.value.(string)
		p = append(p, stanza.Part{
			Kind: stanza.Const, Name: b.name, Text: b.expr.Value, Offset: b.expr.Offset, Value: b.value, Numeral: numeralType([]string{text}),
		})
	}
	if n.Loop != nil {
		if p.add(stanza.Condition, "the condition of "+n.Name, n.Loop.condition); n.Loop.Counter != "" {
			src = "extern " + n.Loop.Counter + ": u64"
		}
	}
	if n.Phase != nil {
		p.add(stanza.Statements, "", n.Phase.bindings)
		p.addHoles(n.Phase.holes)
	}
	return src, w.program(p, w.sweptNumerals, false)
}

// OpProgram is the program of an op's scope, which is a child of its phase's.
func (w *Workload) OpProgram(op *Op) kernel.Option {
	var p parts
	p.add(stanza.Statements, "", op.bindings)
	p.add(stanza.Condition, "if", op.condition)
	p.add(stanza.Delay, "delay", op.delay)
	p.addHoles(op.Holes)
	if op.Result.Value != "" || op.Verify.Value != "" {
		p.add(stanza.Reply, "body", Text{"json", op.Offset})
		p.add(stanza.Reply, "count", Text{"u64", op.Offset})
		p.add(stanza.Reply, "ok", Text{"bool", op.Offset})
		p.add(stanza.Detail, "status", Text{"u64", op.Offset})
		p.add(stanza.Detail, "headers", Text{"json", op.Offset})
	}
	for _, c := range op.Captures {
		p.add(stanza.Capture, c.Wire, Text{"dyn", c.Offset})
	}
	p.add(stanza.Results, "", op.Result)
	p.add(stanza.Verdict, "verify", op.Verify)
	return w.program(p, w.sweptNumerals, true)
}

// ReadsReply reports whether the op's result or verify names a part of the reply, such as body or count.
func (op *Op) ReadsReply(name string) bool {
	return slices.Contains(outline.OfStatements(op.Result.Value).Reads, name) || slices.Contains(outline.OfCondition(op.Verify.Value).Reads, name)
}

// ReadsBody reports whether anything may look at the body of the op's reply. It parses, so a driver asks once.
func (op *Op) ReadsBody() bool {
	return len(op.Captures) > 0 || op.ReadsReply("body") || op.ReadsReply("count")
}

// LoopHolds tests the condition of a loop, in the scope of one turn.
func (w *Workload) LoopHolds(turn *scopetree.Scope) (bool, error) {
	st, err := turn.NewState()
	if err != nil {
		return false, err
	}
	handles := link.HandlesOf(turn.Program())
	state := handles.In(st)
	return state.Holds(handles.Condition)
}
