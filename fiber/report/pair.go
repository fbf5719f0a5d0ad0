package report

import (
	"cmp"
	"fmt"
)

// pair is one phase, op or search in two runs. One side is nil if its run has none.
type pair[T any] struct {
	older, newer *T
	// earlier counts those before it that have the same key.
	earlier int
}

func (p pair[T]) either() *T { return cmp.Or(p.older, p.newer) }

// suffix tells a repeat from the first of its name.
func (p pair[T]) suffix() string {
	if p.earlier == 0 {
		return ""
	}
	return fmt.Sprintf(" #%d", p.earlier+1)
}

// pairUp matches items by key, and the repeats of a key in their order. A repeat that only the newer run has is paired with
// the older run's last, so that it too is judged.
func pairUp[T any](older, newer []*T, key func(*T) string) (pairs []pair[T]) {
	places := map[string][]int{}
	for i, item := range older {
		k := key(item)
		pairs, places[k] = append(pairs, pair[T]{older: item, earlier: len(places[k])}), append(places[k], i)
	}
	seen := map[string]int{}
	for _, item := range newer {
		k := key(item)
		switch at, n := places[k], seen[k]; {
		case n < len(at):
			pairs[at[n]].newer = item
		case len(at) > 0:
			pairs = append(pairs, pair[T]{older[at[len(at)-1]], item, n})
		default:
			pairs = append(pairs, pair[T]{nil, item, n})
		}
		seen[k]++
	}
	return pairs
}

func pointers[T any](items []T) []*T {
	all := make([]*T, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all
}
