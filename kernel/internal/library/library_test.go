package library

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library/hashing"
)

func allDecls() []fn.Decl {
	decls := []fn.Decl{*hashing.HashAdd(), *hashing.HashXor()}
	for _, family := range Families() {
		decls = append(decls, family.Decls...)
	}
	return decls
}

func TestDeclarationsAreComplete(t *testing.T) {
	seen := map[string]bool{}
	for _, d := range allDecls() {
		assert.False(t, seen[d.Name], "%s is declared twice", d.Name)
		seen[d.Name] = true
		assert.Len(t, d.Signature().Params, strings.Count(d.Sig, ": "), d.Name)
		assert.True(t, strings.HasSuffix(d.Doc, "."), "%s needs a sentence of documentation", d.Name)
		assert.NotEqual(t, d.Build == nil, d.Body.Bind == nil, "%s needs either a Body or a Build", d.Name)
	}
	for name := range allSamples() {
		assert.True(t, seen[name], "%s has samples but no declaration", name)
	}
}

func TestLookup(t *testing.T) {
	require.True(t, slices.IsSorted(Names()))
	require.Contains(t, Names(), "hash")
	for _, name := range Names() {
		assert.Equal(t, name, Lookup(name).Name)
	}
	assert.Nil(t, Lookup("hash_add"))
}

func TestStandardModulesAreEmbedded(t *testing.T) {
	texts := map[string]string{}
	for _, f := range Standard() {
		texts[f.Name] = f.Text
	}
	assert.Contains(t, texts["standard/hex_id.polydat"], "hex_id(input: u64, bound: u64)")
}

// A new function without the mark would take calls away from the modules that users already have.
func TestOnlyPolydatsFunctionsComeBeforeModuleFiles(t *testing.T) {
	first := slices.DeleteFunc(Names(), func(name string) bool { return Lookup(name).Added })
	assert.Len(t, first, 358, "set Added in the declaration of a new function")
}
