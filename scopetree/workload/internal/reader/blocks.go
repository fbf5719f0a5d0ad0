package reader

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/link/numeral"
)

// blockKeys are the settings of a phase that a block may give under its params.
func blockKeys() []string { return []string{"concurrency", "rate"} }

// withBlockSettings puts the settings of the ops' blocks before those of their phase. A phase has one value of each, so where
// its ops ask for several it takes the lowest, which exceeds no block's.
func (r *reader) withBlockSettings(ls layers, sources []opSource) layers {
	var chosen entries
	for _, key := range blockKeys() {
		first := slices.IndexFunc(sources, func(s opSource) bool { return s.params.get(key) != nil })
		if first < 0 {
			continue
		}
		asks := func(s opSource) string { t, _ := r.lookup(ls.under(s.params), true, key); return t.Value }
		lowest := sources[first]
		if slices.ContainsFunc(sources, func(s opSource) bool { return asks(s) != asks(sources[first]) }) {
			amount := func(s opSource) float64 { return r.amountOf(ls.under(s.params), key) }
			lowest = slices.MinFunc(sources, func(a, b opSource) int { return cmp.Compare(amount(a), amount(b)) })
			r.warnAt(r.offset(sources[first].params.get(key)), "the phase '%s' mixes blocks that differ in '%s', so all its ops get the lowest, %v; "+
				"to run a block by itself, select it with 'tags'", ls.phase, key, amount(lowest))
		}
		if at := lowest.params.index(key); at >= 0 {
			chosen = append(chosen, lowest.params[at])
		}
	}
	return ls.under(chosen)
}

// amountOf reads a concurrency or a rate before any scope exists. No rate, or one of 0, is no limit.
func (r *reader) amountOf(ls layers, key string) float64 {
	t, amount := r.value(ls, key), 0.0
	if t.Value != "" {
		var err error
		if amount, err = numeral.ParseAmount(strings.TrimSuffix(t.Value, "/s")); err != nil {
			r.failAt(t.Offset, "where a phase mixes blocks, '%s' must be a number or a param, not '%s'", key, t.Value)
		}
	}
	switch {
	case amount == 0 && key == "rate":
		return math.Inf(1)
	case t.Value == "":
		return 1
	}
	return amount
}
