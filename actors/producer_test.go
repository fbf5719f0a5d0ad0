package actors_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
)

func TestProducerReadsTheWiresOfItsOwnPlace(t *testing.T) {
	const head = "input cycle: u64\nextern n: u64 = 3\np := for k in 0..{n}\n"
	for body, want := range map[string]string{
		"for n in 1,2 {\nfor p { x := n * 10 + k }\n}":                      "x 10 11 12 20 21 22",
		"for n in a,b {\nfor j in 1 {\nfor p { x := k }\n}\n}":              "x 0 1 2 0 1 2",
		"for n in 1 {\nq := for p where {k} != {n}\nfor q { x := k }\n}":    "x 0 2",
		"for j in 1 {\nn := 9\ntile x := '@for p {${k}}'\n}":                "x 012",
		"for j in 1 {\ntile x := '@for n in 1,2 {@for p {${k}}}'\n}":        "x 012012",
		"for j in 2 {\ntile x := '@for n in 0..{j} {@for p {${k + n}}}'\n}": "x 012123",
	} {
		got := written(t, child(t, start(t, nil).Root(), "s", head+body), actors.Rows{Columns: []string{"x"}})
		assert.Equal(t, want, strings.Join(strings.Fields(got), " "), body)
	}
}

// cancelling ends the run at its first rows.
type cancelling struct {
	strings.Builder
	cancel context.CancelFunc
}

func (w *cancelling) Write(p []byte) (int, error) {
	defer w.cancel()
	return w.Builder.Write(p)
}

func TestRowsDoNotWaitForALongSearch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	w := &cancelling{cancel: cancel}
	_, err := child(t, start(t, nil).Root(), "s", "for k in 0..1000T where {k} < 1 { x := k }").Write(ctx, w, actors.Rows{})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, "x\n0\n", w.String())
}
