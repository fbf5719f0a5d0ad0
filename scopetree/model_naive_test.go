package scopetree_test

import (
	"fmt"
	"strconv"

	"github.com/pdrun/pdrun/kernel"
)

// This file is the naive model: every read walks the chain and evaluates from scratch.

// modelValue is a u64, or None.
type modelValue struct {
	n    uint64
	some bool
}

func modelSome(n uint64) modelValue { return modelValue{n, true} }

func (v modelValue) String() string {
	if !v.some {
		return "None"
	}
	return strconv.FormatUint(v.n, 10)
}

func (v modelValue) host() any {
	if !v.some {
		return nil
	}
	return v.n
}

// modelExpr is a name or a number if it has no op.
type modelExpr struct {
	op, name string
	n        uint64
	x, y     *modelExpr
}

func (e *modelExpr) String() string {
	switch {
	case e.op == "+" || e.op == "*":
		return fmt.Sprintf("(%s %s %s)", e.x, e.op, e.y)
	case e.op == "weather":
		return "weather()"
	case e.op != "":
		return fmt.Sprintf("%s(%s, %s)", e.op, e.x, e.y)
	case e.name != "":
		return e.name
	}
	return strconv.FormatUint(e.n, 10)
}

func modelBlend(x, y uint64) uint64 { return x*31 ^ y }

type modelKind int

const (
	modelCoordinate modelKind = iota
	modelConst
	modelShared
	modelComputed
	modelOwnExtern
	modelBoundExtern  // an extern that an outer scope binds
	modelWriteThrough // reads as the outer cell
)

type modelWire struct {
	kind modelKind
	expr *modelExpr
	// value is what a const, a cell or an own extern holds, and a bound extern's default.
	value modelValue
}

type modelScope struct {
	parent *modelScope
	wires  map[string]*modelWire
	// inputs name the coordinates, in order.
	inputs []string
	own    *modelReader
	// weather is what the volatile function of that name returns now.
	weather *uint64
}

// modelReader is a scope's own view of its wires, or a state's.
type modelReader struct {
	scope   *modelScope
	coords  map[string]uint64
	private map[string]modelValue
}

func (s *modelScope) newReader() *modelReader {
	return &modelReader{scope: s, coords: map[string]uint64{}, private: map[string]modelValue{}}
}

func (s *modelScope) closest(name string) *modelWire {
	for ; s != nil; s = s.parent {
		if w := s.wires[name]; w != nil {
			return w
		}
	}
	return nil
}

// cell is the shared cell that a name stands for, if any.
func (s *modelScope) cell(name string) *modelWire {
	for ; s != nil; s = s.parent {
		switch w := s.wires[name]; {
		case w == nil || w.kind == modelBoundExtern || w.kind == modelWriteThrough:
		case w.kind == modelShared:
			return w
		default:
			return nil
		}
	}
	return nil
}

// outer is what the owner of an outer wire would return now.
func (s *modelScope) outer(name string) modelValue {
	if s.parent == nil {
		return modelValue{}
	}
	return s.parent.own.read(name)
}

func (r *modelReader) read(name string) modelValue {
	if v, ok := r.private[name]; ok {
		return v
	}
	switch w := r.scope.wires[name]; {
	case w == nil || w.kind == modelWriteThrough:
		return r.scope.outer(name)
	case w.kind == modelCoordinate:
		return modelSome(r.coords[name])
	case w.kind == modelComputed:
		return r.eval(w.expr, name)
	case w.kind == modelBoundExtern:
		if v := r.scope.outer(name); v.some || r.scope.cell(name) != nil {
			return v
		}
		return w.value
	default:
		return w.value
	}
}

// eval evaluates part of the binding of self, where that name means the wire that it shadows.
func (r *modelReader) eval(e *modelExpr, self string) modelValue {
	switch {
	case e.op == "weather":
		return modelSome(*r.scope.weather)
	case e.op != "":
	case e.name == "":
		return modelSome(e.n)
	case e.name == self:
		return r.scope.outer(self)
	default:
		return r.read(e.name)
	}
	switch x, y := r.eval(e.x, self), r.eval(e.y, self); {
	case e.op == "this_or" && x.some:
		return x
	case e.op == "this_or":
		return y
	case !x.some || !y.some:
		return modelValue{}
	case e.op == "+":
		return modelSome(x.n + y.n)
	case e.op == "*":
		return modelSome(x.n * y.n)
	default:
		return modelSome(modelBlend(x.n, y.n))
	}
}

func (r *modelReader) setCycle(cycle uint64) {
	for _, name := range r.scope.inputs {
		r.coords[name] = cycle
	}
}

func (r *modelReader) commit() error {
	values := map[*modelWire]modelValue{}
	for name, w := range r.scope.wires {
		if w.kind == modelWriteThrough {
			v := r.eval(w.expr, name)
			if !v.some {
				return kernel.ErrNone
			}
			values[r.scope.cell(name)] = v
		}
	}
	for cell, v := range values {
		cell.value = v
	}
	return nil
}
