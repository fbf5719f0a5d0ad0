package plan

import (
	"slices"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/kernel/link/stanza"
	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
	"github.com/pdrun/pdrun/scopetree"
)

// Options holds for all the scopes of the workload. It makes the outermost, which has the params.
func (p *Plan) Options() []kernel.Option {
	return []kernel.Option{kernel.WithFile(p.File), link.WithConsts(p.Params), p.program(stanza.Program{Numerals: p.Numerals})}
}

// program adds to a scope's own program what all the scopes have in common.
func (p *Plan) program(own stanza.Program) kernel.Option {
	own.Document, own.Hide, own.Parts = p.document(), p.Secrets.Add, p.apart(own.Parts)
	return link.WithStanza(own)
}

func (p *Plan) document() stanza.Document {
	return stanza.Document{Name: p.File, Text: p.MaskedSource, Sections: p.Sections}
}

// apart gives each piece of a joined text a part of its own, so that its errors show where it was written.
func (p *Plan) apart(joined []stanza.Part) (own parts) {
	for _, part := range joined {
		pieces := p.Pieces[Text{part.Text, part.Offset}]
		if pieces == nil {
			own = append(own, part)
		}
		for _, piece := range pieces {
			own.add(part.Kind, part.Name, piece)
		}
	}
	return own
}

type parts []stanza.Part

func (ps *parts) add(kind stanza.Kind, name string, text Text) {
	if text.Value != "" {
		*ps = append(*ps, stanza.Part{Kind: kind, Name: name, Text: text.Value, Offset: text.Offset})
	}
}

func (ps *parts) addHoles(holes []Text) {
	for _, hole := range holes {
		ps.add(stanza.Hole, "{"+hole.Value+"}", hole)
	}
}

// NodeProgram is the program of a node's scope. That of a ForEach has the one traversal, and that of a Loop is for one
// turn, with its counter as an extern. Only a phase uses asked.
func (p *Plan) NodeProgram(n *Node, asked *Asked) (src string, program kernel.Option) {
	var own parts
	var controls []stanza.Control
	own.add(stanza.Statements, "", n.Bindings)
	own.add(stanza.Comprehension, "", n.ForEach)
	for _, b := range n.Set {
		own = append(own, stanza.Part{
			Kind: stanza.Const, Name: b.Name, Text: b.Expr.Value, Offset: b.Expr.Offset, Value: b.Value, Numeral: b.Numeral,
		})
	}
	if n.Loop != nil {
		if own.add(stanza.Condition, "the condition of "+n.Name, n.Loop.Condition); n.Loop.Counter != "" {
			src = "extern " + n.Loop.Counter + ": u64"
		}
	}
	if n.Phase != nil {
		own.add(stanza.Statements, "", n.Phase.Bindings)
		own.addHoles(n.Phase.Holes)
		src += "extern " + p.TargetWire(TargetRate) + ": f64\nextern " + p.TargetWire(TargetConcurrency) + ": u64\n"
		controls = p.controlsOf(n.Phase, asked)
	}
	scope := stanza.Program{Parts: own, Numerals: p.SweptNumerals, Controls: controls, Tables: declareTables(n.Tables)}
	if n.ForEach.Value == "" && n.Loop == nil { // The externs of these are their variables, whatever another phase captures.
		scope.Captures, scope.Seeded = p.Captures, p.Seeded
	}
	if n == p.Root {
		scope.Inherited = p.Inherited
		for _, name := range p.Shadowed {
			src += "extern " + name + ": dyn\n"
		}
	}
	return src, p.program(scope)
}

// OpProgram is the program of an op's scope, which is a child of its phase's.
func (p *Plan) OpProgram(phase *Phase, op *Op, asked *Asked) kernel.Option {
	var own parts
	own.add(stanza.Statements, "", op.Bindings)
	own.add(stanza.Condition, "if", op.Condition)
	own.add(stanza.Delay, "delay", op.Delay)
	own.addHoles(op.Holes)
	variables := own.addSteps(op)
	if op.Result.Value != "" || op.Verify.Value != "" || op.Poll.Until.Value != "" || op.Transaction != nil || op.Gauges != nil {
		own.add(stanza.Reply, "body", Text{"dyn", op.Offset})
		own.add(stanza.Reply, "count", Text{"u64", op.Offset})
		own.add(stanza.Reply, "ok", Text{"bool", op.Offset})
		own.add(stanza.Detail, "status", Text{"u64", op.Offset})
		own.add(stanza.Detail, "url", Text{"str", op.Offset})
		own.add(stanza.Detail, "headers", Text{"json", op.Offset})
	}
	for _, c := range op.AllCaptures() {
		own.add(stanza.Capture, c.Wire, Text{"dyn", c.Offset})
	}
	own.add(stanza.Results, "", op.Result)
	own.add(stanza.Verdict, "verify", op.Verify)
	for _, t := range op.Readings() {
		own.add(stanza.Reading, t.Value, t)
	}
	if op.Poll.Until.Value != "" {
		own.add(stanza.Reply, PollCount, Text{"u64", op.Offset})
		own.add(stanza.Reply, PollElapsedMillis, Text{"u64", op.Offset})
		own.add(stanza.Until, "until", op.Poll.Until)
	}
	return p.program(stanza.Program{
		Parts: own, Captures: slices.Concat(p.Captures, variables), Numerals: p.SweptNumerals, InheritsWrites: true,
		Controls: p.controlsOf(phase, asked),
	})
}

// ReadsReply reports whether the op's result, verify, poll or gauges name a part of the reply, such as body or count. A
// relevancy reads the whole body.
func (op *Op) ReadsReply(name string) bool {
	if name == "body" && op.Relevancy != nil {
		return true
	}
	return slices.Contains(outline.OfStatements(op.Result.Value).Reads, name) || slices.Contains(outline.OfCondition(op.Verify.Value).Reads, name) ||
		slices.Contains(outline.OfCondition(op.Poll.Until.Value).Reads, name) ||
		slices.ContainsFunc(op.Readings(), func(t Text) bool { return slices.Contains(outline.OfCondition(t.Value).Reads, name) })
}

// ReadsBody reports whether anything may look at the body of the op's reply. It parses, so a driver asks once.
func (op *Op) ReadsBody() bool {
	return slices.ContainsFunc(op.Captures, func(c Capture) bool { return c.Header == "" }) || op.ReadsReply("body") || op.ReadsReply("count") ||
		op.Role == Statement && op.Within.ReadsBody()
}

// Holds tests the condition of a scope: that of one turn of a loop, or of a StopRule.
func (p *Plan) Holds(scope *scopetree.Scope) (bool, error) {
	st, err := scope.NewState()
	if err != nil {
		return false, err
	}
	handles := link.HandlesOf(scope.Program())
	state := handles.In(st)
	return state.Holds(handles.Condition)
}
