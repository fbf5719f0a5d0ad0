package main

import (
	_ "embed"
	"fmt"

	"github.com/spf13/cobra"
)

var (
	//go:embed help_workloads.txt
	workloadsHelp string
	//go:embed help_language.txt
	languageHelp string
)

// helpTopics are commands that run nothing, which cobra lists apart.
func helpTopics() []*cobra.Command {
	return []*cobra.Command{
		{Use: "workloads", Aliases: []string{"workload"}, Short: "How to write a workload: phases, ops, ramps and tables", Long: workloadsHelp},
		{Use: "language", Short: "How to write a Polydat program", Long: languageHelp},
	}
}

// addHelpCommand adds cobra's, which left alone would answer an unknown topic with status 0.
func addHelpCommand(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // It was just added.
	help.Args = func(_ *cobra.Command, args []string) error {
		if _, _, err := root.Find(args); err != nil {
			return fmt.Errorf("no help on %q; name a command, or language or workloads", args[0])
		}
		return nil
	}
}
