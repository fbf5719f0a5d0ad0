package partition

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

func outcome(spec string) string {
	list, err := Resolve(spec, 1000)
	if err != nil {
		return "error"
	}
	var parts []string
	for _, p := range list {
		parts = append(parts, fmt.Sprintf("%d:%d..%d", p.Index, p.Start, p.End))
	}
	return strings.Join(parts, " ")
}

// The file has what Polydat 0.7.0 makes of each spec at extent 1000.
func TestSpecsResolveAsInPolydat(t *testing.T) {
	table, err := os.ReadFile("testdata/specs.tsv")
	require.NoError(t, err)
	for line := range strings.Lines(string(table)) {
		spec, want, _ := strings.Cut(strings.TrimSpace(line), "\t")
		assert.Equal(t, want, outcome(spec), spec)
	}
}

func TestSubdivideKeepsTheBase(t *testing.T) {
	list, err := Subdivide(value.Partition{Start: 427, End: 570, Extent: 997}, 3)
	require.NoError(t, err)
	want := value.Partition{Index: 1, Count: 3, Start: 475, End: 522, Extent: 997, StartPct: 47.64292878635908, EndPct: 52.35707121364092}
	assert.Equal(t, want, list[1])
}

func TestRandomOrderIsFixed(t *testing.T) {
	assert.Equal(t, "1:200..400 3:600..800 4:800..1000 2:400..600 0:0..200", outcome("linear:5 random"))
}

func TestTooManyPartitionsAreRefused(t *testing.T) {
	for _, spec := range []string{"linear:1000001", "*/99999999999999999999", "1x600000,1x600000", "1,...", "1,*/1000000"} {
		_, err := Resolve(spec, math.MaxUint64)
		assert.ErrorIs(t, err, errTooMany, spec)
	}
	_, err := Subdivide(value.Partition{End: math.MaxUint64}, 1<<63)
	assert.ErrorIs(t, err, errTooMany)
}

func byStart(a, b value.Partition) int {
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Index, b.Index))
}

func TestWholeSpecsCoverTheDomainOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	specs := []string{
		"linear:N", "bin:N", "fib:N", "ln:N", "geom:N,1.7", "zipf:1.1,N", "pareto:0.8,N", "front_heavy:N", "back_heavy:N",
		"mul:N", "ratios:3,N,0.1", "N%,*", "N,*,N%", "N%,...", "N,*/N", "N%,*/back_heavy:N", "10%x10", "0%..100%",
	}
	orders := []string{"", " smallest_first", " largest_first", " random"}
	for range 1000 {
		spec := strings.ReplaceAll(specs[r.IntN(len(specs))], "N", fmt.Sprint(1+r.IntN(40))) + orders[r.IntN(len(orders))]
		extent := max(r.Uint64()>>r.IntN(52), 5000)
		list, err := Resolve(spec, extent)
		require.NoError(t, err, extent)
		slices.SortFunc(list, byStart)
		var end uint64
		for i, p := range list {
			require.True(t, p.Start == end && p.End >= end && p.Index == uint64(i), "%s of %d: %v", spec, extent, p)
			end = p.End
		}
		require.Equal(t, extent, end, spec)
	}
}

func TestNoSpecOverlapsOrPanics(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	items := strings.Fields("0 7 13% 0.3 ~5 ~9% 3%x4 * ... */3 */fib:3 1..9 5%..1.0 100% NaN% geom:3,inf mul: x : .. ~")
	tails := []string{"", "", " in 10%..77%", " in 3..3", " in 2..50 random", " in ", " largest_first"}
	resolved := 0
	for range 10000 {
		spec := items[r.IntN(len(items))]
		for range r.IntN(4) {
			spec += "," + items[r.IntN(len(items))]
		}
		extent := r.Uint64N(2000)
		list, _ := Resolve(spec+tails[r.IntN(len(tails))], extent)
		slices.SortFunc(list, byStart)
		var end uint64
		for _, p := range list {
			require.True(t, end <= p.Start && p.Start <= p.End && p.End <= extent, "%s of %d: %v", spec, extent, p)
			end = p.End
		}
		resolved += min(len(list), 1)
	}
	assert.Greater(t, resolved, 1000)
}
