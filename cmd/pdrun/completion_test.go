package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pressTab gives what a shell is offered at the end of line, and the directive that comes with it.
func pressTab(t *testing.T, line string) (words []string, directive cobra.ShellCompDirective) {
	t.Helper()
	got := pdrun(t, sample, strings.Split(cobra.ShellCompNoDescRequestCmd+" "+line, " ")...)
	require.Equal(t, statusOK, got.status, got.stderr)
	words = strings.Fields(got.stdout)
	_, err := fmt.Sscanf(words[len(words)-1], ":%d", &directive)
	require.NoError(t, err)
	return words[:len(words)-1], directive
}

func TestCompletion(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("lib", 0o700))
	for name, text := range map[string]string{
		"p.polydat":         sample,
		"-":                 sample,
		"broken.polydat":    "a := (",
		"calls.polydat":     "input cycle: u64\ndoubled := twice(cycle)\n",
		"lib/twice.polydat": "twice(x: u64) -> (y: u64) := {\n  y := x * 2\n}\n",
		"w.yaml":            "params: {password: 'env:PDRUN_TEST_UNSET'}\nphases:\n  load: {}\n  browse: {}\n  login: {}\n",
		"broken.yaml":       "phases: [",
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	const (
		files      = cobra.ShellCompDirectiveDefault
		extensions = cobra.ShellCompDirectiveFilterFileExt
		words      = cobra.ShellCompDirectiveNoFileComp
		list       = words | cobra.ShellCompDirectiveNoSpace
	)
	for _, c := range []struct {
		line, want string
		directive  cobra.ShellCompDirective
	}{
		{"ex", "explain", words},
		{"run ", "polydat yaml yml", extensions},
		{"check --strict ", "polydat yaml yml", extensions},
		{"explain ", "polydat yaml yml", extensions},
		{"viz ", "polydat yaml yml", extensions},
		{"run p.polydat ", "", words},
		{"eval ", "", words},
		{"worker ", "", words},
		{"explain p.polydat inputs t", "traversals tiles", words},
		{"explain w.yaml ", "", words},
		{"functions hash_ran", "hash_range hash_range_offset", words},
		{"functions hash ", "", words},
		{"run p.polydat --emit p", "parquet", words},
		{"run p.polydat --engine ", "auto interpreter closures native", words},
		{"run p.polydat --timing=", "text json", words},
		{"check --format ", "text json", words},
		{"viz --format ", "dot mermaid svg", words},
		{"run p.polydat --cycles ", "", words},
		{"run p.polydat --tile-delims < ", "", words},
		{"run p.polydat --out ", "", files},
		{"run w.yaml --report ", "json html", extensions},
		{"eval --lib ", "", cobra.ShellCompDirectiveFilterDirs},
		{"check p.polydat --output la", "label", words},
		{"run p.polydat --outputs ", "cycle step n label", list},
		{"run p.polydat --outputs n,cycle,", "n,cycle,step n,cycle,label", list},
		{"run calls.polydat --lib lib --outputs d", "doubled", list},
		{"run --outputs ", "", list},
		{"run - --outputs ", "", list},
		{"run lib --outputs ", "", list},
		{"run missing.polydat --outputs ", "", list},
		{"run broken.polydat --outputs ", "", list},
		{"run w.yaml --phase ", "browse load login", list},
		{"run workload=w.yaml --phase login,l", "login,load", list},
		{"run broken.yaml --phase ", "", list},
	} {
		got, directive := pressTab(t, c.line)
		assert.Equal(t, c.want, strings.Join(got, " "), c.line)
		assert.Equal(t, c.directive, directive, c.line)
	}
}

func TestCompletionScripts(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		assert.Contains(t, pdrun(t, "", "completion", shell).stdout, cobra.ShellCompRequestCmd, shell)
	}
	for _, line := range []string{"completion", "completion csh"} {
		got := pdrun(t, "", strings.Fields(line)...)
		assert.Equal(t, statusUsage, got.status, line)
		assert.Empty(t, got.stdout, line)
	}
}

func TestCompletionOffersOnlyWhatIsAccepted(t *testing.T) {
	for _, line := range []string{"explain - ", "run - --emit ", "run - --engine ", "check - --format "} {
		words, _ := pressTab(t, line)
		require.NotEmpty(t, words, line)
		for _, word := range words {
			if word == "sql" {
				word += " --table t"
			}
			got := pdrun(t, sample, strings.Fields(line+word)...)
			assert.NotEqual(t, statusUsage, got.status, got.stderr)
		}
	}
}

func TestCompletionOffersFilesOnlyForPaths(t *testing.T) {
	for _, cmd := range newRootCommand().Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			takes, _ := pflag.UnquoteUsage(flag)
			_, directive := pressTab(t, cmd.Name()+" --"+flag.Name+"=")
			assert.Equal(t, takes == "FILE" || takes == "PATH" || takes == "DIR",
				directive&cobra.ShellCompDirectiveNoFileComp == 0, "%s --%s %s", cmd.Name(), flag.Name, takes)
		})
	}
}
