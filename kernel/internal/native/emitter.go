//go:build linux && amd64 && !purego

package native

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/obj/x86"
	"github.com/twitchyliquid64/golang-asm/objabi"

	"github.com/pdrun/pdrun/kernel/internal/graph"
)

// register is a general or an SSE register.
type register int16

// A lowering may use these five. DI holds the frame's words, and the rest keep results, except for those that belong to
// Go and are never touched: SP, BP, R14, R15 and X15.
const (
	ax register = x86.REG_AX
	cx register = x86.REG_CX
	dx register = x86.REG_DX
	x0 register = x86.REG_X0
	x1 register = x86.REG_X1
)

func (r register) isFloat() bool { return r >= x0 }

// operand is a register, an immediate or a slot.
type operand interface{ addr() obj.Addr }

type (
	immediate uint64
	slot      int64
)

func (r register) addr() obj.Addr  { return obj.Addr{Type: obj.TYPE_REG, Reg: int16(r)} }
func (k immediate) addr() obj.Addr { return obj.Addr{Type: obj.TYPE_CONST, Offset: int64(k)} }
func (s slot) addr() obj.Addr {
	return obj.Addr{Type: obj.TYPE_MEM, Reg: x86.REG_DI, Offset: 8 * int64(s)}
}

func float(x float64) immediate { return immediate(math.Float64bits(x)) }

// prepare fills the assembler's tables, which it does without a lock.
var prepare = sync.OnceFunc(func() { x86.Linkamd64.Init(&obj.Link{}) })

// emitter assembles functions one after another. The code has no branches and uses no stack. The zero value is ready.
type emitter struct {
	code []byte
	err  error

	link  *obj.Link
	progs []obj.Prog
	// kept has the result that each register holds, and words and floats count the registers handed out.
	kept          map[register]graph.Ref
	words, floats int
}

// function assembles the code for some nodes, and gives its offset.
func (e *emitter) function(nodes []*graph.Node) int {
	e.progs, e.kept = slices.Grow(e.progs[:0], 12*len(nodes)), map[register]graph.Ref{}
	for _, n := range nodes {
		e.keep(loweringOf(n)(e, n), n)
	}
	e.emit(obj.ARET, nil, nil)

	const alignment = 16
	e.code = append(e.code, make([]byte, -len(e.code)&(alignment-1))...)
	offset := len(e.code)
	e.code = append(e.code, e.assemble()...)
	return offset
}

func (e *emitter) assemble() []byte {
	if e.link == nil {
		prepare()
		// The library's own builder prints errors, links every architecture, and exits on a GOOS that it does not know.
		e.link = &obj.Link{Arch: &x86.Linkamd64, Headtype: objabi.Hlinux, IsAsm: true}
		e.link.DiagFunc = func(format string, args ...any) { e.err = fmt.Errorf("assembler: "+format, args...) }
	}
	for i := range e.progs {
		if e.progs[i].Ctxt = e.link; i > 0 {
			e.progs[i-1].Link = &e.progs[i]
		}
	}
	symbol := &obj.LSym{Func: &obj.FuncInfo{Text: &e.progs[0]}}
	e.link.Arch.Assemble(e.link, symbol, e.link.NewProg)
	return symbol.P
}

// emit adds an instruction, with its operands in the order of Go's assembler.
func (e *emitter) emit(op obj.As, from, to operand) {
	p := obj.Prog{As: op}
	if from != nil {
		p.From = from.addr()
	}
	if to != nil {
		p.To = to.addr()
	}
	e.progs = append(e.progs, p)
}

// keep stores a node's result, and leaves a copy in the register that has gone longest without one.
func (e *emitter) keep(result register, n *graph.Node) {
	e.emit(x86.AMOVQ, result, slot(n.Slot))
	if len(n.Users) == 0 {
		return
	}
	var home register
	if result.isFloat() {
		home = x86.REG_X2 + register(e.floats%(x86.REG_X15-x86.REG_X2))
		e.floats++
	} else {
		homes := [...]register{x86.REG_BX, x86.REG_SI, x86.REG_R8, x86.REG_R9, x86.REG_R10, x86.REG_R11, x86.REG_R12, x86.REG_R13}
		home = homes[e.words%len(homes)]
		e.words++
	}
	e.move(result, home)
	e.kept[home] = n.Result()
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

// move copies any operand to any register. An immediate may change the flags, and goes to an SSE register through DX.
func (e *emitter) move(from operand, to register) {
	if _, ok := from.(immediate); ok && to.isFloat() {
		e.emit(x86.AMOVQ, from, dx)
		from = dx
	}
	if r, ok := from.(register); ok && r.isFloat() && to.isFloat() {
		e.emit(x86.AMOVAPS, from, to)
	} else {
		e.emit(x86.AMOVQ, from, to)
	}
}

// word gives x in a form that an integer instruction takes, through the spare register if need be.
func (e *emitter) word(x operand, spare register) operand {
	k, isImmediate := x.(immediate)
	if r, ok := x.(register); ok && r.isFloat() || isImmediate && int64(k) != int64(int32(k)) {
		e.move(x, spare)
		return spare
	}
	return x
}

// apply combines AX with x, and may change CX.
func (e *emitter) apply(op obj.As, x operand) register {
	e.emit(op, e.word(x, cx), ax)
	return ax
}

// applyFloat combines X0 with x, and may change X1 and DX.
func (e *emitter) applyFloat(op obj.As, x operand) register {
	if r, ok := x.(register); !ok || !r.isFloat() {
		e.move(x, x1)
		x = x1
	}
	e.emit(op, x, x0)
	return x0
}
