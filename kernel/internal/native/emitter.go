//go:build linux && amd64 && !purego

package native

import (
	"math"
	"slices"
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
)

func float(x float64) immediate { return immediate(math.Float64bits(x)) }

// emitter assembles functions one after another. The code has no branches and uses no stack. The zero value is ready.
//
// A lowering may use AX, CX, DX, X0 and X1. DI holds the frame's words, and the other registers keep results, except for
// those that belong to Go and are never touched: SP, BP, R14, R15 and X15.
type emitter struct {
	encoder
	// kept has the result that each register holds, and words and floats count the registers handed out.
	kept          map[register]graph.Ref
	words, floats int
	last          copied
}

// copied is a result that went from one register to its home, by the code from start to end.
type copied struct {
	ref        graph.Ref
	from, home register
	start, end int
}

// function assembles the code for some nodes, and gives its offset.
func (e *emitter) function(nodes []*graph.Node) int {
	const alignment = 16
	e.code = append(e.code, make([]byte, -len(e.code)&(alignment-1))...)
	offset := len(e.code)
	e.kept = map[register]graph.Ref{}
	e.move(ax, di) // The argument is the frame.
	e.move(slot(unsafe.Offsetof(fn.Frame{}.Words)/8), di)
	for _, n := range nodes {
		e.keep(loweringOf(n)(e, n), n)
	}
	e.ret()
	return offset
}

// keep stores a node's result, and leaves a copy in the register that has gone longest without one.
func (e *emitter) keep(result register, n *graph.Node) {
	e.store(result, slot(n.Slot))
	if len(n.Users) == 0 {
		return
	}
	var home register
	if result.isFloat() {
		home = x2 + register(e.floats%int(x15-x2))
		e.floats++
	} else {
		homes := [...]register{bx, si, r8, r9, r10, r11, r12, r13}
		home = homes[e.words%len(homes)]
		e.words++
	}
	start := len(e.code)
	e.move(result, home)
	e.kept[home], e.last = n.Result(), copied{n.Result(), result, home, start, len(e.code)}
}

// first loads a node's first argument. A result that was only just computed is taken from where it is, and its copy is
// undone if no other node wants it.
func (e *emitter) first(n *graph.Node, to register) register {
	last := e.last
	if last.ref != n.Args[0] || last.end != len(e.code) {
		e.move(e.arg(n, 0), to)
		return to
	}
	if e.last = (copied{}); len(last.ref.Node.Users) == 1 && !slices.Contains(n.Args[1:], last.ref) {
		e.code = e.code[:last.start]
		delete(e.kept, last.home)
	}
	if last.from != to {
		e.move(last.from, to)
	}
	return to
}

// arg finds an argument of a node.
func (e *emitter) arg(n *graph.Node, i int) operand {
	ref := n.Args[i]
	if v, ok := ref.Literal(); ok {
		return immediate(v.Word)
	}
	for home, held := range e.kept {
		if held == ref {
			return home
		}
	}
	return slot(ref.Slot())
}

// word gives x in a form that an integer instruction takes, through the spare register if need be.
func (e *emitter) word(x operand, spare register) operand {
	k, isImmediate := x.(immediate)
	if r, ok := x.(register); ok && r.isFloat() || isImmediate && !k.fits32() {
		e.move(x, spare)
		return spare
	}
	return x
}

// apply combines AX with x, and may change CX.
func (e *emitter) apply(op opcode, x operand) register {
	e.emit(op, e.word(x, cx), ax)
	return ax
}

// applyFloat combines X0 with x, and may change X1 and DX.
func (e *emitter) applyFloat(op opcode, x operand) register {
	if r, ok := x.(register); !ok || !r.isFloat() {
		e.move(x, x1)
		x = x1
	}
	e.emit(op, x, x0)
	return x0
}
