package actors_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
)

func TestAMissingCaptureIsNotSentButANullIs(t *testing.T) {
	const source = `
phases:
  p:
    bindings: |
      extern first: u64 = 7
      tile note : text := "<${x}>"
      tile guarded : text := "<@if x { ${x} }>"
    ops:
      get: {stmt: get, capture: {x: %[1]s, first: %[1]s}, result: "next := x + 1"}
      put: {stmt: "{{json_with('v', %[2]s)}}"}`
	for _, c := range []struct{ hole, null, missing string }{
		{"x", "null", ""}, {"next", "null", ""}, {"note", `"<>"`, ""},
		{"default_or(x, null)", "null", "null"}, {"default_or(next, 5)", "5", "5"}, {"guarded", `"<>"`, `"<>"`},
		{"if(cycle > 5, x, 2)", "2", "2"}, {"first", "null", "7"},
	} {
		for path, want := range map[string]string{"/0/a": c.null, "/b": c.missing, "/1/a": c.missing, "{header: a}": c.missing} {
			d := replying(`[{"a": null}]`)
			_, err := runLoad(t, d, fmt.Sprintf(source, path, c.hole), actors.Load{})
			if want == "" {
				require.ErrorContains(t, err, "no earlier op of the stanza captured", "%s %s", c.hole, path)
				assert.Equal(t, []string{"get"}, d.sent)
			} else {
				require.NoError(t, err, "%s %s", c.hole, path)
				assert.JSONEq(t, `{"v":`+want+"}", d.sent[1], "%s %s", c.hole, path)
			}
		}
	}
}
