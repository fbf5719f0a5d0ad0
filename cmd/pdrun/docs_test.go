package main

import (
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A console block in the docs holds one command and all that it prints.
func TestDocsShowRealOutput(t *testing.T) {
	t.Chdir("../..")
	pages, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)```console\n\\$ (?:\\./)?pdrun ([^\n]*)\n(.*?)```")
	shown := 0
	for _, page := range append(pages, "README.md") {
		for _, match := range block.FindAllStringSubmatch(contents(t, page), -1) {
			assert.Equal(t, result{stdout: match[2]}, pdrun(t, "", strings.Fields(match[1])...), "%s: %s", page, match[1])
			shown++
		}
	}
	assert.Positive(t, shown)
	assert.Contains(t, contents(t, "README.md"), contents(t, "testdata/examples/first.polydat"))
}

func TestDocsListEveryFlag(t *testing.T) {
	page := contents(t, "../../docs/cli.md")
	for _, cmd := range newRootCommand().Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { assert.Contains(t, page, "`--"+flag.Name) })
	}
}

// An example's opening comment gives a command that runs it.
func TestExamplesRun(t *testing.T) {
	t.Chdir("../../testdata/examples")
	paths, err := filepath.Glob("*.polydat")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	command := regexp.MustCompile(`(?m)^// pdrun (.*)$`)
	for _, path := range paths {
		args := []string{"run", path}
		if match := command.FindStringSubmatch(contents(t, path)); match != nil {
			args = strings.Fields(match[1])
		}
		got := pdrun(t, "", args...)
		assert.NotEmpty(t, got.stdout, path)
		assert.Equal(t, got, pdrun(t, "", append(args, "--engine", "interpreter")...), path)
		assert.Empty(t, got.stderr, path)
	}
}

func TestReadmeWorkloadRuns(t *testing.T) {
	block := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(contents(t, "../../README.md"))
	require.NotNil(t, block)
	s := newShop(t, func(http.ResponseWriter, *http.Request) bool { return true })
	got := pdrun(t, "", "run", tempFile(t, "w.yaml", block[1]), "base_url="+s.URL, "browse.duration=20ms")
	assert.Contains(t, []int{statusOK, statusMissed}, got.status, "a busy machine may be slow: %s", got.stderr)
	assert.Len(t, s.take(), 10)
}
