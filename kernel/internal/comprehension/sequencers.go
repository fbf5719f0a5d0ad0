package comprehension

import (
	"fmt"
	"math"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/comprehension/order"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxWeighings bounds the work of interval_seq, which weighs every item for every slot.
const maxWeighings = 100 * order.MaxListed

// sequencers lay out items, each as many times as its ratio. They yield the item of each slot.
var sequencers = map[string]func(ratios []uint64, total uint64, yield func(item int)){
	"concat_seq": inRuns, "bucket": inTurns, "interval_seq": spaced,
}

func (c *compiler) sequencer(f syntax.Fragment, name string, args []syntax.Fragment) (source, bool) {
	layOut, ok := sequencers[name]
	if !ok {
		return source{}, false
	}
	if len(args) != 1 {
		c.arity(f, name, "items, ratios", args)
	}
	typ, sources := value.Dyn, []source{c.discrete(args[0])}
	if len(args) == 2 {
		typ, sources = sources[0].typ, append(sources, c.discrete(args[1]))
	}
	return source{typ: typ, open: func(r *run) (sequence, error) {
		all, err := openAll(r, sources)
		if err != nil {
			return sequence{}, err
		}
		items, ratios, total, err := weighted(all)
		if err != nil {
			return sequence{}, err
		}
		if name == "interval_seq" && total*uint64(len(items)) > maxWeighings {
			return sequence{}, fmt.Errorf("the items times the sum of their ratios pass the limit of %d", maxWeighings)
		}
		list := make([]value.Value, 0, total)
		layOut(ratios, total, func(item int) { list = append(list, items[item]) })
		return listOf(list...), nil
	}}, true
}

// weighted reads items and their ratios from two sequences, or from one of `ratio:item`.
func weighted(all []sequence) (items []value.Value, ratios []uint64, total uint64, err error) {
	if len(all) == 2 && all[0].size != all[1].size {
		return nil, nil, 0, fmt.Errorf("there are %d items but %d ratios", all[0].size, all[1].size)
	}
	if items, err = all[0].values(); err != nil {
		return nil, nil, 0, err
	}
	ratios = make([]uint64, len(items))
	for i, item := range items {
		var ratio value.Value
		if len(all) == 2 {
			ratio = all[1].at(uint64(i))
		} else if left, right, ok := strings.Cut(item.Span, ":"); ok && item.Type == value.Str {
			ratio, items[i] = token(left), token(right)
		} else {
			return nil, nil, 0, fmt.Errorf("expected ratio:item, found %s", shown(item))
		}
		if ratios[i], err = natural(ratio, order.MaxListed); err != nil {
			return nil, nil, 0, err
		}
		if total += ratios[i]; total > order.MaxListed {
			return nil, nil, 0, errListed
		}
	}
	return items, ratios, total, nil
}

func inRuns(ratios []uint64, _ uint64, yield func(int)) {
	for item, ratio := range ratios {
		for range ratio {
			yield(item)
		}
	}
}

func inTurns(ratios []uint64, _ uint64, yield func(int)) {
	live := make([]int, len(ratios))
	for item := range live {
		live[item] = item
	}
	for round := uint64(0); len(live) > 0; round++ {
		left := live[:0]
		for _, item := range live {
			if ratios[item] > round {
				yield(item)
				left = append(left, item)
			}
		}
		live = left
	}
}

// spaced gives each slot to the first item that is furthest behind its share.
func spaced(ratios []uint64, total uint64, yield func(int)) {
	given := make([]float64, len(ratios))
	for slot := range total {
		best, most := 0, math.Inf(-1)
		for item, ratio := range ratios {
			if behind := float64(ratio)*float64(slot+1)/float64(total) - given[item]; behind > most {
				best, most = item, behind
			}
		}
		given[best]++
		yield(best)
	}
}
