package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

func newFunctionsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "functions [NAME]",
		Short:   "List the functions and standard modules, or describe one",
		Example: "  pdrun functions\n  pdrun functions hash_range",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				_, err := io.WriteString(cmd.OutOrStdout(), listFunctions())
				return err
			}
			f, err := link.LookupFunction(args[0])
			if err == nil {
				_, err = io.WriteString(cmd.OutOrStdout(), describeFunction(f))
			}
			return err
		},
	}
}

func listFunctions() string {
	var text strings.Builder
	family := ""
	for _, f := range link.Functions() {
		if f.Family != family {
			family = f.Family
			fmt.Fprintf(&text, "\n%s\n", family)
		}
		fmt.Fprintf(&text, "  %s%s\n", f.Name, f.Signature)
	}
	return strings.TrimPrefix(text.String(), "\n")
}

func describeFunction(f link.Function) string {
	text := fmt.Sprintf("%s%s\n  %s\n  Family: %s.", f.Name, f.Signature, f.Doc, f.Family)
	if f.Traits&kernel.Volatile != 0 {
		text += " Volatile."
	}
	if f.Traits&kernel.SideEffect != 0 {
		text += " Has a side effect."
	}
	return text + "\n"
}
