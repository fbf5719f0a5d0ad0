package kernel_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

// randAt is the wire 'a' in one row, on which the engines must agree.
func randAt(t *testing.T, src string, inputs []uint64, opts ...kernel.Option) string {
	t.Helper()
	var got []string
	for _, engine := range []kernel.Engine{kernel.Interpreter, kernel.Closure, kernel.Native} {
		_, st := started(t, src, append([]kernel.Option{kernel.WithEngine(engine)}, opts...)...)
		st.SetInputs(inputs...)
		got = append(got, shown(t, st, "a"))
	}
	require.Len(t, slices.Compact(got), 1, src)
	return got[0]
}

func TestRandDependsOnlyOnLabelRowAndSeed(t *testing.T) {
	const plain = `a := rand("x")`
	row, seven := []uint64{3}, kernel.WithAssignment("seed", "7")
	unseeded, seeded := randAt(t, plain, row), randAt(t, plain, row, seven)
	assert.Equal(t, []string{"11419388225968068798", "11979263278161678952"}, []string{unseeded, seeded}, "users' data sets must not change")
	for _, src := range []string{
		withCycle + plain,
		"input i: u32\n" + plain,
		"b := rand('y') + cycle\n" + plain,
		"const l := 'x'\na := rand(l)",
		"m(cycle: u64) -> (o: u64) := { o := rand('x') }\na := m(99)",
		"tile t := \"@for i in {cycle}..4 {${rand('x')}}\"\na := t",
		"seed := hash(cycle)\n" + plain,
		"seed := 5\n" + plain,
		"extern seed: u64\n" + plain,
		"extern seed: u32 = 0\n" + plain,
		"rand := 1\n" + plain,
	} {
		assert.Equal(t, unseeded, randAt(t, src, row), src)
		assert.Equal(t, seeded, randAt(t, src, row, seven), src)
	}
	assert.Equal(t, seeded, randAt(t, "const seed := 7\n"+plain, row))
	assert.Equal(t, seeded, randAt(t, plain, row, kernel.WithResolver(func(name string) (any, bool) { return 7, name == "seed" })))
	for _, seed := range []string{`7.0`, `"7"`, `"0x7"`, `"7e0"`} {
		assert.Equal(t, seeded, randAt(t, "const seed := "+seed+"\n"+plain, row), seed)
	}

	_, st := started(t, plain)
	require.NoError(t, st.SetWire("seed", 7))
	st.SetInputs(3)
	assert.Equal(t, seeded, shown(t, st, "a"))

	p, _ := started(t, "seed := 5\n"+plain)
	assert.ErrorContains(t, p.Warnings()[0], "rand does not read this wire")
	_, err := kernel.Compile("a := cycle", seven)
	assert.ErrorContains(t, err, "cannot assign 'seed'")
}

func TestRandTakesEveryCoordinate(t *testing.T) {
	const declared = "input (x: u64, y: u64)\na := rand('x')"
	seen := map[string]bool{}
	for _, row := range [][]uint64{{0, 0}, {0, 1}, {1, 0}, {1, 1}} {
		seen[randAt(t, declared, row)] = true
		assert.Equal(t, randAt(t, declared, row), randAt(t, "a := rand('x')\nb := y + x", row))
		assert.Equal(t, randAt(t, declared, row), randAt(t, declared, row[:1], kernel.WithAssignment("y", fmt.Sprint(row[1]))))
	}
	assert.Len(t, seen, 4)
}

func TestRandOfAPartitionIsThatOfTheWhole(t *testing.T) {
	const src = withCycle + "cursor c = range(0, 100) over \"50%,50%\"\na := rand('x')"
	assert.Equal(t, randAt(t, "a := rand('x')", []uint64{53}), randAt(t, src, []uint64{3}, kernel.WithPartition(1)))
}

func TestAModuleNamedRandWins(t *testing.T) {
	assertAt3(t, "4", "rand(x: u64) -> (o: u64) := { o := x + 1 }\na := rand(cycle)")
}

func TestRandRefusesWhatIsNoLabel(t *testing.T) {
	for _, src := range []string{"a := rand()", "a := rand(cycle)"} {
		_, err := kernel.Compile(src)
		assert.ErrorContains(t, err, `as in rand("age")`)
	}
}

func TestRandIsIndependent(t *testing.T) {
	draws := func(seed int, expr string) []uint64 {
		return drawn[uint64](t, fmt.Sprintf("const seed := %d\nv := %s", seed, expr), sampleSize+1)
	}
	for _, digit := range []string{"%s %% 10", "%s / 1844674407370955162", "hash(%s) %% 10"} {
		a, b := fmt.Sprintf(digit, "rand('f1')"), fmt.Sprintf(digit, "rand('f2')")
		first := draws(0, a)
		for name, other := range map[string][]uint64{
			"label": draws(0, b), "seed": draws(1, a), "row": first[1:], "seed and row": draws(1, a)[1:], "seed and row before": append([]uint64{0}, draws(1, a)...),
		} {
			pairs := make([]uint64, sampleSize)
			for i := range pairs {
				pairs[i] = first[i]*10 + other[i]
			}
			assertShares(t, pairs, slices.Repeat([]float64{1}, 100), digit+": "+name)
		}
	}
	assertShares(t, draws(0, `weighted_u64(rand("a"), "0:7;1:3") * 2 + (normal_sample(rand("b"), 0.0, 1.0) > 1.0)`),
		[]float64{7 * 0.8413, 7 * 0.1587, 3 * 0.8413, 3 * 0.1587}, "a weighted choice and a normal")
}
