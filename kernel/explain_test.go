package kernel_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

const explained = `input cycle: u64
extern seed: u64 = 3
shared n := 0
const k := 2 * 3
const top := seed * 2
id := hash(cycle + seed)
below := hash_range(id, top)
next := seed + 1
seen := hash(id) + n
tick := counter()
logged := log_info(id * 3)
kind := type_of(id)
`

// explanation gives sections of the program above, with their columns unaligned.
func explanation(t *testing.T, engine kernel.Engine, sections ...string) string {
	t.Helper()
	p, err := kernel.Compile(explained, kernel.WithEngine(engine))
	require.NoError(t, err)
	text, err := p.Explain(sections...)
	require.NoError(t, err)
	return regexp.MustCompile(" +").ReplaceAllString(text, " ")
}

func TestExplainSections(t *testing.T) {
	for section, lines := range map[string][]string{
		"inputs": {"cycle u64 coordinate", "seed u64 extern, default 3", "n u64 shared, starts at 0"},
		"lifecycle": {
			"k u64 const fixed at compile time", "top u64 const fixed when the scope starts",
			"id u64 computed changes with the cycle", "next u64 computed changes when an input is written",
			"tick u64 computed changes with each read",
		},
		"constants":  {"k u64 6, folded from u64_mul", "captured at start"},
		"fusion":     {"in 'id' hash and u64_add became hash_add"},
		"provenance": {"seen cycle, n, seed", "tick no input"},
		"outputs": {
			"id u64 columns", "next u64 once per batch", "seen u64 columns",
			"tick u64 row by row: counter in 'tick' is volatile", "logged u64 row by row: log_info in 'logged' has a side effect",
		},
		"nodes": {
			"hash_add(cycle, seed) columns, tuned", "type_of(id) columns, generic loop", "u64_mul(seed, 2) at start",
			"u64_mul(id, 3) row by row: only wires that go row by row need it", "columns, by a loop chosen at start",
		},
	} {
		text := explanation(t, kernel.Closure, section)
		for _, line := range lines {
			assert.Contains(t, text, line+"\n", section)
		}
	}
}

func TestExplainFollowsTheEngine(t *testing.T) {
	text := explanation(t, kernel.Interpreter)
	assert.Contains(t, text, "fusion\n none\n")
	assert.Contains(t, text, "id u64 row by row: the interpreter has no columns\n")

	p, err := kernel.Compile(explained, kernel.WithEngine(kernel.Closure))
	require.NoError(t, err)
	assert.Equal(t, link.Stats{Nodes: 10, ColumnNodes: 5, RowNodes: 3}, link.StatsOf(p))
}

func TestExplainTakesPolydatsPhases(t *testing.T) {
	for phase := range strings.FieldsSeq(`lex parse inputs modules wires types lifecycle constants fusion engines
		provenance outputs traversals tiles`) {
		assert.NotEmpty(t, explanation(t, kernel.Closure, phase), phase)
	}
	assert.Equal(t, explanation(t, kernel.Closure, "wires"), explanation(t, kernel.Closure, "types", "lifecycle"))

	p, err := kernel.Compile(explained)
	require.NoError(t, err)
	_, err = p.Explain("fusoin")
	assert.ErrorContains(t, err, "did you mean 'fusion'?")
}

func TestDraw(t *testing.T) {
	p, err := kernel.Compile("input cycle: u64\nh := hash(cycle)\ns := \"<b>\\\"]&lt;*\"")
	require.NoError(t, err)
	for format, parts := range map[string][]string{
		"dot":     {`n1 [label="h: u64\nhash(cycle)"`, "n0 -> n1;", `\"<b>\\\"]&amp;lt;*\"`},
		"mermaid": {`n1["h#58; u64<br>hash(cycle)"]`, "n0 --> n1", `#34;#60;b#62;#92;#34;#93;#38;lt#59;#42;#34;")`},
	} {
		text, err := p.Draw(format)
		require.NoError(t, err)
		for _, part := range parts {
			assert.Contains(t, text, part)
		}
	}
	_, err = p.Draw("png")
	assert.ErrorContains(t, err, "want dot or mermaid")
}
