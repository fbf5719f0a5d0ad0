package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
)

const (
	statusOK          = 0
	statusFailure     = 1
	statusUsage       = 2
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
	root.SetArgs(joinTiming(args))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	// Cobra calls this once it has accepted the command line, so any earlier error is one of usage.
	accepted := false
	root.PersistentPreRun = func(*cobra.Command, []string) { accepted = true }

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE): // the reader has all that it wants
		return statusOK
	case errors.As(err, new(interruption)):
		fmt.Fprintln(stderr, err)
		return statusInterrupted
	case !accepted, errors.As(err, new(usageError)):
		fmt.Fprintf(stderr, "error: %v\nSee '%s --help'.\n", err, cmd.CommandPath())
		return statusUsage
	default:
		fmt.Fprintln(stderr, "error:", err)
		return statusFailure
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "pdrun",
		Short:         "pdrun runs Polydat programs: data sets in which every row is a pure function of its cycle",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("pdrun {{.Version}}\n")
	root.Flags().BoolP("version", "V", false, "print the version")
	root.AddCommand(newRunCommand(), newCheckCommand(), newExplainCommand(), newVizCommand(), newFunctionsCommand(), newEvalCommand())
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
