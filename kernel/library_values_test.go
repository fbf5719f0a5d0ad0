package kernel_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

// assertShown checks the display form of each expression on every engine, pulled and in a batch.
func assertShown(t *testing.T, preamble string, cases map[string]string) {
	t.Helper()
	for expression, want := range cases {
		for _, engine := range []kernel.Engine{kernel.Interpreter, kernel.Closure, kernel.Native} {
			program, err := kernel.Compile("input cycle: u64\n"+preamble+"\nv := "+expression, kernel.WithEngine(engine))
			require.NoError(t, err, expression)
			c := conformanceCase{Outputs: []string{"v"}, Types: []string{"dyn"}, Rows: []conformanceRow{{Cycle: 100, Out: []*string{&want}}}}
			t.Run(expression+"/"+engine.String(), func(t *testing.T) {
				c.pull(t, program)
				c.fill(t, program)
			})
		}
	}
}

func TestRoundingIsDecimal(t *testing.T) {
	assertShown(t, "one := to_f64(cycle) / 100.0", map[string]string{
		"round_floor(one * 0.3, 0.1)":        "0.3",
		"round_floor(0.3, one * 0.1)":        "0.3",
		"round_ceiling(one * 0.07, 0.01)":    "0.07",
		"round_ceiling(one * -0.05, 0.1)":    "0.0",
		"round_nearest(one * 1.005, 0.01)":   "1.01",
		"quantize(one * 0.57, 0.01)":         "0.57",
		"quantize(one * -0.001, 0.01)":       "0.0",
		"discretize(one * 29.0, 100, 100)":   "29",
		"floor_decade(one * 0.3)":            "0.3",
		"ceiling_decade(one * 0.07)":         "0.07",
		"closest_decade(one * 0.35)":         "0.4",
		"closest_base10(one * 0.55)":         "0.1",
		"ceiling_base10(one * 0.000005)":     "1e-5",
		"floor_base10(one * 2e-310)":         "1e-310",
		"format_f64(one * -0.001, 2)":        "0.00",
		"format_f64(one * -1e-30, 10)":       "0.0000000000",
		"format_f64(one * -0.006, 2)":        "-0.01",
		`printf("{:.0}", one * -0.4)`:        "0",
		`polytile("text", "${-one/9 | .0}")`: "0",
	})
}

func TestFormatsApplyToEveryNumber(t *testing.T) {
	assertShown(t, `n := i64_sub(to_i64(cycle), 126)`+"\n"+`cr := url_decode("a%0Db")`+"\n"+`dot := url_decode("%5C.")`, map[string]string{
		`printf("{:05} {:x} {:07.2}", n, n, -1.5)`:         "-0026 -1a -001.50",
		`printf("[{:<4}][{:>4}]", cycle, cycle)`:           "[100 ][ 100]",
		`polytile("text", "${n | 05} ${n | 08.2}")`:        "-0026 -0026.00",
		`polytile("text", "${u64_not(cycle) | .1}")`:       "18446744073709551515.0",
		`polytile("json", "[${n | x}]")`:                   `["-1a"]`,
		`polytile("csv", "${select_str(cycle, cr, dot)}")`: "\"a\rb\"",
		`polytile("csv", "${select_str(cycle, dot, cr)}")`: `"\."`,
	})
}

func TestNarrowFloatsShowAsNumbers(t *testing.T) {
	for _, width := range []string{"f32", "f16"} {
		assertShown(t, "extern x: "+width+" = 0.1\nextern w: "+width+" = 2.0", map[string]string{
			"x":                                  "0.1",
			"w":                                  "2.0",
			`"{cycle} {x} {w}"`:                  "100 0.1 2.0",
			`str_concat(cycle, " ", x, " ", w)`:  "100 0.1 2",
			`"n" + x`:                            "n0.1",
			"x as str":                           "0.1",
			`printf("{:.2} {:05}", x, x)`:        "0.10 000.1",
			"json_array(cycle, x, w)":            "[100,0.1,2.0]",
			`polytile("json", "[${x},${w|.2}]")`: "[0.1,2.00]",
		})
	}
}

func TestCallsThatWouldLoseSomethingAreRefused(t *testing.T) {
	for expression, cause := range map[string]string{
		`weighted_strings(cycle, "a:-3;b:2;c:6")`:   `the weight "-3" of "a"`,
		`printf("%d", cycle)`:                       "fewer placeholders",
		`printf("{1} {0}", cycle, cycle)`:           "for the next argument",
		`printf("{:e}", cycle)`:                     "no such format",
		`polytile("text", "${cycle | mask}")`:       "no such format",
		`regex_replace("{cycle}", "(1)", "$1_old")`: `no group "1_old"`,
	} {
		_, err := kernel.Compile("input cycle: u64\nv := " + expression)
		assert.ErrorContains(t, err, cause, expression)
	}
}

func TestModulesKeepTheirBounds(t *testing.T) {
	values := drawn[uint64](t, "v := bounded_normal_int(cycle, 5.0, 9.0, 0.4, 9.6)", 200)
	assert.Equal(t, []uint64{1, 9}, []uint64{slices.Min(values), slices.Max(values)})
	assert.Contains(t, drawn[uint64](t, "v := hash_range_offset(cycle, 18446744073709551614, 2)", 20), uint64(math.MaxUint64))
	assert.NotEqual(t, drawn[uint64](t, "v := euler_circuit(cycle, 1000, 42, 0)", 5), drawn[uint64](t, "v := euler_circuit(cycle, 1000, 42, 1)", 5))

	for _, call := range []string{"hash_range_offset(cycle, 18446744073709551614, 3)", "bounded_normal_int(cycle, -7.0, 1.0, -9.0, -5.0)"} {
		program, err := kernel.Compile("input cycle: u64\nv := " + call)
		if err == nil {
			state, stateErr := program.NewState()
			require.NoError(t, stateErr)
			_, err = state.Pull("v")
		}
		assert.Error(t, err, call)
	}
}

func TestNoiseRepeatsItsLatticeAtLargeCoordinates(t *testing.T) {
	assert.Equal(t, drawn[float64](t, "v := perlin_1d(cycle, 7, 0.125)", 100),
		drawn[float64](t, "v := perlin_1d(cycle + (1 << 40), 7, 0.125)", 100))
	assert.Greater(t, slices.Max(drawn[float64](t, "v := simplex_2d(cycle + (1 << 40), 3, 7, 0.125)", 100)), 0.3)
}

func TestNormalSampleReachesItsTails(t *testing.T) {
	far := slices.DeleteFunc(drawn[float64](t, "v := normal_sample(cycle, 0.0, 1.0)", 200_000), func(z float64) bool { return math.Abs(z) <= 3.1 })
	assert.InDelta(t, 387, len(far), 60)
}

func TestALineEndsOnItsBound(t *testing.T) {
	assertShown(t, "", map[string]string{
		"lerp(to_f64(cycle) / 100.0, -3.0, 0.1)":       "0.1",
		"scale_range(u64_not(cycle), -3.0, 0.1)":       "0.1",
		"lerp(to_f64(cycle) / 100.0, -3.0, 0.3) + 0.0": "0.3",
	})
}
