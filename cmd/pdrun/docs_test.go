package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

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
