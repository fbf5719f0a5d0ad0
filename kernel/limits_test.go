package kernel_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

var heavy = flag.Bool("heavy", false, "also test the limits that take gigabytes or many seconds to reach")

const cycleInput = "input cycle: u64\n"

// numbered repeats a line for i from 1 to n. In the format, [1] is i and [2] is i-1.
func numbered(n int, format string) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, format+"\n", i, i-1)
	}
	return b.String()
}

func nest(n int, before, core, after string) string {
	return strings.Repeat(before, n) + core + strings.Repeat(after, n)
}

// moduleChain binds v through n modules, each of which has the body given.
func moduleChain(n int, body string) string {
	return cycleInput + "m0(x: u64) -> (y: u64) := { y := x }\n" +
		numbered(n, "m%[1]d(x: u64) -> (y: u64) := { y := "+body+" }") + fmt.Sprintf("v := m%d(cycle)", n)
}

// doubling binds s to a string that is doubled n times.
func doubling(seed string, n int) string {
	return cycleInput + "s0 := " + seed + "\n" + numbered(n, "s%[1]d := s%[2]d + s%[2]d") + fmt.Sprintf("s := s%d\n", n)
}

// firstFailure compiles a program, starts it and pulls v.
func firstFailure(src string) error {
	p, err := kernel.Compile(src)
	if err != nil {
		return err
	}
	st, err := p.NewState()
	if err != nil {
		return err
	}
	_, err = st.Pull("v")
	return err
}

func TestLimitsRefuse(t *testing.T) {
	const (
		tooDeep  = "nested more than 1000 levels"
		tooLong  = "limit of 200000 expressions that wait"
		tooLarge = "256 MiB"
		tooMany  = "1024 MiB of constant values and tables"
	)
	for _, c := range []struct {
		name, src, want string
		heavy           bool
	}{
		{"source", strings.Repeat(" ", 16<<20+1), "limit of 16 MiB", false},
		{"parentheses", "v := " + nest(100_000, "(", "1", ")"), tooDeep, false},
		{"calls", "v := " + nest(100_000, "hash(", "1", ")"), tooDeep, false},
		{"lists", "v := " + nest(100_000, "[", "1", "]"), tooDeep, false},
		{"negations", "v := " + nest(100_000, "!", "1", ""), tooDeep, false},
		{"powers", "v := " + nest(100_000, "1 ** ", "1", ""), tooDeep, false},
		{"else if", "v := " + nest(100_000, "if x { 1 } else ", "{ 2 }", ""), tooDeep, false},
		{"interpolation", `v := "{` + nest(100_000, "(", "1", ")") + `}"`, tooDeep, false},
		{"module bodies", nest(100_000, "m(x: u64) -> (y: u64) := {", "", "}"), tooDeep, false},
		{"module calls", moduleChain(101, "m%[2]d(x)"), "limit of 100 nested module calls", false},
		{"module recursion", "m(x: u64) -> (y: u64) := { y := m(x) }\nv := m(1)", "calls itself", false},
		{"module text", strings.Replace(moduleChain(20, "m%[2]d(m%[2]d(x))"), "y := x", "y := x\n"+strings.Repeat("pragma strict ", 10_000), 1),
			"limit of 64 MiB of module text", false},
		{"one value", cycleInput + `v := char_buf(cycle, "a-z", cycle + 1T)`, tooLarge, false},
		{"one constant", `v := bytes_from_hash(1, 1T)`, tooLarge, false},
		{"one vector", cycleInput + `v := hash_vec(cycle, !cycle)`, tooLarge, false},
		{"padding", cycleInput + `v := printf("{:999999999999}", cycle)`, tooLarge, false},

		{"many tables", strings.Replace(moduleChain(16, "m%[2]d(m%[2]d(x))"), "y := x", "y := f64_to_u64(dist_normal(to_f64(x), 9.0, 1.0))", 1),
			tooMany, true},
		{"many images", cycleInput + numbered(60, "v%[1]d := byte_image_extract(cycle, 200M, 4, %[2]d)"), tooMany, true},
		{"many specs", doubling(`"aaaaaaaa"`, 20) + `spec := s + ":1"` + "\n" + numbered(2000, "v%[1]d := weighted_strings(cycle + %[2]d, spec)"), tooMany, true},
		{"doubling modules", moduleChain(60, "m%[2]d(m%[2]d(x))"), "limit of 1000000 expressions", true},
		{"sum chain", "v := x" + strings.Repeat("+x", 8_000_000), tooLong, true},
		{"product chain", "v := x" + strings.Repeat("*x", 8_000_000), tooLong, true},
		{"cast chain", "v := x" + strings.Repeat(" as u64", 2_000_000), tooLong, true},
		{"forward chain", cycleInput + numbered(300_000, "x%[2]d := hash(x%[1]d)") + "x300000 := cycle", tooLong, true},
		{"doubling constants", doubling(`"ab"`, 60) + "v := s", tooLarge, true},
		{"doubling strings", doubling(`"a{cycle}"`, 60) + "v := s", tooLarge, true},
		{"wide join", doubling(`"a{cycle}"`, 26) + "v := s" + strings.Repeat(" + s", 1000), tooLarge, true},
		{"many constants", doubling(`"ab"`, 26) + numbered(1000, `t%[1]d := s + "%[2]d"`), "MiB of constant values", true},
		{"many values", doubling(`"a{cycle}"`, 26) + "t0 := s\n" + numbered(1000, "t%[1]d := t%[2]d + 1") + "v := t1000", "values of one row", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.heavy && !*heavy {
				t.Skip("needs -heavy")
			}
			assert.ErrorContains(t, firstFailure(c.src), c.want)
		})
	}
}

func TestLongProgramsRun(t *testing.T) {
	for name, src := range map[string]string{
		"bindings": "x0 := cycle\n" + numbered(20_000, "x%[1]d := x%[2]d + 1") + "v := x20000",
		"forward":  "v := x0\n" + numbered(20_000, "x%[2]d := x%[1]d + 1") + "x20000 := cycle",
		"terms":    "v := cycle" + strings.Repeat(" + 1", 20_000),
		"nesting":  "v := " + nest(999, "(", "cycle + 20000", ")"),
	} {
		t.Run(name, func(t *testing.T) {
			_, st := started(t, cycleInput+src)
			st.SetInputs(5)
			require.Equal(t, "20005", shown(t, st, "v"))
		})
	}
}
