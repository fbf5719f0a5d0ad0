package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"
)

func newExplainCommand() *cobra.Command {
	var compiler compileFlags
	cmd := &cobra.Command{
		Use:   "explain FILE [SECTION ...] [NAME=VALUE ...]",
		Short: "Show what a program compiles to, and which parts run as columns",
		Long: `Show what a program compiles to, and which parts run as columns.

The sections are inputs, wires, constants, fusion, engines, outputs and nodes, and on request provenance.
The names of Polydat's other phases are accepted too.
A workload has no sections: it shows its scope tree, and the form that each wire takes.`,
		Example: "  pdrun explain users.polydat\n  pdrun explain users.polydat outputs nodes seed=7",
		Args:    needsFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			if path, assignments, ok := workloadArgs(args); ok {
				tree, err := compiler.loadTree(cmd, path, assignments)
				if err == nil {
					_, err = io.WriteString(cmd.OutOrStdout(), tree.String())
				}
				return err
			}
			var sections, assignments []string
			for _, arg := range args[1:] {
				if strings.Contains(arg, "=") {
					assignments = append(assignments, arg)
				} else {
					sections = append(sections, arg)
				}
			}
			program, _, err := compiler.load(cmd, args[0], assignments)
			if err != nil {
				return err
			}
			text, err := program.Explain(sections...)
			if err != nil {
				return usageError{err}
			}
			_, err = io.WriteString(cmd.OutOrStdout(), text)
			return err
		},
	}
	compiler.register(cmd.Flags())
	return cmd
}
