package scopetree_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/kernel/link/stanza"
	"github.com/pdrun/pdrun/scopetree"
)

// stanzaChain nests a scope for each source, under WithStanza, and gives the innermost.
func stanzaChain(t *testing.T, captures []string, sources ...string) *scopetree.Scope {
	t.Helper()
	root, err := scopetree.NewRoot(map[string]any{"users": 10}, link.WithStanza(stanza.Program{Captures: captures}))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, root.End()) })
	s := root
	for _, src := range sources {
		s, err = s.Child("s", src)
		require.NoError(t, err)
	}
	return s
}

func stanzaPull(t *testing.T, st *kernel.PolydatState, name string) string {
	t.Helper()
	v, err := st.Pull(name)
	require.NoError(t, err)
	return v.String()
}

func setHandle(t *testing.T, state link.HandleState, h *link.Handle, x any) {
	t.Helper()
	v, err := kernel.ValueOf(x)
	require.NoError(t, err)
	require.NoError(t, state.Set(h, v))
}

func TestStanzaWiresFollowTheOpsCycleAndKeepTheirNames(t *testing.T) {
	outer := stanzaChain(t, nil, "shared bias := 100\nid := mod(cycle, users) + bias")
	phase, err := outer.Child("phase", "const users := 3\nconst bias := 0\ntwice := id * 2")
	require.NoError(t, err)
	op, err := phase.Child("op", "out := '{id} {twice} {users}'")
	require.NoError(t, err)
	st, err := op.NewState()
	require.NoError(t, err)
	st.SetCycle(17)
	assert.Equal(t, "107 214 3", stanzaPull(t, st, "out"))
	require.NoError(t, outer.SetWire("bias", 200))
	assert.Equal(t, "207 414 3", stanzaPull(t, st, "out"))
}

func TestStanzaCapturesArePrivateAndReachOuterBindings(t *testing.T) {
	op := stanzaChain(t, []string{"name", "id"},
		"extern name: str = 'nobody'\ngreeting := 'hi {name}'\nnext := id + 1",
		"out := '{greeting} {next} {id == 18446744073709551614}'")
	st, err := op.NewState()
	require.NoError(t, err)
	other, err := op.NewState()
	require.NoError(t, err)
	handles := link.HandlesOf(op.Program())
	capture := func(st *kernel.PolydatState, name string, x any) {
		i := slices.IndexFunc(handles.Captures, func(h *link.Handle) bool { return h.Name == name })
		setHandle(t, handles.In(st), handles.Captures[i], x)
	}
	capture(st, "id", uint64(18446744073709551614))
	assert.Equal(t, "hi nobody 18446744073709551615 1", stanzaPull(t, st, "out"))
	capture(st, "name", "ada")
	capture(other, "id", 1)
	assert.Equal(t, "hi ada 18446744073709551615 1", stanzaPull(t, st, "out"))
	assert.Equal(t, "hi nobody 2 0", stanzaPull(t, other, "out"))
	for id, want := range map[any]string{int64(-9007199254740995): "hi nobody -9007199254740994 0", 1.5: "hi nobody 2.5 0"} {
		capture(other, "id", id)
		assert.Equal(t, want, stanzaPull(t, other, "out"))
	}
}

func TestStanzaReadsAVolatileWireOnceForEachCycle(t *testing.T) {
	st, err := stanzaChain(t, nil, "n := counter()", "a := n\nb := n + 0").NewState()
	require.NoError(t, err)
	for _, want := range []string{"0", "1"} {
		st.SetCycle(5)
		assert.Equal(t, []string{want, want}, []string{stanzaPull(t, st, "a"), stanzaPull(t, st, "b")})
	}
}

func TestAnOpCommitsItsPhasesWritesAndItsResults(t *testing.T) {
	const document = "result: |\n  total := total + count\n  seen := count * 2\nverify: seen == 8 && oops"
	phase := stanzaChain(t, nil, "shared reads := 0\nshared total := 0", "reads := reads + cycle")
	parts := []stanza.Part{
		{Kind: stanza.Reply, Name: "count", Text: "u64"},
		{Kind: stanza.Results, Text: "total := total + count\nseen := count * 2\n", Offset: 10},
		{Kind: stanza.Verdict, Name: "verdict", Text: "seen == 8 && oops", Offset: 63},
	}
	program := stanza.Program{Document: stanza.Document{Name: "w.yaml", Text: document}, Parts: parts, InheritsWrites: true}
	_, err := phase.Child("op", "", link.WithStanza(program))
	require.ErrorContains(t, err, "w.yaml:4:22: unknown wire: 'oops'")

	parts[2].Text = "seen == 8"
	op, err := phase.Child("op", "", link.WithStanza(program))
	require.NoError(t, err)
	st, err := op.NewState()
	require.NoError(t, err)
	st.SetCycle(7)
	handles := link.HandlesOf(op.Program())
	state := handles.In(st)
	setHandle(t, state, handles.Reply("count"), 4)
	holds, err := state.Holds(handles.Verdict)
	require.NoError(t, err)
	seen, err := state.Pull(handles.Results[0])
	require.NoError(t, err)
	assert.Equal(t, []any{true, "8"}, []any{holds, seen.String()})
	require.NoError(t, st.Commit())
	assert.Equal(t, []string{"7", "4"}, []string{stanzaPull(t, st, "reads"), stanzaPull(t, st, "total")})
}
