package columns_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/check"
	"github.com/pdrun/pdrun/kernel/internal/closure"
	"github.com/pdrun/pdrun/kernel/internal/columns"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
)

// A batch hides a failed Fill by going row by row, so only here does it show that these stay in columns.
func TestNoneAndFailuresInAnArmStayInColumns(t *testing.T) {
	for expr, want := range map[string][]string{
		"if cycle > 0 { cycle - 1 } else { 9 }":                        {"9", "0", "1"},
		"if cycle % 2 { unset } else { 5 }":                            {"5", "", "5"},
		"if cycle > 5 { zero - 1 } else { cycle }":                     {"0", "1", "2"},
		"if cycle { 'n{hash(cycle - 1) * 0}' } else { 'x' }":           {"x", "n0", "n0"},
		"if cycle != 1 { if(cycle == 1, 'x', '7') as u64 } else { 0 }": {"7", "0", "7"},
		"to_json(if(cycle % 2, unset, cycle))":                         {"0", "null", "2"},
		"'n{cycle + unset}'":                                           {"", "", ""},
	} {
		stmts, errs := syntax.Parse(&diag.File{Text: "input cycle: u64 extern unset: u64 extern zero: u64 = 0 a := " + expr})
		require.Empty(t, errs)
		checked, _, errs := check.Program(stmts, check.Config{})
		require.Empty(t, errs)
		g := checked.Graph
		g.Seal()
		result, walker := g.Wires[len(g.Wires)-1].Ref, closure.Lower(g).NewWalker()
		runner := columns.New([]graph.Ref{result}, func(n *graph.Node) fn.Body { return n.Body })
		for range 2 {
			require.NoError(t, runner.Fill(&walker, 0, len(want)), expr)
			for i, text := range want {
				v := runner.Column(result).Value(i)
				assert.Equal(t, text, v.String(), expr)
				assert.Equal(t, text == "", v.IsNone(), expr)
			}
		}
	}
}
