package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/kernel/link/runfiles"
)

// compileFlags are the flags of every command that compiles a program.
type compileFlags struct {
	// advises is no flag: check sets it.
	advises bool

	language   languageFlags
	engine     choice
	keep, sets []string
	quiet      bool
	partition  optionalCount
	// files are those that the command reads and writes.
	files runfiles.Set
}

// languageFlags are the flags that bear on an expression as well as on a program.
type languageFlags struct {
	libs   []string
	strict bool
	delims []string
	sigil  string
}

func (l *languageFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&l.libs, "lib", nil, "look for modules in `DIR`, after the program's own directory (repeatable)")
	flags.BoolVar(&l.strict, "strict", false, "refuse implicit inputs, conversions and unnamed module arguments")
	flags.StringArrayVar(&l.delims, "tile-delims", nil, "the delimiters of a hole, as `OPEN CLOSE`, for tiles that set none (default ${ })")
	flags.StringVar(&l.sigil, "tile-sigil", "@", "what starts a directive, for tiles that set none")
}

func (l *languageFlags) options() (opts []kernel.Option) {
	for _, dir := range l.libs {
		opts = append(opts, kernel.WithLib(dir))
	}
	delims := []string{"${", "}"}
	copy(delims, l.delims)
	opts = append(opts, kernel.WithTileSyntax(delims[0], delims[1], l.sigil))
	if l.strict {
		opts = append(opts, kernel.WithStrict())
	}
	return opts
}

func logEvents(stderr io.Writer) slog.Handler {
	return slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelDebug})
}

// needsFile checks the arguments of a command that takes a program.
func needsFile(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("missing FILE: name a program or a workload, or - for stdin")
	}
	return nil
}

func (c *compileFlags) register(flags *pflag.FlagSet) {
	c.engine = choice{word: "auto", words: []string{"auto", "interpreter", "closures", "native"}, hidden: []string{"pure-native"}}
	flags.StringArrayVar(&c.sets, "set", nil, "assign an extern or an input, like a bare `NAME=VALUE` (repeatable)")
	flags.StringArrayVar(&c.keep, "output", nil, "compile only the output `NAME` and what it needs (repeatable)")
	flags.Var(&c.engine, "engine", "how to evaluate; the values are the same")
	c.partition.limit = math.MaxUint64 - 1
	flags.Var(&c.partition, "partition", "narrow a top-level cursor to this partition, from 0")
	c.language.register(flags)
	flags.BoolVarP(&c.quiet, "quiet", "q", false, "no warnings, log events or progress")

	ignore(flags, "provenance", &choice{words: []string{"auto", "raw", "push", "pull", "push-pull"}})
	ignore(flags, "cones", &choice{words: []string{"auto", "off", "force"}})
	ignoreSwitch(flags, "events")
}

// ignore accepts a flag of Polydat's that changes nothing here, so that its command lines keep working.
func ignore(flags *pflag.FlagSet, name string, value pflag.Value) {
	flags.VarPF(value, name, "", "no effect").Hidden = true
}

func ignoreSwitch(flags *pflag.FlagSet, name string) {
	flags.Bool(name, false, "no effect")
	flags.Lookup(name).Hidden = true
}

// notes is where the messages go that --quiet leaves out.
func (c *compileFlags) notes(stderr io.Writer) io.Writer {
	if c.quiet {
		return io.Discard
	}
	return stderr
}

// scopeOptions are the compiler options that suit every scope of a workload as well as a program.
func (c *compileFlags) scopeOptions(stderr io.Writer) []kernel.Option {
	events := slog.DiscardHandler
	if !c.quiet {
		events = logEvents(stderr)
	}
	opts := append(c.language.options(), kernel.WithEvents(events), link.WithFiles(&c.files))
	if c.advises {
		opts = append(opts, link.WithAdvice())
	}

	switch c.engine.word {
	case "interpreter":
		opts = append(opts, kernel.WithEngine(kernel.Interpreter))
	case "closures":
		opts = append(opts, kernel.WithEngine(kernel.Closure))
	case "native", "pure-native":
		opts = append(opts, kernel.WithEngine(kernel.Native))
	}
	return opts
}

// options turns the flags and the bare NAME=VALUE arguments into a program's compiler options.
func (c *compileFlags) options(assignments []string, stderr io.Writer) ([]kernel.Option, error) {
	opts := c.scopeOptions(stderr)
	if c.partition.set {
		opts = append(opts, kernel.WithPartition(c.partition.n))
	}
	if len(c.keep) > 0 {
		opts = append(opts, kernel.WithOutputs(c.keep...))
	}
	for _, assignment := range slices.Concat(assignments, c.sets) {
		name, text, ok := strings.Cut(assignment, "=")
		if name = strings.TrimSpace(name); !ok || name == "" {
			return nil, fmt.Errorf("%q is not an assignment: want NAME=VALUE", assignment)
		}
		opts = append(opts, kernel.WithAssignment(name, strings.TrimSpace(text)))
	}
	return opts, nil
}

// compile compiles src, and prints its warnings.
func (c *compileFlags) compile(src source, opts []kernel.Option, stderr io.Writer) (*kernel.Program, error) {
	program, err := kernel.Compile(src.text, append(slices.Clip(opts), kernel.WithFile(src.name))...)
	if err != nil {
		return nil, err
	}
	if !c.quiet {
		for _, warning := range program.Warnings() {
			fmt.Fprintln(stderr, "warning:", warning)
		}
	}
	return program, nil
}

// load reads and compiles the program at path, and says how long compiling took.
func (c *compileFlags) load(cmd *cobra.Command, path string, assignments []string) (*kernel.Program, time.Duration, error) {
	opts, err := c.options(assignments, cmd.ErrOrStderr())
	if err != nil {
		return nil, 0, err
	}
	src, err := readSource(cmd.Context(), path, cmd.InOrStdin())
	if err != nil {
		return nil, 0, err
	}
	began := time.Now()
	program, err := c.compile(src, opts, cmd.ErrOrStderr())
	return program, time.Since(began), err
}
