package kernel_test

import (
	"fmt"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/link"
)

const withCycle = "input cycle: u64\n"

// assertAt3 checks the wire 'a' at cycle 3 on every engine.
func assertAt3(t *testing.T, want, src string, opts ...kernel.Option) {
	t.Helper()
	eachEngine(t, func(t *testing.T, engine kernel.Option) {
		_, st := started(t, withCycle+src, append([]kernel.Option{engine}, opts...)...)
		st.SetInputs(3)
		assert.Equal(t, want, shown(t, st, "a"), src)
	})
}

func TestStrictModeRefusesWhatIsImplicit(t *testing.T) {
	for src, want := range map[string]string{
		"a := hash(cycle)":                                                 "no input statement",
		withCycle + "a := clamp_f64(cycle, 0, 1)":                          "implicit conversion from u64 to f64",
		withCycle + "a := if(cycle as bool, 1, 2)":                         "implicit conversion from bool to u64",
		withCycle + "a := hex_id(cycle, 10)":                               "need their names",
		withCycle + "a := current_epoch_millis()":                          "not deterministic",
		withCycle + `a := dynamic_weighted_select(cycle, "x:1;y:{cycle}")`: "must not change with the cycle",
	} {
		_, err := kernel.Compile(src)
		require.NoError(t, err, src)
		_, err = kernel.Compile(src, kernel.WithStrict())
		assert.ErrorContains(t, err, want, src)
	}
}

func TestStrictModeAcceptsWhatIsExplicit(t *testing.T) {
	for src, want := range map[string]string{
		"a := cycle * 1.5":                              "4.5",
		"a := 'n' + cycle":                              "n3",
		"a := clamp_f64(cycle as f64, 0.0, 9.0)":        "3.0",
		"a := hex_id(input: 0, bound: 10)":              "0x5",
		"volatile a := current_epoch_millis() > 0":      "1",
		"const t := current_epoch_millis()\na := t > 0": "1",
	} {
		assertAt3(t, want, src, kernel.WithStrict())
	}
}

func TestPragmasHoldInTheirOwnScope(t *testing.T) {
	const zero, trip = "mod_wire(x, 0)", "(x as str) as u64"
	for fault, want := range map[string]string{zero: "must not be zero", trip: "type round trip"} {
		for form, refused := range map[string]bool{
			"a := %s":                       false,
			"pragma strict_types\na := %s":  false,
			"pragma strict_values\na := %s": true,
			"a := %s\npragma strict":        true,
			"pragma strict\nm(x: u64) -> (o: u64) := { o := %s }\na := m(x)":         false,
			"m(x: u64) -> (o: u64) := { pragma strict\no := %s }\na := m(x)":         true,
			"m(x: u64) -> (o: u64) := { pragma strict\no := x }\nb := m(x)\na := %s": false,
		} {
			src := fmt.Sprintf(form, fault)
			if _, err := kernel.Compile(src); refused {
				assert.ErrorContains(t, err, want, src)
			} else {
				assert.NoError(t, err, src)
			}
		}
	}
}

func TestAHostsFunctionIsNotKnownByItsName(t *testing.T) {
	text := func(uint64) string { return "7" }
	p, _ := started(t, "pragma strict_values\na := u64_as_str(cycle) as u64\nb := tile_id(cycle)",
		kernel.WithFunc("u64_as_str", text), kernel.WithFunc("tile_id", text))
	tiles, err := p.Explain("tiles")
	require.NoError(t, err)
	assert.Equal(t, "tiles\n  none\n", tiles)
}

func TestDoubtfulProgramsWarn(t *testing.T) {
	for src, want := range map[string]string{
		"pragma strcit\na := 1":      "did you mean 'strict'?",
		"a := (cycle as str) as u64": "type round trip",
	} {
		p, _ := started(t, src)
		require.Len(t, p.Warnings(), 1, src)
		assert.ErrorContains(t, p.Warnings()[0], want)
	}
}

func TestModuleSearchOrder(t *testing.T) {
	module := func(name, origin string) string {
		return fmt.Sprintf("%s(x: u64) -> (o: str) := { o := '%s' }\n", name, origin)
	}
	home := folderOf(t, map[string]string{
		"a.polydat":     module("named", "a") + module("sorted", "a") + module("own", "a") + module("u64_not", "a"),
		"b.polydat":     module("sorted", "b") + module("near", "b"),
		"named.polydat": module("named", "named"),
		"0.polydat":     "this is no program",
	})
	first := folderOf(t, map[string]string{"z.polydat": module("near", "first") + module("far", "first")})
	second := folderOf(t, map[string]string{"far.polydat": module("far", "second") + module("hex_id", "second")})
	for name, want := range map[string]string{
		"own": "program", "u64_not": "18446744073709551612", "named": "named", "sorted": "a", "near": "b", "far": "first",
		"hex_id": "second",
	} {
		assertAt3(t, want, "a := "+name+"(cycle)\n"+module("own", "program"),
			programIn(home), kernel.WithLib(first), kernel.WithLib(second))
	}
}

func TestLibraryFiles(t *testing.T) {
	lib := kernel.WithLib(folderOf(t, map[string]string{
		"plain.polydat":  "input z: u64\ninput y: u64\ntens := y * 10\nwoven := tens + z\nunused := nothing(z)\n",
		"saved.polydat":  "\ufeffsplit(x: u64, n: u64) -> (q: u64, r: u64) := {\r\n q := x / n\r\n r := mod(x, n)\r\n}\r\n",
		"broken.polydat": "broken(x: u64) -> (o: u64) := {\n o := +\n}",
		"loop.polydat":   "ping(x: u64) -> (o: u64) := { o := pong(x) }\npong(x: u64) -> (o: u64) := { o := ping(x) }",
		"peek.polydat":   "peek(x: u64) -> (o: u64) := { o := x + cycle }\nmute(x: u64) -> (o: u64) := { p := x }",
	}))
	assertAt3(t, "37", "a := woven(cycle, 7)", lib)
	assertAt3(t, "73", "a := woven(z: cycle, y: 7)", lib)
	assertAt3(t, "3", "(b, a) := split(n: 8, x: cycle)", lib)
	for call, want := range map[string]string{
		"broken(cycle)":         "broken.polydat:2:",
		"ping(cycle)":           "calls itself",
		"peek(cycle)":           "unknown wire: 'cycle'",
		"mute(cycle)":           "does not bind its output 'o'",
		"split(cycle)":          "needs the argument 'n'",
		"split(cycle, m: 2)":    "has no parameter 'm'",
		"split(cycle, 'eight')": "takes u64, not str",
	} {
		_, err := kernel.Compile(withCycle+"a := "+call, lib)
		assert.ErrorContains(t, err, want, call)
	}
}

func TestIntegersOfAnyTwoTypesCompareExactly(t *testing.T) {
	type integer struct{ keyword, text string }
	integers := []integer{
		{"u8", "255"}, {"i8", "-1"}, {"u32", "0"}, {"i16", "255"}, {"i32", "-2147483648"},
		{"u64", "18446744073709551615"}, {"u64", "9223372036854775808"}, {"i64", "9223372036854775807"}, {"i64", "-1"},
		{"u128", "18446744073709551615"}, {"u128", "340282366920938463463374607431768211455"}, {"i128", "-1"},
	}
	const src = withCycle + "extern x: %s\nextern y: %s\na := '{x < y}{x <= y}{x == y}{x != y}{x >= y}{x > y}'"
	eachEngine(t, func(t *testing.T, engine kernel.Option) {
		for _, x := range integers {
			for _, y := range integers {
				l, _ := new(big.Int).SetString(x.text, 10)
				r, _ := new(big.Int).SetString(y.text, 10)
				_, st := started(t, fmt.Sprintf(src, x.keyword, y.keyword), engine,
					kernel.WithAssignment("x", x.text), kernel.WithAssignment("y", y.text))
				assert.Equal(t, []string{"110100", "011010", "000111"}[1+l.Cmp(r)], shown(t, st, "a"), "%v, %v", x, y)
			}
		}
	})
}

func TestParametersFillConstantPositions(t *testing.T) {
	assertAt3(t, "1", "extern n: u64 = 9\na := mod(cycle, n)", kernel.WithAssignment("n", "2"))
	assertAt3(t, "1", "a := mod(cycle, n - 1)", link.WithConsts(map[string]any{"n": 3}))
	assertAt3(t, "1", "extern n: u8 = 2\nm(x: u64, k: u64) -> (o: u64) := { o := mod(x, k) }\na := m(cycle, n)")

	_, st := started(t, withCycle+"extern n: u64 = 2\na := mod(cycle, n)")
	require.NoError(t, st.SetWire("n", 100))
	st.SetInputs(3)
	assert.Equal(t, "1", shown(t, st, "a"), "the value is captured at the start")
}

func TestEveryTypeAsAnExtern(t *testing.T) {
	assigned := map[string][2]string{
		"u8": {"255", "255"}, "u16": {"65535", "65535"}, "u32": {" 7 ", "7"}, "u64": {"7", "7"},
		"i8": {"-128", "-128"}, "i16": {"-7", "-7"}, "i32": {"-7", "-7"}, "i64": {"-7", "-7"},
		"u128": {"18446744073709551616", "18446744073709551616"}, "i128": {"-7", "-7"},
		"f16": {"0.5", "0.5"}, "f32": {"0.25", "0.25"}, "f64": {"2", "2.0"}, "bool": {"TRUE", "true"},
		"str": {" a ", " a "}, "bytes": {"00ff", "00ff"}, "json": {`{"b": 1, "a": 2}`, `{"b":1,"a":2}`}, "dyn": {"x", "x"},
		"vec_f16": {"[1, 0.5]", "[1.0,0.5]"}, "vec_f32": {"[1, 0.5]", "[1.0,0.5]"}, "vec_f64": {"[1, 0.5]", "[1.0,0.5]"},
		"vec_i8": {"[1, -2]", "[1,-2]"}, "vec_i16": {"[1, -2]", "[1,-2]"}, "vec_i32": {"[1, -2]", "[1,-2]"},
		"vec_i64": {"[1, -2]", "[1,-2]"},
	}
	for _, keyword := range value.Keywords() {
		t.Run(keyword, func(t *testing.T) {
			src := "extern x: " + keyword + "\na := x"
			assertAt3(t, "None", src)
			if texts, ok := assigned[keyword]; ok {
				assertAt3(t, texts[1], src, kernel.WithAssignment("x", texts[0]))
				return
			}
			// Registers, ext and handle have no conversion from text.
			_, err := kernel.Compile(withCycle+src, kernel.WithAssignment("x", "1"))
			assert.ErrorIs(t, err, kernel.ErrTypeMismatch)
		})
	}
}

func TestDynIsConvertedForEachReader(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine kernel.Option) {
		_, st := started(t, withCycle+"extern d: dyn = 5\nsum := d + cycle\nwhole := u64_add(d, 1)\ntext := '<{d}>'", engine)
		assert.Equal(t, "5", shown(t, st, "sum"))
		require.NoError(t, st.SetWire("d", "41"))
		assert.Equal(t, "42", shown(t, st, "whole"))
		require.NoError(t, st.SetWire("d", "many"))
		assert.Equal(t, "<many>", shown(t, st, "text"))
		_, err := st.Pull("whole")
		require.ErrorContains(t, err, "many")
		require.NoError(t, st.SetWire("d", nil))
		assert.Equal(t, "None", shown(t, st, "whole"))
	})
}

func TestStrictModeImpliesThePragmaAndRefusesImplicitText(t *testing.T) {
	for expr, want := range map[string]string{
		"mod_wire(cycle, 0)":    "must not be zero",
		"(cycle as str) as u64": "type round trip",
		"cycle == '1'":          "implicit conversion from u64 to str",
		"if(cycle, 'a', 1)":     "implicit conversion from u64 to str",
	} {
		_, err := kernel.Compile("input cycle: u64\na := "+expr, kernel.WithStrict())
		assert.ErrorContains(t, err, want, expr)
	}
}
