package actors_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

func TestMisuseIsAnError(t *testing.T) {
	r, err := actors.Start(map[string]any{"k": 7})
	require.NoError(t, err)
	defer r.Close()
	_, err = r.RunWorkload(t.Context(), actors.Load{})
	assert.ErrorContains(t, err, "no workload")
	_, err = r.Root().Child("a", "x := k", nil)
	assert.ErrorContains(t, err, "an option is nil")
	_, err = r.Root().Child("a", "x := k", link.WithOuter(nil))
	assert.ErrorContains(t, err, "has an outer scope already")

	s, err := r.Root().Child("a", "shared n := 1\nx := k")
	require.NoError(t, err)
	st, err := s.NewState()
	require.NoError(t, err)
	assert.ErrorContains(t, st.Update("n", nil), "the function is nil")
	var out strings.Builder
	_, err = s.Write(t.Context(), &out, actors.Rows{Cycles: 1, Format: emit.Gzip(nil)})
	require.NoError(t, err)
	assert.Equal(t, "n,x\n1,7\n", gunzip(t, out.String()))
}

func TestWithOuterKeepsTheProgramsOwnOptions(t *testing.T) {
	consts := func(k int) kernel.Option { return link.WithConsts(map[string]any{"k": k}) }
	k, err := kernel.Eval[int]("k", consts(7), link.WithOuter(nil, consts(8)))
	require.NoError(t, err)
	assert.Equal(t, 7, k)
}
