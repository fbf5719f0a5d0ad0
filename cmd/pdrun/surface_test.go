package main

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var updateCLI = flag.Bool("update-cli", false, "rewrite testdata/api/cli.txt")

// Scripts depend on every line of the golden file, so one that changes or goes needs its upgrade step in CHANGELOG.md.
func TestCLISurface(t *testing.T) {
	const golden = "../../testdata/api/cli.txt"
	root := newRootCommand()
	root.InitDefaultHelpCmd()
	addCompletionCommand(root)
	got := surfaceOf(root)
	if *updateCLI {
		require.NoError(t, os.WriteFile(golden, []byte(got), 0o600))
	}
	assert.Equal(t, contents(t, golden), got, "if the change is meant, run make api-update")
}

// surfaceOf lists a command, its flags and the commands beneath it. Each line stands alone, for the sake of diffs.
func surfaceOf(cmd *cobra.Command) string {
	var text strings.Builder
	fmt.Fprint(&text, cmd.CommandPath(), strings.TrimPrefix(cmd.Use, cmd.Name()))
	for _, alias := range cmd.Aliases {
		fmt.Fprint(&text, ", alias ", alias)
	}
	if cmd.Hidden {
		text.WriteString(", hidden")
	}
	text.WriteString("\n")
	cmd.InitDefaultHelpFlag()
	cmd.Flags().SortFlags = true
	cmd.Flags().VisitAll(func(f *pflag.Flag) { fmt.Fprintln(&text, cmd.CommandPath(), surfaceOfFlag(f)) })
	for _, sub := range cmd.Commands() {
		text.WriteString("\n" + surfaceOf(sub))
	}
	return text.String()
}

func surfaceOfFlag(f *pflag.Flag) string {
	facts := []string{"--" + f.Name + " " + f.Value.Type()}
	if f.Shorthand != "" {
		facts = append(facts, "short -"+f.Shorthand)
	}
	if f.Name == "fibers" && f.DefValue == strconv.Itoa(runtime.GOMAXPROCS(0)) {
		facts = append(facts, "default one per CPU")
	} else {
		facts = append(facts, fmt.Sprintf("default %q", f.DefValue))
	}
	if f.NoOptDefVal != "" {
		facts = append(facts, fmt.Sprintf("alone %q", f.NoOptDefVal))
	}
	if c, ok := f.Value.(*choice); ok && len(c.hidden) > 0 {
		facts = append(facts, "also takes "+strings.Join(c.hidden, "|"))
	}
	if f.Hidden {
		facts = append(facts, "hidden")
	}
	return strings.Join(facts, ", ")
}
