package scopetree_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// modelNames are few, so that scopes often shadow each other.
func modelNames() []string { return strings.Fields("a b c d f g h k") }

func modelPick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }

func modelRandomValue(rng *rand.Rand) modelValue {
	if rng.IntN(5) == 0 {
		return modelValue{}
	}
	return modelSome(rng.Uint64N(1000))
}

// modelAuthor writes the source of a random child, and starts its model.
type modelAuthor struct {
	rng   *rand.Rand
	scope *modelScope
	// readable are the names that the next binding may read, and varies marks those above a coordinate of the child.
	readable []string
	varies   map[string]bool
}

func modelChild(rng *rand.Rand, parent *modelScope) (*modelScope, string) {
	s := &modelScope{parent: parent, weather: parent.weather, inputs: []string{"cycle"}}
	s.wires, s.own = map[string]*modelWire{"cycle": {kind: modelCoordinate}}, s.newReader()
	a := modelAuthor{rng: rng, scope: s, readable: []string{"cycle"}, varies: map[string]bool{"cycle": true}}
	names := modelNames()
	rng.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	declared := rng.IntN(len(names))
	for _, name := range names[declared:] {
		if parent.closest(name) != nil {
			a.readable = append(a.readable, name)
		}
	}
	var lines []string
	for _, name := range names[:declared] {
		if line := a.declare(name); line != "" {
			lines = slices.Insert(lines, rng.IntN(len(lines)+1), line)
		}
		a.readable = append(a.readable, name)
	}
	if len(s.inputs) > 1 {
		lines = slices.Insert(lines, 0, "input "+strings.Join(s.inputs, ": u64\ninput ")+": u64")
	}
	return s, strings.Join(lines, "\n")
}

func (a *modelAuthor) declare(name string) string {
	s, w := a.scope, &modelWire{}
	defer func() { s.wires[name] = w }()
	outer, shared := s.parent.closest(name), s.parent.cell(name) != nil
	// An extern over a computed None is left out: whether the child may write it depends on whether it could change.
	mayExtern := outer == nil || outer.kind != modelComputed || s.outer(name).some
	switch roll := a.rng.IntN(12); {
	case roll == 0:
		w.kind, a.varies[name], s.inputs = modelCoordinate, true, append(s.inputs, name)
		return ""
	case roll < 4 && mayExtern:
		w.kind, w.value = modelBoundExtern, modelRandomValue(a.rng)
		if outer == nil || outer.kind == modelConst && !outer.value.some {
			w.kind = modelOwnExtern
		}
		if !w.value.some || a.rng.IntN(3) == 0 {
			w.value = modelValue{}
			return fmt.Sprintf("extern %s: u64", name)
		}
		return fmt.Sprintf("extern %s: u64 = %s", name, w.value)
	case roll < 6:
		w.kind, w.expr = modelConst, a.expr(name, 2, true)
		if w.value = s.own.eval(w.expr, name); !w.value.some {
			w.value = s.outer(name)
		}
		return fmt.Sprintf("const %s := %s", name, w.expr)
	case roll < 8:
		w.kind, w.expr = modelShared, a.expr(name, 1, true)
		w.value = s.own.eval(w.expr, name)
		return fmt.Sprintf("shared %s := %s", name, w.expr)
	}
	w.kind, w.expr = modelComputed, a.expr(name, 2, false)
	if shared {
		w.kind, a.varies[name] = modelWriteThrough, false
	}
	return fmt.Sprintf("%s := %s", name, w.expr)
}

// expr makes part of the binding of self. A fixed one reads no coordinate of the child.
func (a *modelAuthor) expr(self string, depth int, fixed bool) *modelExpr {
	switch roll := a.rng.IntN(30); {
	case roll == 0:
		return &modelExpr{op: "weather"}
	case roll < 20 && depth > 0:
		op := modelPick(a.rng, []string{"+", "+", "*", "blend", "this_or"})
		return &modelExpr{op: op, x: a.expr(self, depth-1, fixed), y: a.expr(self, depth-1, fixed)}
	case roll%8 == 0 && a.scope.parent.closest(self) != nil:
		return &modelExpr{name: self}
	}
	name := modelPick(a.rng, a.readable)
	if fixed && a.varies[name] || a.rng.IntN(8) == 0 {
		return &modelExpr{n: a.rng.Uint64N(100)}
	}
	a.varies[self] = a.varies[self] || a.varies[name]
	return &modelExpr{name: name}
}
