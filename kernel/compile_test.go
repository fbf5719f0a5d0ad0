package kernel_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

// eachEngine runs a test once for every engine.
func eachEngine(t *testing.T, test func(t *testing.T, engine kernel.Option)) {
	t.Helper()
	for _, e := range []kernel.Engine{kernel.Interpreter, kernel.Closure, kernel.Native} {
		t.Run(e.String(), func(t *testing.T) { test(t, kernel.WithEngine(e)) })
	}
}

func started(t testing.TB, src string, opts ...kernel.Option) (*kernel.Program, *kernel.PolydatState) {
	t.Helper()
	p, err := kernel.Compile(src, opts...)
	require.NoError(t, err)
	st, err := p.NewState()
	require.NoError(t, err)
	return p, st
}

func shown(t testing.TB, st *kernel.PolydatState, name string) string {
	t.Helper()
	v, err := st.Pull(name)
	require.NoError(t, err)
	if v.IsNone() {
		return "None"
	}
	return v.String()
}

func TestSourceErrorShowsPlaceLineCaretAndHint(t *testing.T) {
	_, err := kernel.Compile("input cycle: u64\n\tid := hsah(cycle)\nb := cycel + id\n", kernel.WithFile("a.polydat"))
	require.ErrorIs(t, err, kernel.ErrUnknownWire)
	assert.EqualError(t, err, `a.polydat:2:8: unknown function: 'hsah'
  	id := hsah(cycle)
  	      ^
hint: did you mean 'hash'?
a.polydat:3:6: unknown wire: 'cycel'
  b := cycel + id
       ^
hint: did you mean 'cycle'?`)
}

func TestRefusedPrograms(t *testing.T) {
	for src, want := range map[string]string{
		"a := b\nb := a":                                "cycle detected: 'a' depends on itself",
		"a := 1\na := 2":                                "2:1: duplicate name: 'a'",
		"const a := hash(cycle)":                        "cannot read the coordinate 'cycle'",
		"shared a := cycle":                             "cannot read the coordinate 'cycle'",
		"a := mod(5, cycle)":                            "the constant parameter 'modulus' is fixed",
		"a := mod(cycle, 2.5)":                          "takes u64, not f64",
		"a := hash(1.5)":                                "cannot connect f64 output to u64 input",
		"for é in 1..3 { a := 1 }":                      "1:5: ",
		"a := hash()":                                   "'input' is missing",
		"a := hash(cycle, cycle)":                       "it takes 1",
		"a := 'x' < 'y'":                                "'<' does not apply to strings",
		"a := hash([1])":                                "a list can only be the whole value",
		"(a, b) := hash(cycle)":                         "2 names for an expression that gives 1",
		"extern n: u64 = 1.5":                           "bad default for extern 'n'",
		"a := in_range(50, 0, 9)":                       "1:6: in_range:",
		"m(x: u64) -> (o: u64) := {o := m(x)}\na:=m(1)": "module 'm' calls itself",
		"a := hex_id(cycle, cycle)":                     "1:6: in hex_id:",
	} {
		_, err := kernel.Compile(src)
		assert.ErrorContains(t, err, want, src)
	}
}

func TestValuesAtCycle3(t *testing.T) {
	const flag = "f(x: u64) -> (o: bool) := { o := x as bool }\n"
	for src, want := range map[string]string{
		"a := b * 2.0\nb := 1.5":                                              "3.0",
		"a := if cycle > 5 { 1.5 } else { 2 }":                                "2.0",
		"a := if(cycle, to_json(1), to_json(2))":                              "1",
		"const n := 1 + 1\na := mod(cycle, n)":                                "1",
		"extern n: u64 = 2\na := mod(cycle, n)":                               "1",
		"extern n: i64 = -2\na := n":                                          "-2",
		"a := [1, 2.0, 'x', word, -3]":                                        "1, 2.0, x, word, -3",
		"a := regex_match('aa', '^a{2}$')":                                    "true",
		"# old Mac line ends\rb := 2\ra := b":                                 "2",
		"a := true":                                                           "true",
		"a := (cycle as bool) + 1":                                            "2.0",
		flag + "a := f(cycle) + 1":                                            "2",
		"input x: f64\na := x / 2":                                            "1.5",
		"m(p: u64) -> (o: str) := { o := 'n' + p }\na := m(1 + 2)":            "n3",
		"hash(x: u64) -> (o: u64) := { o := hash(x) % 10 }\na := hash(cycle)": "3",
	} {
		eachEngine(t, func(t *testing.T, engine kernel.Option) {
			_, st := started(t, src, engine)
			st.SetInputs(3)
			assert.Equal(t, want, shown(t, st, "a"), src)
		})
	}
}

func TestFreeNamesBecomeCoordinatesInNameOrder(t *testing.T) {
	_, st := started(t, "a := z * 10 + y")
	st.SetInputs(1, 2, 99)
	assert.Equal(t, "21", shown(t, st, "a"))
}

func TestAssignments(t *testing.T) {
	const src = "input (x, y)\nextern n: u64 = 1\na := x + y + n"
	_, st := started(t, src, kernel.WithAssignment("x", "100"), kernel.WithAssignment("n", " 20 "))
	st.SetInputs(3)
	assert.Equal(t, "123", shown(t, st, "a"))

	_, err := kernel.Compile(src, kernel.WithAssignment("a", "1"))
	require.ErrorContains(t, err, "cannot assign 'a'")
	_, err = kernel.Compile(src, kernel.WithAssignment("n", "many"))
	require.ErrorIs(t, err, kernel.ErrTypeMismatch)
}

func TestAssignedNumbersTakeSuffixes(t *testing.T) {
	for _, c := range []struct{ typ, text, want string }{
		{"u64", "10K", "10000"}, {"i32", "1Ki", "1024"}, {"u64", "2.5K", "2500"}, {"f64", "5m", "0.005"}, {"str", "10K", "10K"},
		{"u8", "1K", ""}, {"u64", "5m", ""}, {"u64", "1.5", ""}, {"u64", "1+1", ""}, {"u64", "'7'", ""},
	} {
		src, assignment := "extern n: "+c.typ, kernel.WithAssignment("n", c.text)
		if c.want == "" {
			_, err := kernel.Compile(src, assignment)
			assert.ErrorIs(t, err, kernel.ErrTypeMismatch, c)
		} else {
			_, st := started(t, src, assignment)
			assert.Equal(t, c.want, shown(t, st, "n"), c)
		}
	}
}

func TestFoldingAndPruning(t *testing.T) {
	calls := 0
	count := kernel.WithFunc("count", func(x uint64) uint64 { calls++; return x })
	p, st := started(t, "a := count(2 * 4) + cycle\nb := count(cycle)", count, kernel.WithOutputs("a"))
	for cycle := range uint64(3) {
		st.SetInputs(cycle)
		assert.Equal(t, fmt.Sprint(8+cycle), shown(t, st, "a"))
	}
	assert.Equal(t, 1, calls)
	assert.Equal(t, []string{"a"}, p.Columns())
	_, err := st.Pull("b")
	require.ErrorIs(t, err, kernel.ErrUnknownWire)
}

func TestLongChainsInEitherOrder(t *testing.T) {
	const n = 20_000
	var forward, backward strings.Builder
	for i := range n {
		fmt.Fprintf(&forward, "w%d := w%d + 1\n", i+1, i)
		fmt.Fprintf(&backward, "w%d := w%d + 1\n", n-i, n-i-1)
	}
	for _, src := range []string{forward.String(), backward.String()} {
		_, st := started(t, src)
		st.SetInputs(5)
		assert.Equal(t, "20005", shown(t, st, "w20000"))
	}
}

func TestEval(t *testing.T) {
	n, err := kernel.Eval[int]("2 ** 10")
	require.NoError(t, err)
	assert.Equal(t, 1024, n)

	s, err := kernel.Eval[string](`"{region}-{1 + 1}"`, kernel.WithResolver(func(name string) (any, bool) { return "eu", name == "region" }))
	require.NoError(t, err)
	assert.Equal(t, "eu-2", s)

	_, err = kernel.Eval[uint64]("cycle + 1")
	require.ErrorIs(t, err, kernel.ErrUnknownWire)
	_, err = kernel.Eval[uint8]("300")
	require.ErrorIs(t, err, kernel.ErrTypeMismatch)
	_, err = kernel.Eval[uint64]("unset", kernel.WithResolver(func(string) (any, bool) { return nil, true }))
	require.ErrorIs(t, err, kernel.ErrNone)
}
