package kernel_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

// assertRows checks the wire 'a' in the first cycles, on every engine, both pulled and in a batch.
func assertRows(t *testing.T, want, src string, opts ...kernel.Option) {
	t.Helper()
	cells := strings.Fields(want)
	eachEngine(t, func(t *testing.T, engine kernel.Option) {
		_, st := started(t, withCycle+src, append([]kernel.Option{engine}, opts...)...)
		batch, err := st.NewBatch("a")
		require.NoError(t, err)
		n, err := batch.Fill(0, len(cells))
		require.NoError(t, err, src)
		require.Equal(t, len(cells), n)
		for i, cell := range cells {
			st.SetInputs(uint64(i))
			assert.Equal(t, cell, shown(t, st, "a"), "%s, at cycle %d", src, i)
			assert.Equal(t, cell == "None", batch.IsNone(0, i), src)
			assert.Equal(t, strings.TrimSuffix(cell, "None"), batch.Value(0, i).String(), src)
		}
	})
}

// assertFailsAt checks that a batch of the wire 'a' stops at the cycle.
func assertFailsAt(t *testing.T, cycle int, want, src string) {
	t.Helper()
	eachEngine(t, func(t *testing.T, engine kernel.Option) {
		_, st := started(t, withCycle+src, engine)
		batch, err := st.NewBatch("a")
		require.NoError(t, err)
		n, err := batch.Fill(0, 100)
		assert.Equal(t, cycle, n, src)
		assert.ErrorContains(t, err, fmt.Sprintf("cycle %d: ", cycle), src)
		assert.ErrorContains(t, err, want, src)
	})
}

func TestNotIsLogicalOnTruthsAndInConditions(t *testing.T) {
	for src, want := range map[string]string{
		"a := if !(cycle > 1) { 1 } else { 2 }":                       "1 1 2 2",
		"a := !(cycle == 2)":                                          "1 1 0 1",
		"big := cycle > 1\na := !big":                                 "1 1 0 0",
		"const big := 2 > 1\na := !big":                               "0 0",
		"extern n: u64 = 2\nconst big := n > 1\na := !big":            "0 0",
		"extern n: u64\na := !default_or(n > 1, 0)":                   "1",
		"a := !(cycle as bool)":                                       "1 0 0",
		"a := !!(cycle > 1)":                                          "0 0 1",
		"a := !(cycle > 0 && cycle < 2)":                              "1 0 1",
		"a := !((cycle > 0) & (cycle < 2))":                           "1 0 1",
		"a := !str_eq('1', '{cycle}')":                                "1 0 1",
		"a := !if(cycle > 0, cycle > 1, cycle == 0)":                  "0 1 0",
		"a := if !(cycle % 2) { 7 } else { 8 }":                       "7 8 7",
		"a := !cycle && 1":                                            "1 0 0",
		"a := 0 || !cycle":                                            "1 0 0",
		"a := select(!cycle, 7, 8)":                                   "7 8 8",
		"a := !cycle as bool":                                         "true false",
		"a := pick(!cycle, cycle, 7, 8)":                              "7 8 8",
		"a := if if(1, !cycle, 0) { 7 } else { 8 }":                   "7 8",
		"m(b: bool) -> (o: u64) := { o := b + 0 }\na := m(!cycle)":    "1 0",
		`tile a := "@if !cycle {y} @else {n}"`:                        "y n",
		"extern d: dyn = true\na := !d":                               "0",
		"extern s: str = ''\na := s || 0":                             "0",
		"a := !cycle":                                                 "18446744073709551615 18446744073709551614",
		"a := if !cycle & 1 { 7 } else { 8 }":                         "7 8 7",
		"extern d: dyn = 1\na := !d":                                  "18446744073709551614",
		"m(x: u64) -> (o: u64) := { o := !x }\na := m(cycle > 0)":     "1 0",
		`big := cycle > 0 tile a := "@for k in 0..cycle+1 {${!big}}"`: "1 00",
	} {
		assertRows(t, want, src)
	}
}

func TestUnsignedSumsAreJudgedByTheirEnd(t *testing.T) {
	for src, want := range map[string]string{
		"a := cycle - 2 + 5":                                     "3 4 5",
		"a := 5 + (cycle - 2)":                                   "3 4 5",
		"a := 5 - (cycle - 2)":                                   "7 6 5",
		"a := cycle - 2 + 0.5":                                   "-1.5 -0.5 0.5",
		"a := 0.5 - (cycle - 2)":                                 "2.5 1.5 0.5",
		"a := cycle - 2 + to_i64(1)":                             "-1 0 1",
		"a := 0xFFFFFFFFFFFFFFFF + cycle - 1":                    "18446744073709551614 18446744073709551615 0",
		"a := 0xFFFFFFFFFFFFFFFF + cycle":                        "18446744073709551615 0",
		"a := u64_sub(cycle, 1)":                                 "18446744073709551615 0",
		"a := (cycle as u8) + 1":                                 "1 2",
		"a := ((cycle as u8) + 1) / 2":                           "0.5 1.0",
		"a := (cycle as u8) - 1":                                 "-1 0",
		"m(x: u64) -> (o: f64) := { o := x }\na := m(cycle) / 2": "0.0 0.5",
		"a := (cycle as u8) / 2":                                 "0.0 0.5",
		"a := (0xFFFFFFFFFFFFFFFF as u128) * 2 + cycle":          "36893488147419103230 36893488147419103231",
		"m(x: f64) -> (o: f64) := { o := x / 2 }\na := m(cycle)": "0.0 0.5",
		"m(x: i64) -> (o: i64) := { o := x - 1 }\na := m(cycle)": "-1 0",
	} {
		assertRows(t, want, src)
	}
	assertFailsAt(t, 6, "wire 'a': subtraction: the result is -1, and a u64 cannot be negative: write to_i64(a) - b", "a := 5 - cycle")
	assertFailsAt(t, 4, "the result is -1", "a := 5 - cycle - 3 + 1")
	assertFailsAt(t, 0, "wire 'b'", "b := cycle - 1\na := b + 1")
	assertFailsAt(t, 0, "negative", "a := (cycle - 1) * 0.5")
	_, err := kernel.Compile("a := 3 - 5")
	assert.ErrorContains(t, err, "the result is -2")
}

func TestSignedArithmeticIsExact(t *testing.T) {
	for src, want := range map[string]string{
		"a := to_i64(cycle) - 50":                              "-50 -49",
		"a := (cycle as i8) * -3":                              "0 -3",
		"a := -5 + to_i64(cycle)":                              "-5 -4",
		"a := printf('{:.2}', to_i64(cycle) - 50)":             "-50.00 -49.00",
		"a := -to_i64(cycle)":                                  "0 -1",
		"a := to_i64(cycle) + 9007199254740992":                "9007199254740992 9007199254740993",
		"a := (to_i64(cycle) + 9007199254740992) % 10":         "2.0 3.0",
		"a := (to_i64(cycle) - 13) % 10":                       "-3.0 -2.0",
		"a := (to_i64(cycle) - 1) / 2":                         "-0.5 0.0",
		"a := to_i64(cycle) - 0.5":                             "-0.5 0.5",
		"a := (cycle as i128) - 0xFFFFFFFFFFFFFFFF":            "-18446744073709551615 -18446744073709551614",
		"a := if cycle { to_i64(cycle) - 5 } else { -1 }":      "-1 -4",
		"a := if to_i64(cycle) - 1 { 7 } else { cycle as i8 }": "7 1",
		"a := round_to_i64(cycle - 1.5)":                       "-2 -1 1",
		"a := '-{cycle}.5' as f64":                             "-0.5 -1.5",
		"a := '-{cycle}' as i16":                               "0 -1",
		"a := -9223372036854775807 as i64":                     "-9223372036854775807",
		"a := (to_i64(cycle) + 1) as u64":                      "1 2",
	} {
		assertRows(t, want, src)
	}
	assertFailsAt(t, 2, "does not fit i64", "a := to_i64(cycle) + 9223372036854775806")
	assertFailsAt(t, 2, "does not fit i64", "a := to_i64(cycle) * 0x4000000000000000")
	assertFailsAt(t, 0, "out of range", "m(x: u64) -> (o: u64) := { o := x }\na := m(to_i64(cycle) - 1)")
	assertFailsAt(t, 4, "does not fit i64", "a := (cycle as u32) * 3000000000000000000")
	assertFailsAt(t, 64, "out of range", "a := (cycle * 2) as i8")
	assertFailsAt(t, 0, "out of range", "a := (to_i64(cycle) - 1) as u64")
	assertFailsAt(t, 1, "does not fit an i64", "a := round_to_i64(cycle * 1e19)")
}

func TestIntegerOperatorsAgreeWithBigIntegers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	_, st := started(t, withCycle+`extern x: u64 extern y: u64 extern z: u64 extern s: i64
		unsigned := x - (y - z) + cycle  signed := x - s - y + cycle  product := s * (x + cycle)`)
	for range 2000 {
		x, y, z, s := edgeWord(r), edgeWord(r), edgeWord(r), int64(edgeWord(r))
		for name, v := range map[string]any{"x": x, "y": y, "z": z, "s": s} {
			require.NoError(t, st.SetWire(name, v))
		}
		of := func(w uint64) *big.Int { return new(big.Int).SetUint64(w) }
		difference := new(big.Int).Sub(of(x), of(y))
		for name, want := range map[string]*big.Int{
			"unsigned": new(big.Int).Add(difference, of(z)), "signed": new(big.Int).Sub(difference, big.NewInt(s)),
			"product": new(big.Int).Mul(big.NewInt(s), of(x)),
		} {
			fits := want.IsInt64()
			if name == "unsigned" {
				fits = want.Sign() >= 0
				want.And(want, of(math.MaxUint64))
			}
			batch, err := st.NewBatch(name)
			require.NoError(t, err)
			n, _ := batch.Fill(0, 2)
			if require.Equal(t, fits, n > 0, "%s of %d %d %d %d", name, x, y, z, s); fits {
				require.Equal(t, want.String(), batch.Value(0, 0).String())
			}
		}
	}
}

func TestTheBranchNotTakenHasNoEffect(t *testing.T) {
	const unset = "extern unset: u64\n"
	for src, want := range map[string]string{
		"a := if cycle > 0 { cycle - 1 } else { 0 }":                                     "0 0 1",
		"b := cycle - 1\na := if cycle > 0 { '<{hash(b) * 0 + b}>' } else { 'x' }":       "x <0> <1>",
		unset + "a := if cycle % 2 == 0 { unset } else { 5 }":                            "None 5 None 5",
		unset + "a := if cycle % 2 == 0 { 'n{unset}' } else { 'y' }":                     "None y None",
		unset + "a := if unset { 1 } else { cycle }":                                     "None None",
		unset + "a := default_or(if(cycle % 2, unset, cycle), 9)":                        "0 9 2",
		unset + "a := to_json(if(cycle % 2, unset, cycle))":                              "0 null 2",
		unset + "a := cycle > 0 && unset":                                                "0 None",
		unset + "a := pick(cycle == 0, cycle > 0, unset, cycle - 1)":                     "None 0 1",
		"a := cycle > 0 && cycle - 1 > 0":                                                "0 0 1",
		"a := cycle == 0 || div_wire(4, cycle) == 2":                                     "1 0 1",
		"a := default_or(cycle, cycle - 9)":                                              "0 1",
		"a := select_f64(cycle, (cycle - 1) * 0.5, 9.0)":                                 "9.0 0.0 0.5",
		`tile a := "@if cycle {${cycle - 1}} @else {x}"`:                                 "x 0 1",
		"s := if(cycle % 2, '7', 'x')\na := if s != 'x' { s as u64 } else { 0 }":         "0 7 0",
		"a := if cycle > 1 { if cycle > 2 { cycle - 3 } else { cycle - 2 } } else { 9 }": "9 9 0 0 1",
		"const n := 0\na := if n > 0 { n - 1 } else { cycle }":                           "0 1",
		"extern n: u64 = 0\na := if n > 0 { mod(cycle, n - 1) } else { cycle }":          "0 1",
		unset + "a := if cycle > 5 { mod(cycle, unset) } else { cycle }":                 "0 1",
		"m(n: u64) -> (o: u64) := { d := n - 1 o := if(n, d, 7) }\na := m(0)":            "7",
		"a := if cycle > 5 { char_buf(1, 'a-z', 1G - cycle) } else { 'x' }":              "x x",
	} {
		assertRows(t, want, src)
	}
	divide := kernel.WithFunc("twelve_over", func(x uint64) uint64 { return 12 / x })
	assertRows(t, "0 12 6", "a := if cycle { twelve_over(cycle) } else { 0 }", divide)

	assertFailsAt(t, 7, "negative", "a := if cycle > 3 { 6 - cycle } else { cycle - 0 }")
	assertFailsAt(t, 0, "negative", "a := if cycle - 1 { 1 } else { 1 }")
	assertFailsAt(t, 0, "negative", "a := default_or(cycle - 1, 1)")
	assertFailsAt(t, 4, "the result is -2", "a := if cycle > 3 { 3 - 5 } else { 0 }")
	assertFailsAt(t, 4, "the result is -1", "extern n: u64 = 0\na := if cycle > 3 { mod(cycle, n - 1) } else { 0 }")
	_, err := kernel.Compile("a := if 1 { 3 - 5 } else { 0 }")
	assert.ErrorContains(t, err, "the result is -2")
}

func TestTextJoinsResultsOfSums(t *testing.T) {
	for src, want := range map[string]string{
		"a := 'n' + (cycle + 2)":       "n2 n3",
		"a := 'n' + cycle + 2":         "n02 n12",
		"a := cycle + 2 + 'n'":         "2n 3n",
		"a := 'n' + (3 - cycle) + 'm'": "n3m n2m",
	} {
		assertRows(t, want, src)
	}
}

func TestNoArgumentIsDroppedOrMisplaced(t *testing.T) {
	assertRows(t, "0 1 0", "a := mod(modulus: 2, input: cycle)")
	assertRows(t, "0 1 0", "a := mod(modulus: 2, cycle)")
	for src, want := range map[string]string{
		"a := hash(cycle, 7)":                                      "wrong number of inputs for 'hash'",
		"a := hex_id(cycle, 10, 11)":                               "wrong number of inputs for 'hex_id'",
		"a := hex_id(cycle, 10, bound: 11)":                        "'bound' is given twice",
		"a := mod(input: 1, input: 2)":                             "'input' is given twice",
		"a := in_range(cycle, hi: 5)":                              "needs the arguments before 'hi'",
		"a := [1, 2, cycle]":                                       "cannot hold the wire 'cycle'",
		"a := ['n{cycle}']":                                        "cannot hold the wire 'cycle'",
		"a := dist_normal(hash(cycle), 50, 10)":                    "takes a fraction from 0 to 1",
		"n := !cycle\na := if n { 1 } else { 2 }":                  "nearly always true",
		"m(x: u64) -> (o: u64) := { o := x / 2.0 }\na := m(cycle)": "choose a rounding",
		"a := [1 + 2]":                                             "cannot hold an expression",
		"shared n := 3\na := mod(cycle, n)":                        "const start := n",
		"shared n := 3\nm := n * 2\na := hash_range(cycle, m + 1)": "would not follow 'n'",
	} {
		_, err := kernel.Compile(withCycle + src)
		assert.ErrorContains(t, err, want, src)
	}
	assertRows(t, "0 1 0", "shared n := 2\nconst start := n\na := mod(cycle, start)")
}
