// Package partition resolves partition specs, which cut a domain of ordinals into pieces:
//
//	chunking [in lo..hi] [unchanged|smallest_first|largest_first|random]
//
// The chunking is a range, a list of sizes, or a recipe of weights.
package partition

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxCount is the limit on the number of partitions in one list.
const maxCount = 1_000_000

var errTooMany = fmt.Errorf("the list would pass the limit of %d partitions", maxCount)

// Resolve gives the partitions that a spec makes of the ordinals from 0 up to extent.
func Resolve(spec string, extent uint64) ([]value.Partition, error) {
	list, err := resolve(strings.Join(strings.Fields(spec), " "), extent)
	if err != nil {
		return nil, fmt.Errorf("partition spec %.80q: %w", spec, err)
	}
	return list, nil
}

// Subdivide cuts p into n pieces whose sizes differ by at most one.
func Subdivide(p value.Partition, n uint64) ([]value.Partition, error) {
	list, err := interval{p.Start, p.End}.splitEvenly(nil, n)
	return number(list, p.Extent), err
}

func resolve(spec string, extent uint64) ([]value.Partition, error) {
	body, order, err := cutOrder(spec)
	if err != nil {
		return nil, err
	}
	chunking, window, windowed := strings.Cut(body, " in ")
	chunking, window = bare(chunking), bare(window)
	domain := interval{0, extent}
	if windowed {
		if domain, err = domain.narrow(window); err != nil {
			return nil, err
		}
	}
	list, err := domain.chunk(chunking)
	if err != nil {
		return nil, err
	}
	arrange(number(list, extent), order, chunking+" "+window)
	return list, nil
}

// bare drops spaces and brackets, which mean nothing.
func bare(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" []()", r) {
			return -1
		}
		return r
	}, text)
}

// number fills in all but the bounds.
func number(list []value.Partition, extent uint64) []value.Partition {
	for i := range list {
		p := &list[i]
		p.Index, p.Count, p.Extent = uint64(i), uint64(len(list)), extent
		if extent > 0 {
			p.StartPct, p.EndPct = float64(p.Start)*100/float64(extent), float64(p.End)*100/float64(extent)
		}
	}
	return list
}

func arrange(list []value.Partition, order, seedText string) {
	switch order {
	case "smallest_first":
		slices.SortStableFunc(list, func(a, b value.Partition) int { return cmp.Compare(a.Size(), b.Size()) })
	case "largest_first":
		slices.SortStableFunc(list, func(a, b value.Partition) int { return cmp.Compare(b.Size(), a.Size()) })
	case "random": // Written out, since package rand does not promise the same shuffle in every release of Go.
		state := xxh3.HashString(seedText)
		for i := len(list) - 1; i > 0; i-- {
			j := simd.HashWord(state) % uint64(i+1)
			list[i], list[j] = list[j], list[i]
			state += simd.Golden
		}
	}
}
