package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pdrun/pdrun/kernel"
)

func newEvalCommand() *cobra.Command {
	var language languageFlags
	cmd := &cobra.Command{
		Use:     "eval EXPR",
		Short:   "Print the value of a constant expression",
		Example: "  pdrun eval 'hash(42) % 100'\n  pdrun eval -- '-1.5 * 2.0'",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("want one EXPR, in quotes if it has spaces")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			opts := append(language.options(), kernel.WithFile("<expr>"), kernel.WithEvents(logEvents(cmd.ErrOrStderr())))
			v, err := kernel.Eval[kernel.Value](args[0], opts...)
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), v)
			}
			return err
		},
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w\nhint: put -- before an expression that starts with a minus sign", err)
	})
	language.register(cmd.Flags())
	return cmd
}
