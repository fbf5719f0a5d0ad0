package partition

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// interval is the ordinals from start up to end.
type interval struct{ start, end uint64 }

func (d interval) len() uint64 { return d.end - d.start }

// at is the boundary nearest to a position within d.
func (d interval) at(position float64) uint64 {
	if position = math.Round(position); position >= float64(d.len()) {
		return d.end
	}
	return d.start + uint64(position)
}

// narrow gives the part of d that a range names.
func (d interval) narrow(text string) (interval, error) {
	if !isRange(text) {
		return d, fmt.Errorf("%.40q is not a range, such as 10%%..50%%", text)
	}
	var bounds [2]uint64
	for i, bound := range strings.SplitN(text, "..", 2) {
		s, err := parseSize(bound)
		if err != nil {
			return d, err
		}
		if bounds[i] = d.start + min(s.ordinals, d.len()); s.relative {
			bounds[i] = d.at(s.of(d.len()))
		}
	}
	if bounds[0] > bounds[1] {
		return d, fmt.Errorf("the range is reversed: %d to %d", bounds[0], bounds[1])
	}
	return interval{bounds[0], bounds[1]}, nil
}

func (d interval) chunk(text string) ([]value.Partition, error) {
	if isRange(text) {
		part, err := d.narrow(text)
		if err == nil && part.len() == 0 {
			err = fmt.Errorf("the range holds none of the %d ordinals", d.len())
		}
		return []value.Partition{{Start: part.start, End: part.end}}, err
	}
	entries, err := parseList(text)
	if err != nil {
		return nil, err
	}
	return d.lay(entries)
}

// lay places the entries one after another. Only boundaries are rounded, so that errors do not add up.
func (d interval) lay(entries []entry) (list []value.Partition, err error) {
	extent := float64(d.len())
	var claimed, pieces, position float64
	for _, e := range entries {
		if e.role == sized || e.role == gap {
			claimed += float64(e.of(d.len()) * float64(e.count))
			pieces += float64(e.count)
		}
	}
	if claimed > extent+float64(1e-6*extent) {
		return nil, fmt.Errorf("the sizes add up to %.0f ordinals, and there are only %d", claimed, d.len())
	}
	// In a vast domain, floats can fall some ordinals short of an end that the sizes claim.
	last := entries[len(entries)-1]
	whole := last.relative && extent-claimed <= extent*pieces*0x1p-52
	advance := func(by float64) value.Partition {
		start := d.at(position)
		position += by
		return value.Partition{Start: start, End: d.at(position)}
	}
	for i, e := range entries {
		left := interval{d.at(position), d.end}
		switch e.role {
		case sized:
			for range e.count {
				list = append(list, advance(e.of(d.len())))
			}
		case gap:
			advance(e.of(d.len()))
		case rest:
			list, whole = append(list, advance(max(extent-claimed, 0))), true
		case fill:
			step := entries[i-1].of(d.len())
			if step < 1 {
				return nil, errors.New("'...' would repeat a size of less than one ordinal")
			}
			for d.at(position) < d.end {
				if list = append(list, advance(step)); len(list) > maxCount {
					return nil, errTooMany
				}
			}
		case even:
			return left.splitEvenly(list, e.count)
		case weighted:
			return left.splitByWeight(list, e.percents)
		}
	}
	if whole && last.role != gap {
		list[len(list)-1].End = d.end
	}
	return list, nil
}

func (d interval) splitEvenly(list []value.Partition, n uint64) ([]value.Partition, error) {
	if n == 0 || n > d.len() {
		return nil, fmt.Errorf("%d ordinals cannot be cut into %d pieces that each hold some", d.len(), n)
	}
	if n > uint64(maxCount-len(list)) {
		return nil, errTooMany
	}
	list = slices.Grow(list, int(n))
	start := d.start
	for i := range n {
		hi, lo := bits.Mul64(i+1, d.len())
		lo, carry := bits.Add64(lo, n/2, 0)
		offset, _ := bits.Div64(hi+carry, lo, n)
		list = append(list, value.Partition{Start: start, End: d.start + offset})
		start = d.start + offset
	}
	return list, nil
}

func (d interval) splitByWeight(list []value.Partition, percents []float64) ([]value.Partition, error) {
	if len(list)+len(percents) > maxCount {
		return nil, errTooMany
	}
	start, sum := d.start, 0.0
	for i, percent := range percents {
		sum += percent
		end := d.at(sum / 100 * float64(d.len()))
		if i == len(percents)-1 {
			end = d.end
		}
		if end == start {
			return nil, fmt.Errorf("weight %d gets none of the %d ordinals that are left", i+1, d.len())
		}
		list = append(list, value.Partition{Start: start, End: end})
		start = end
	}
	return list, nil
}
