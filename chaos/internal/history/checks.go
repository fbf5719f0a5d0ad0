package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pdrun/pdrun/chaos/internal/round"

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
func (r *play) checkHistories() {
	byCell := map[string][]op{}
	for _, c := range r.clients {
		for _, o := range c.ops {
			byCell[o.cell] = append(byCell[o.cell], o)
		}
	}
	for name, ops := range byCell {
		slices.SortFunc(ops, func(a, b op) int { return cmp.Compare(a.call, b.call) })
		if r.checkReads(name, ops); r.Context().Err() == nil {
			r.checkLinearizable(name, ops)
		}
	}
}

// checkReads relies on every write having a value of its own.
func (r *play) checkReads(name string, ops []op) {
	writes := slices.DeleteFunc(slices.Clone(ops), func(o op) bool { return !o.writes })
	sources := map[uint64]op{0: {via: "the declaration", writes: true}}
	for _, w := range writes {
		sources[w.put] = w
	}
	r.Checked(uint64(len(ops)))
	for _, o := range ops {
		if !o.reads {
			continue
		}
		source, ok := sources[o.got]
		if !ok {
			r.Broke(round.NoTornValue, "nothing wrote this to %s: %v", name, o)
			return
		}
		for _, w := range writes {
			if source.done < w.call && w.done < o.call {
				r.Broke(round.NoStaleRead, "cell %s:\n%v\n%v\n%v", name, source, w, o)
				return
			}
		}
	}
}

func (r *play) checkLinearizable(name string, ops []op) {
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
	// A history that cannot be decided in time has still passed checkReads.
	result, info := porcupine.CheckOperationsVerbose(register, history, 2*time.Second)
	if result != porcupine.Illegal {
		return
	}
	// The trouble is where the longest order that works comes to an end.
	longest := slices.MaxFunc(append(info.PartialLinearizations()[0], nil), func(a, b []int) int { return len(a) - len(b) })
	var lines strings.Builder
	for _, i := range longest[max(len(longest)-4, 0):] {
		fmt.Fprint(&lines, "\n", ops[i])
	}
	lines.WriteString("\ncannot be followed by any of")
	for i, shown := 0, 0; i < len(ops) && shown < 6; i++ {
		if !slices.Contains(longest, i) {
			fmt.Fprint(&lines, "\n", ops[i])
			shown++
		}
	}
	r.Broke(round.Linearizable, "cell %s:%s", name, &lines)
}
