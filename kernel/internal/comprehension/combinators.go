package comprehension

import (
	"math"
	"math/bits"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/comprehension/order"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// combinator is a generator on sources. With no params it takes any number of them.
type combinator struct {
	params  string
	combine func(all []sequence, n uint64) (sequence, error)
}

const counted = "source, n"

var combinators = map[string]combinator{
	"concat":     {"", func(all []sequence, _ uint64) (sequence, error) { return concat(all) }},
	"unique":     {"", unique},
	"intersect":  {"", intersect},
	"interleave": {"", func(all []sequence, _ uint64) (sequence, error) { return interleave(all) }},
	"subtract":   {"source, source", subtract},
	"reverse":    {"source", reverse},
	"cycle":      {counted, repeat},
	"take":       {counted, take},
	"skip":       {counted, skip},
}

// discrete compiles a source that is an argument.
func (c *compiler) discrete(f syntax.Fragment) source {
	s := c.source(f)
	if s.continuous {
		c.fail(f.Errorf("a generator takes no continuous source"))
	}
	return s
}

func (c *compiler) combinator(f syntax.Fragment, name string, args []syntax.Fragment) (source, bool) {
	g, ok := combinators[name]
	if !ok {
		return c.sequencer(f, name, args)
	}
	if g.params != "" {
		c.arity(f, name, g.params, args)
	}
	times := constant(value.OfU64(0))
	if g.params == counted {
		times, args = c.numeric(args[1]), args[:1]
	}
	var typ value.Type
	sources := make([]source, len(args))
	for i, arg := range args {
		sources[i] = c.discrete(arg)
		typ = c.unify(arg, typ, sources[i].typ)
	}
	return source{typ: typ, open: func(r *run) (sequence, error) {
		v, err := times.get(r)
		if err != nil || v.IsNone() || len(sources) == 0 {
			return sequence{}, err
		}
		n, err := natural(v, math.MaxUint64)
		if err != nil {
			return sequence{}, err
		}
		all, err := openAll(r, sources)
		if err != nil {
			return sequence{}, err
		}
		for i, s := range all {
			if sources[i].typ != typ || s.signed { // Equal numbers must be equal values.
				all[i] = sequence{size: s.size, rule: func(j uint64) value.Value { return widen(s.at(j), typ) }}
			}
		}
		return g.combine(all, n)
	}}, true
}

// values lists the sequence.
func (s *sequence) values() ([]value.Value, error) {
	if s.size > order.MaxListed {
		return nil, errListed
	}
	list := make([]value.Value, s.size)
	for i := range list {
		list[i] = s.at(uint64(i))
	}
	return list, nil
}

func concat(all []sequence) (sequence, error) {
	var size, carry uint64
	ends := make([]uint64, len(all))
	for i, s := range all {
		if size, carry = bits.Add64(size, s.size, 0); carry != 0 {
			return sequence{}, errCount
		}
		ends[i] = size
	}
	return sequence{size: size, rule: func(i uint64) value.Value {
		j, _ := slices.BinarySearch(ends, i+1)
		return all[j].at(i - (ends[j] - all[j].size))
	}}, nil
}

// interleave goes round robin, in phases that each last until a source runs out.
func interleave(all []sequence) (sequence, error) {
	var phases []sequence
	for round := uint64(0); ; {
		live := slices.DeleteFunc(slices.Clone(all), func(s sequence) bool { return s.size <= round })
		if len(live) == 0 {
			return concat(phases)
		}
		first, width := round, uint64(len(live))
		round = math.MaxUint64
		for _, s := range live {
			round = min(round, s.size)
		}
		high, size := bits.Mul64(round-first, width)
		if high != 0 {
			return sequence{}, errCount
		}
		all = live
		phases = append(phases, sequence{size: size, rule: func(i uint64) value.Value { return live[i%width].at(first + i/width) }})
	}
}

func unique(all []sequence, _ uint64) (sequence, error) {
	joined, err := concat(all)
	if err != nil {
		return joined, err
	}
	list, err := joined.values()
	seen := map[value.Value]bool{}
	return listOf(slices.DeleteFunc(list, func(v value.Value) bool {
		repeated := seen[v]
		seen[v] = true
		return repeated
	})...), err
}

// sift keeps the values of s that are in other, or those that are not.
func sift(s, other sequence, within bool) (sequence, error) {
	if max(s.size, other.size) > order.MaxListed {
		return s, errListed
	}
	members := map[value.Value]bool{}
	for i := range other.size {
		members[other.at(i)] = true
	}
	list, err := s.values()
	return listOf(slices.DeleteFunc(list, func(v value.Value) bool { return members[v] != within })...), err
}

func intersect(all []sequence, _ uint64) (sequence, error) {
	s, err := unique(all[:1], 0)
	for i := 1; i < len(all) && err == nil; i++ {
		s, err = sift(s, all[i], true)
	}
	return s, err
}

func subtract(all []sequence, _ uint64) (sequence, error) { return sift(all[0], all[1], false) }

func reverse(all []sequence, _ uint64) (sequence, error) {
	s := &all[0]
	return sequence{size: s.size, rule: func(i uint64) value.Value { return s.at(s.size - 1 - i) }}, nil
}

func repeat(all []sequence, n uint64) (sequence, error) {
	s := &all[0]
	high, size := bits.Mul64(s.size, n)
	if high != 0 {
		return sequence{}, errCount
	}
	return sequence{size: size, rule: func(i uint64) value.Value { return s.at(i % s.size) }}, nil
}

func take(all []sequence, n uint64) (sequence, error) {
	return sequence{size: min(all[0].size, n), rule: all[0].at}, nil
}

func skip(all []sequence, n uint64) (sequence, error) {
	s := &all[0]
	return sequence{size: s.size - min(s.size, n), rule: func(i uint64) value.Value { return s.at(n + i) }}, nil
}
