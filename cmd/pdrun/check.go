package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pdrun/pdrun/kernel"
)

// checkFlags are the flags of `pdrun check`.
type checkFlags struct {
	compiler        compileFlags
	format          choice
	manifest, stats bool
}

// verdict is the report of `pdrun check`. The JSON names are Polydat's, except for errors and scopes.
type verdict struct {
	OK       bool            `json:"ok"`
	Errors   []string        `json:"errors,omitempty"`
	Compile  time.Duration   `json:"compile_ns,omitzero"`
	Stats    stats           `json:"stats,omitzero"`
	Manifest []manifestEntry `json:"manifest,omitzero"`
	Scopes   scopeTree       `json:"scopes,omitzero"`
}

type manifestEntry struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Const    bool   `json:"const"`
	Shared   bool   `json:"shared"`
	Volatile bool   `json:"volatile"`
}

func newCheckCommand() *cobra.Command {
	c := &checkFlags{compiler: compileFlags{advises: true}, format: choice{word: "text", words: []string{"text", "json"}}}
	cmd := &cobra.Command{
		Use:     "check FILE [NAME=VALUE ...]",
		Short:   "Report the errors of a program or a workload, without running a cycle",
		Example: "  pdrun check users.polydat --strict --manifest",
		Args:    needsFile,
		RunE:    c.check,
	}
	cmd.Flags().BoolVar(&c.manifest, "manifest", false, "list the wires and their types")
	cmd.Flags().BoolVar(&c.stats, "stats", false, "describe the compiled program")
	cmd.Flags().Var(&c.format, "format", "the form of the report")
	c.compiler.register(cmd.Flags())
	return cmd
}

func (c *checkFlags) examine(cmd *cobra.Command, args []string) (v verdict, err error) {
	if path, assignments, ok := workloadArgs(args); ok {
		v.Scopes, err = c.compiler.loadTree(cmd, path, assignments)
		return v, err
	}
	program, took, err := c.compiler.load(cmd, args[0], args[1:])
	if err == nil {
		_, err = program.NewState() // A const may fail only now.
	}
	if err != nil {
		return v, err
	}
	v.Compile, v.Stats = took, statsOf(program)
	if c.manifest {
		v.Manifest = manifestOf(program)
	}
	return v, nil
}

func (c *checkFlags) check(cmd *cobra.Command, args []string) error {
	v, err := c.examine(cmd, args)
	v.OK, v.Errors = err == nil, messages(err)
	var writeErr error
	if c.format.word == "json" {
		writeErr = json.NewEncoder(cmd.OutOrStdout()).Encode(v)
	} else if v.OK {
		_, writeErr = io.WriteString(cmd.OutOrStdout(), c.text(v))
	}
	if err != nil { // It outranks a closed pipe, which counts as success.
		return err
	}
	return writeErr
}

func (c *checkFlags) text(v verdict) string {
	if v.Scopes != nil {
		return fmt.Sprintf("ok: %d scopes\n%s", len(v.Scopes), v.Scopes)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "ok: %d nodes, %d wires, %d inputs, %d outputs, compiled in %v\n",
		v.Stats.Nodes, v.Stats.Wires, v.Stats.Inputs, v.Stats.Outputs, v.Compile.Round(time.Microsecond))
	if c.stats {
		fmt.Fprint(&text, v.Stats)
	}
	for _, e := range v.Manifest {
		fmt.Fprintf(&text, "%-24s %s%s\n", e.Name, e.Type, e.mark())
	}
	return text.String()
}

func (e manifestEntry) mark() string {
	switch {
	case e.Const:
		return "  [const]"
	case e.Shared:
		return "  [shared]"
	case e.Volatile:
		return "  [volatile]"
	default:
		return ""
	}
}

func manifestOf(p *kernel.Program) []manifestEntry {
	entries := []manifestEntry{}
	for _, w := range p.Wires() {
		// Polydat's manifest writes vec_f32 as VecF32.
		var typeName string
		for word := range strings.SplitSeq(w.Type.String(), "_") {
			typeName += strings.ToUpper(word[:1]) + word[1:]
		}
		entries = append(entries, manifestEntry{w.Name, typeName, w.Kind == kernel.Const, w.Kind == kernel.Shared, w.Volatile})
	}
	return entries
}

// messages gives the text of each error that err joins.
func messages(err error) (texts []string) {
	var joined interface{ Unwrap() []error }
	switch {
	case err == nil:
		return nil
	case !errors.As(err, &joined) || errors.Join(joined.Unwrap()...).Error() != err.Error():
		return []string{err.Error()}
	}
	for _, part := range joined.Unwrap() {
		texts = append(texts, part.Error())
	}
	return texts
}
