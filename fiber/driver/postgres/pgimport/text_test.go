package pgimport

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

// A style is chosen by the lengths that it declares, so a longer text would fail a load.
func TestStylesKeepToTheirLengths(t *testing.T) {
	for _, s := range append([]style{wordStyle}, styles...) {
		program, err := kernel.Compile("input cycle: u64\ntext := " + strings.ReplaceAll(s.drawn, "{r}", draw("r")))
		require.NoError(t, err)
		state, err := program.NewState()
		require.NoError(t, err)
		shortest, longest := 1000, 0
		for cycle := range uint64(20_000) {
			state.SetInputs(cycle)
			value, _ := state.Pull("text")
			n := utf8.RuneCountInString(value.String())
			shortest, longest = min(shortest, n), max(longest, n)
		}
		assert.GreaterOrEqual(t, int64(shortest), s.shortest, s.drawn)
		assert.LessOrEqual(t, int64(longest), s.longest, s.drawn)
	}
}

func TestQuotedTextStaysText(t *testing.T) {
	for _, text := range []string{"", "{cycle}", "{{a}}", "}{", `"\n`, "a\r\n\u2028b", "# // /*", "é{"} {
		rows, err := sample("text := "+quote(text), 1, "text")
		require.NoError(t, err, text)
		assert.Equal(t, text, *rows[0][0])
	}
}
