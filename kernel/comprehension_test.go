package kernel_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

const aroundComprehension = `input cycle: u64
extern n: u64 = 3
extern s: str = "p, 2"
extern unset: u64
extern lim_1: u64 = 10
extern lim_2: u64 = 20
const which := 2
const v := str_to_vec_i32("[1,2]")
const j := str_to_json("[4,5.5]")
const halves := "*/2"
cursor c = range(0, 3)
grid := for a in 1..=n, b in 1,2
odd := for grid where {a} != 2
backward := for grid order reverse_lex
`

func openComprehension(ctx context.Context, text string) (link.Traversal, link.Sweep, error) {
	p, err := kernel.Compile(aroundComprehension + "for " + text + " { x := 1 }")
	if err != nil {
		return link.Traversal{}, link.Sweep{}, err
	}
	st, err := p.NewState()
	if err != nil {
		return link.Traversal{}, link.Sweep{}, err
	}
	sweep, err := link.Traversals(p)[0].Open(ctx, st)
	return link.Traversals(p)[0], sweep, err
}

// firstTuples shows at most 20 tuples.
func firstTuples(ctx context.Context, text string) (string, error) {
	_, sweep, err := openComprehension(ctx, text)
	var rows []string
	for err == nil && len(rows) < 20 {
		var tuple []kernel.Value
		var ok bool
		if tuple, ok, err = sweep.Next(ctx, nil); !ok {
			break
		}
		cells := make([]string, len(tuple))
		for i, v := range tuple {
			cells[i] = v.String()
		}
		rows = append(rows, strings.Join(cells, "/"))
	}
	return strings.Join(rows, " "), err
}

func TestComprehensionTuples(t *testing.T) {
	for text, want := range map[string]string{
		`k in 1..=10 step 3`:               "1 4 7 10",
		`k in 1..10..3`:                    "1 4 7",
		`k in 5..1`:                        "",
		`k in -1..1`:                       "-1 0",
		`k in -5, 3`:                       "-5 3",
		`k in 1..{n}`:                      "1 2",
		`k in 1..{unset}`:                  "",
		`k in 999..=1K`:                    "999 1000",
		`k in -1, 2.5`:                     "-1.0 2.5",
		`k in load,a-b`:                    "load a-b",
		`k in a b`:                         "a b",
		`k in read-heavy`:                  "read-heavy",
		`k in "a, b; c"`:                   "a b c",
		`k in 'a,{n}'`:                     "a,3",
		`k in pre_{n}`:                     "pre_3",
		`k in {s}`:                         "p 2",
		`k in {j}`:                         "4.0 5.5",
		`k in {nope}`:                      "",
		`k in [7, n, v...]`:                "7 3 1 2",
		`k in {n} * 2`:                     "6",
		`k in {lim_{which}}`:               "20",
		`i in 1,2, k in {lim_{i}}`:         "1/10 2/20",
		`k in all(c)`:                      "0 1 2",
		`k in fib_until(8)`:                "1 1 2 3 5 8",
		`k in skip(fib(93), 92)`:           "12200160415121876738",
		`k in pow2_until(9)`:               "1 2 4 8",
		`k in binomial(4)`:                 "1 4 6 4 1",
		`k in geometric_until(1, 2, 4)`:    "1.0 2.0 4.0",
		`k in linear_starts(0, 1, 2)`:      "0.0 0.5",
		`k in linear_steps(0, 1, 3)`:       "0.0 0.5 1.0",
		`k in log_steps(1, 100, 4)`:        "1.0 4.641588833612779 21.544346900318843 100.0",
		`k in unique([2, 2], "1,2")`:       "2 1",
		`k in intersect(fib(7), 2..6)`:     "2 3 5",
		`k in subtract(1..6, 2..4)`:        "1 4 5",
		`k in interleave(1..4, [], 7..9)`:  "1 7 2 8 3",
		`k in cycle(concat(1..3, 9), 2)`:   "1 2 9 1 2 9",
		`k in take(reverse(0..1T), 1)`:     "999999999999",
		`k in bucket("3:a, 1:b")`:          "a b a a",
		`k in concat_seq([1, 2], [2, 1])`:  "1 1 2",
		`k in interval_seq("a,b", "3,2")`:  "a b a b a",
		`a in 1..4, b in 1..{a}`:           "2/1 3/1 3/2",
		`a in 1,2, b in 'x{a}', d in 1,2`:  "1/x1/1 1/x1/2 2/x2/1 2/x2/2",
		`(a, b) in (1..3, "x,y")`:          "1/x 2/y",
		`(a, b) in zip_cycle(1..4, [7,8])`: "1/7 2/8 3/7",
		`(a, b) in zip_cycle(1..4, [])`:    "",
		`(a, b) in zip_truncate(0..1T, 7)`: "0/7",
		`[for k in 1,2, for k in 0.5]`:     "1.0 2.0 0.5",
		`[for odd, for grid order lex/1]`:  "1/1 1/2 3/1 3/2 1/1",
		`odd where {b} == 2`:               "1/2 3/2",
		`odd order reverse_lex/3`:          "3/2 3/1 1/2",
		`backward order reverse_lex/2`:     "1/1 1/2",
		`backward order extrema/1`:         "1/1 1/2 3/1 3/2",
		`k in 0.0..1.0 order halton/2`:     "0.5 0.25",
		`order in 1,2 order reverse_lex`:   "2 1",

		`p in halves.partitions where start_of({p}) > 0`:      "Partition(1/2 [50..100) [50.00%..100.00%))",
		`a in 0..1M, b in 0..1M order reverse_lex/1`:          "999999/999999",
		`[for k in 0..1T, for k in 7] order reverse_lex/2`:    "7 999999999999",
		`k in 1..9 where {k} > 2 && {k} in [1, {n}, 7]`:       "3 7",
		`k in 1..5 where {k} % 2 == 0 || !({k} > 1)`:          "1 2 4",
		`k in 1..5 where {k} == 2.0 || {k} == "3"`:            "2",
		`k in 1..5 where {k} == 1 || !({k} > {unset})`:        "1",
		`k in 1..5 where {k} > 0 || {k} > "never"`:            "1 2 3 4",
		`k in 1..5 where k > 2`:                               "",
		`k in a,b,c where {k} >= 'b' && "<{k}>" != "<c>"`:     "b",
		`i in 1,2, k in 15 where {k} < {lim_{i}} order lex/1`: "2/15",
	} {
		got, err := firstTuples(t.Context(), text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestComprehensionNormalFormAndTypes(t *testing.T) {
	for text, want := range map[string]string{
		`a in 1..=10 step 3,b in "x y"`:   "for a in 1..11..3, b in x, y: u64 str",
		`a in [1,2.5], b in "x"`:          `for a in 1, 2.5, b in ["x"]: f64 str`,
		`(a,b) in (v,"x,y")`:              `for (a, b) in (v, "x,y"): u64 str`,
		`[for k in true for k in false]`:  "for [ for k in true, for k in false ]: bool",
		`k in {s} where {k}!=1 order lex`: "for k in {s} where {k}!=1 order lex: dyn",
		`k in 0..=1.5 order halton/2`:     "for k in 0.0..=1.5 order halton/2: f64",
	} {
		traversal, _, err := openComprehension(t.Context(), text)
		require.NoError(t, err, text)
		got := traversal.String() + ":"
		for _, e := range traversal.Elements() {
			got += " " + e.Type.String()
		}
		assert.Equal(t, want, got)
	}
}

func TestComprehensionErrors(t *testing.T) {
	for text, want := range map[string]string{
		`k in 1, a`:                            "15:10: an element has one type",
		`k in 1..3, k in 1..3`:                 "15:16: the element 'k' is named twice",
		`k in fib(94)`:                         "15:10: fib(94): 94 passes the limit of 93",
		`k in 1..3 where {k} >`:                "15:26: expected an expression",
		`k in fib(1, 2)`:                       "expected fib(n)",
		`k in 1..3, 5`:                         "a list takes no range",
		`k in [n...]`:                          "needs a list",
		`k in all(n)`:                          "no cursor is named 'n'",
		`k in {lim_{n}}`:                       "must be a constant",
		`k in unique(0..1T)`:                   "limit of 10000000 values",
		`a in 0..1T, b in 0..1T`:               "limit of 2^64",
		`k in 0..=18446744073709551615`:        "limit of 2^64",
		`(a, b) in (1..3, 0..n)`:               "lengths 2 and 3",
		`(a, b) in (1..3, 0.0..1.0)`:           "no continuous source",
		`[for a in 1, for b in 1]`:             "same names",
		`k in 0.0..1.0`:                        "needs an order with a count",
		`k in 1..3 where {k} < "a"`:            `cannot order 1 and "a"`,
		`a in 1,2, b in 0..{a} order halton/2`: "only 'lex'",
		`nope where true`:                      "no producer is named 'nope'",
	} {
		_, err := firstTuples(t.Context(), text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestComprehensionWithAByteMissingDoesNotPanic(t *testing.T) {
	for _, text := range []string{
		`[for (a, b) in zip_cycle(1..=4 step 2, ["x", s...]), for a in {n}, b in w_{a}] where {a} in [1] order lex/2`,
		`a in normal(0, 1) on 0.0..1.0, b in take(bucket("2:x"), 1), d in {lim_{which}} order lhs/2`,
	} {
		for i := range len(text) {
			for _, damaged := range []string{text[:i], text[i:], text[:i] + text[i+1:]} {
				assert.NotPanics(t, func() { _, _ = firstTuples(t.Context(), damaged) }, damaged)
			}
		}
	}
}

func TestComprehensionStopsSearchingWhenCancelled(t *testing.T) {
	for _, text := range []string{`k in 0..1T where {k} < 0`, `a in 0..1T, b in {a}..0`} {
		_, sweep, err := openComprehension(t.Context(), text)
		require.NoError(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, _, err = sweep.Next(ctx, nil)
		require.ErrorIs(t, err, context.Canceled)
	}
}

func TestComprehensionRefusesUnionsThatDouble(t *testing.T) {
	var src strings.Builder
	src.WriteString("p0 := for k in 1\n")
	for i := range 40 {
		fmt.Fprintf(&src, "p%d := for [for p%d, for p%[2]d]\n", i+1, i)
	}
	_, err := kernel.Compile(src.String())
	require.ErrorContains(t, err, "limit of 10000 parts")
}

func BenchmarkComprehensionNext(b *testing.B) {
	for name, text := range map[string]string{
		"product":    `a in 0..1M, b in 0..1M, d in x,y`,
		"dependent":  `a in 0..1T, b in {a}..{a} + 9`,
		"zip":        `(a, b) in zip_cycle(0..1T, "x,y")`,
		"where":      `a in 0..1M, b in 0..1M where {a} < 1M && {b} >= 0`,
		"arithmetic": `k in 0..1T where {k} % 3 < 3`,
	} {
		b.Run(name, func(b *testing.B) {
			ctx := b.Context()
			_, sweep, err := openComprehension(ctx, text)
			require.NoError(b, err)
			var tuple []kernel.Value
			b.ReportAllocs()
			for b.Loop() {
				tuple, _, err = sweep.Next(ctx, tuple[:0])
			}
			require.NoError(b, err)
		})
	}
}

func TestComprehensionGoesOnAfterAStoppedSearch(t *testing.T) {
	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	for _, text := range []string{
		`k in 0..9000 where {k} % 2000 == 0 order lex/4`,
		`k in 0..9000 where {k} % 2000 == 0 order reverse_lex/4`,
		`a in 0..90, b in 0..90 where {a} * {b} == 60 order diagonal/7`,
		`a in 0..90, b in 0..90 where {a} * {b} == 88 order extrema/2`,
		`a in 0..90, b in 0..90 where {a} * {b} == 60 order shells/7`,
		`a in 0..3000, b in 2995..{a}`,
		`[for k in 0..5000 where {k} > 4997, for k in 0..5000 where {k} % 2000 == 1]`,
	} {
		want, err := firstTuples(t.Context(), text)
		require.NoError(t, err)
		_, sweep, err := openComprehension(t.Context(), text)
		require.NoError(t, err)
		var rows []string
		stops := 0
		for {
			tuple, ok, err := sweep.Next(stopped, nil)
			if err != nil {
				require.ErrorIs(t, err, context.Canceled)
				stops++
				continue
			}
			if !ok {
				break
			}
			rows = append(rows, strings.ReplaceAll(strings.Trim(fmt.Sprint(tuple), "[]"), " ", "/"))
		}
		assert.Positive(t, stops, text)
		assert.Equal(t, want, strings.Join(rows, " "), text)
	}
}
