package main

import (
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/pdrun/pdrun/kernel"
)

// compileFlags are the flags of every command that compiles a program.
type compileFlags struct {
	engine       choice
	keep, sets   []string
	stats, quiet bool
}

func (c *compileFlags) register(flags *pflag.FlagSet) {
	c.engine = choice{word: "auto", words: []string{"auto", "interpreter", "closures", "native"}, hidden: []string{"pure-native"}}
	flags.StringArrayVar(&c.sets, "set", nil, "assign an extern or an input, like a bare `NAME=VALUE` (repeatable)")
	flags.StringArrayVar(&c.keep, "output", nil, "compile only the output `NAME` and what it needs (repeatable)")
	flags.Var(&c.engine, "engine", "how to evaluate; the values are the same")
	flags.BoolVar(&c.stats, "stats", false, "describe the compiled program on stderr")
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

// options turns the flags and the bare NAME=VALUE arguments into compiler options.
func (c *compileFlags) options(assignments []string, stderr io.Writer) ([]kernel.Option, error) {
	events := slog.DiscardHandler
	if !c.quiet {
		events = slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelDebug})
	}
	opts := []kernel.Option{kernel.WithEvents(events)}

	switch c.engine.word {
	case "interpreter":
		opts = append(opts, kernel.WithEngine(kernel.Interpreter))
	case "closures":
		opts = append(opts, kernel.WithEngine(kernel.Closure))
	case "native", "pure-native":
		opts = append(opts, kernel.WithEngine(kernel.Native))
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

// compile compiles src, and prints its warnings and what --stats asks for.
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
	if c.stats {
		fmt.Fprintf(stderr, "wires: %d\ncolumns: %d\nengine: %s\n", len(program.Wires()), len(program.Columns()), program.Engine())
	}
	return program, nil
}
