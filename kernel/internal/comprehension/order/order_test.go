package order

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func strategies() []string {
	return []string{lex, reverseLex, diagonal, antidiagonal, extrema, shells, halton, sobol, lhs, shuffle}
}

// level is the sort key that defines a ranked order.
func level(strategy string, axes []Axis, tuple []float64) (key float64) {
	for k, i := range tuple {
		switch last := float64(axes[k].Size - 1); {
		case strategy == diagonal:
			key += i
		case strategy == antidiagonal:
			key -= i
		case strategy == shells:
			key = min(key, -math.Abs(i-last/2))
		case strategy == extrema && i != 0 && i != last:
			key++
		}
	}
	return key
}

func TestFullOrdersArePermutations(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		axes := make([]Axis, r.IntN(4))
		for k := range axes {
			axes[k].Size = r.Uint64N(7)
		}
		salt := r.Uint64N(3)
		some := func(p Point) (bool, error) {
			sum := salt
			for _, i := range p.Index {
				sum = sum*5 + i
			}
			return sum%3 != 0, nil
		}
		for _, keep := range []func(Point) (bool, error){nil, some} {
			all := list(t, lex, axes, keep)
			for _, strategy := range strategies() {
				got, want := list(t, strategy, axes, keep), slices.Clone(all)
				switch strategy {
				case reverseLex:
					slices.Reverse(want)
				case halton, sobol, lhs, shuffle:
					slices.SortFunc(got, slices.Compare)
				default:
					slices.SortStableFunc(want, func(a, b []float64) int {
						return cmp.Compare(level(strategy, axes, a), level(strategy, axes, b))
					})
				}
				switch {
				case keep == nil && strategy == lhs: // It balances each axis, and so may repeat tuples.
					require.Len(t, got, len(all))
				case keep == nil && (strategy == halton || strategy == sobol): // They may give up before the last few.
					require.Len(t, slices.CompactFunc(slices.Clone(got), slices.Equal), len(got))
					require.Subset(t, all, got)
				default:
					require.Equal(t, want, got, "%s of %v", strategy, axes)
				}
			}
		}
	}
}

func TestHugeSpacesAreNotListed(t *testing.T) {
	axes := []Axis{{Size: 1e4}, {Size: 1e4}, {Size: 1e4}}
	even := func(p Point) (bool, error) { return p.Index[2]%2 == 0, nil }
	for _, strategy := range strategies() {
		for _, keep := range []func(Point) (bool, error){nil, even} {
			o := Order{Strategy: strategy}
			points, err := o.Start(t.Context(), axes, keep)
			if slices.Contains([]string{halton, sobol, lhs, shuffle}, strategy) {
				require.ErrorContains(t, err, "more than 10000000 tuples")
				o.Count, o.Counted = 100, true
				points, err = o.Start(t.Context(), axes, keep)
			}
			require.NoError(t, err)
			for range 100 {
				_, ok, err := points.Next(t.Context())
				require.NoError(t, err)
				require.True(t, ok, strategy)
			}
		}
	}
	assert.Len(t, list(t, "halton/9", slices.Repeat(axes, 4), nil), 9)
	assert.Len(t, list(t, "lhs/9", slices.Repeat(axes, 4), even), 9)
}

func TestSearchesStop(t *testing.T) {
	broken := errors.New("broken")
	for _, strategy := range strategies() {
		for _, fault := range []error{nil, broken} {
			ctx, cancel := context.WithCancel(t.Context())
			o := Order{Strategy: strategy, Count: 3, Counted: true}
			points, err := o.Start(ctx, []Axis{{Size: 1e6}, {Size: 1e6}}, func(Point) (bool, error) {
				cancel()
				return false, fault
			})
			if err == nil {
				_, _, err = points.Next(ctx)
			}
			cancel()
			require.ErrorIs(t, err, cmp.Or(fault, context.Canceled), strategy)
		}
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		" lex / 2": "lex/2", "lex()": "lex", "extrema(strata=1)": "extrema/1", "shells(depth=2)": "shells/2",
		"shuffle(seed=4)": "shuffle(seed=4)", "space_filling(sobol)": "sobol",
		"space_filling(lhs, seed=3, count=2)": "lhs(count=2, seed=3)",
	} {
		o, err := Parse(text)
		require.NoError(t, err)
		assert.Equal(t, want, o.String())
	}
	for text, want := range map[string]string{
		"haltn/2": "did you mean 'halton'?", "lex(cuont=2)": "did you mean 'count'?", "lex/-1": "decimal integer",
		"halton(seed=1)": "takes no seed", "lex(count=1": "must end with", "space_filling(lex)": "halton, sobol, lhs",
		"extrema(count=1)": "strata", "lex(count=1, count=2)": "twice", "": "unknown order",
	} {
		_, err := Parse(text)
		require.ErrorContains(t, err, want, text)
	}
}

func TestTraits(t *testing.T) {
	var byShape, degenerate []string
	for _, strategy := range strategies() {
		o := Order{Strategy: strategy}
		if o.ByShape() {
			byShape = append(byShape, strategy)
		}
		if o.Degenerate(1) != "" {
			degenerate = append(degenerate, strategy)
		}
		assert.Empty(t, o.Degenerate(2))
	}
	assert.Equal(t, strings.Fields("diagonal antidiagonal extrema shells halton sobol lhs"), byShape)
	assert.Equal(t, strings.Fields("diagonal antidiagonal extrema shells lhs"), degenerate)
}

func TestRefusals(t *testing.T) {
	_, err := Interval(2, 1, false)
	require.ErrorContains(t, err, "lower end first")
	_, err = NewMeasure("normal", []float64{1})
	require.ErrorContains(t, err, "normal(mean, sd)")
	_, err = NewMeasure("normal", []float64{0, -1})
	require.ErrorContains(t, err, "sd must be above 0")
	m, err := NewMeasure("exponential", nil)
	require.NoError(t, err)
	_, err = m.On(-2, -1, false)
	require.ErrorContains(t, err, "outside")
	_, err = Order{Strategy: halton}.Start(t.Context(), []Axis{{Measure: m}}, nil)
	require.ErrorContains(t, err, "with a count")
	_, err = Order{Strategy: sobol}.Start(t.Context(), make([]Axis, 14), nil)
	require.ErrorContains(t, err, "at most 13 axes")
}
