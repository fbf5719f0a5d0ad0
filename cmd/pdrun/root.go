package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
)

const (
	statusOK          = 0
	statusFailure     = 1
	statusUsage       = 2
	statusMissed      = 3
	statusInterrupted = 130
)

// version is set only by the linker: -ldflags "-X main.version=1.2.3".
var version string

// usageError is a mistake in the command line that cobra cannot see, such as two flags that conflict.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// execute runs one command line and returns the exit status. Cancelling ctx is an interrupt.
func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(joinValues(args))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletionCommand(root)
	addHelpCommand(root)
	// Cobra calls this once it has accepted the command line, so any earlier error is one of usage.
	accepted := false
	root.PersistentPreRun = func(*cobra.Command, []string) { accepted = true }

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil, closedPipe(err): // the reader has all that it wants
		return statusOK
	case errors.As(err, new(interruption)):
		fmt.Fprintln(stderr, err)
		return statusInterrupted
	case errors.Is(err, errMissed):
		fmt.Fprintln(stderr, err)
		return statusMissed
	case !accepted, errors.As(err, new(usageError)):
		fmt.Fprintf(stderr, "error: %v\nSee '%s --help'.\n", err, cmd.CommandPath())
		return statusUsage
	default:
		fmt.Fprintln(stderr, "error:", err)
		return statusFailure
	}
}

// joinValues rewrites the two forms of Polydat's that pflag cannot read: "--timing json", whose value is optional, and
// "--tile-delims OPEN CLOSE", which has two.
func joinValues(args []string) []string {
	joined := append([]string{}, args...) // never nil, which cobra would replace by os.Args
	for i := 0; i+1 < len(joined) && joined[i] != "--"; i++ {
		switch flag, next := joined[i], joined[i+1]; {
		case flag == "--timing" && (next == "text" || next == "json"):
			joined = slices.Replace(joined, i, i+2, flag+"="+next)
		case flag == "--tile-delims" && i+2 < len(joined):
			joined = slices.Replace(joined, i, i+3, flag+"="+next, flag+"="+joined[i+2])
		}
	}
	return joined
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "pdrun",
		Short:         "pdrun makes test data and sends load, from Polydat programs in which every row is a pure function of its cycle",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("pdrun {{.Version}}\n")
	root.Flags().BoolP("version", "V", false, "print the version")
	run := newRunCommand()
	run.PreRunE = checkPoolFlags
	root.AddCommand(run, newWorkerCommand(), newReportCommand(), newImportCommand(),
		newCheckCommand(), newExplainCommand(), newVizCommand(), newFunctionsCommand(), newEvalCommand())
	root.AddCommand(helpTopics()...)
	addCompletions(root)
	return root
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
