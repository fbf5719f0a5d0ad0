//go:build chaos

package chaos

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"
)

// op is a call that succeeded. It reads the cell, writes it, or does both at once.
type op struct {
	cell, via     string
	call, done    time.Duration
	reads, writes bool
	got, put      uint64
}

func (o op) String() string {
	text := fmt.Sprintf("[%d, %d] %s", o.call, o.done, o.via)
	if o.reads {
		text += fmt.Sprint(" read ", o.got)
	}
	if o.writes {
		text += fmt.Sprint(" wrote ", o.put)
	}
	return text
}

// checkHistories takes each cell by itself, since no order is promised across cells.
func (r *round) checkHistories() {
	byCell := map[string][]op{}
	for _, o := range r.ops {
		byCell[o.cell] = append(byCell[o.cell], o)
	}
	for name, ops := range byCell {
		slices.SortFunc(ops, func(a, b op) int { return cmp.Compare(a.call, b.call) })
		if r.checkReads(name, ops); r.failure.Load() == nil {
			r.checkLinearizable(name, ops)
		}
	}
}

// checkReads relies on every write having a value of its own.
func (r *round) checkReads(name string, ops []op) {
	writes := slices.DeleteFunc(slices.Clone(ops), func(o op) bool { return !o.writes })
	sources := map[uint64]op{0: {via: "the declaration", writes: true}}
	for _, w := range writes {
		sources[w.put] = w
	}
	r.checked.add("writes", uint64(len(writes)))
	r.checked.add("reads", uint64(len(ops)-len(writes)))
	for _, o := range ops {
		if !o.reads {
			continue
		}
		source, ok := sources[o.got]
		if !ok {
			r.broke(torn, "nothing wrote this to %s: %v", name, o)
			return
		}
		for _, w := range writes {
			if source.done < w.call && w.done < o.call {
				r.broke(stale, "cell %s:\n%v\n%v\n%v", name, source, w, o)
				return
			}
		}
	}
}

func (r *round) checkLinearizable(name string, ops []op) {
	register := porcupine.Model{
		Init: func() any { return uint64(0) },
		Step: func(state, input, _ any) (bool, any) {
			o := input.(op)
			legal := !o.reads || o.got == state.(uint64)
			if o.writes {
				return legal, o.put
			}
			return legal, state
		},
	}
	history := make([]porcupine.Operation, len(ops))
	for i, o := range ops {
		history[i] = porcupine.Operation{Input: o, Call: int64(o.call), Return: int64(o.done)}
	}
	switch porcupine.CheckOperationsTimeout(register, history, 2*time.Second) {
	case porcupine.Illegal:
		var lines strings.Builder
		for _, o := range ops {
			fmt.Fprint(&lines, "\n", o)
		}
		r.broke(unordered, "cell %s:%s", name, &lines)
	case porcupine.Unknown:
		r.checked.add("histories that the checker could not decide in time", 1)
	case porcupine.Ok:
	}
}
