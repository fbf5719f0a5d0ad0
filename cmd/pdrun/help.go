package main

import (
	_ "embed"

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
		{Use: "workloads", Aliases: []string{"workload"}, Short: "How to write a workload: HTTP, PostgreSQL and sweeps", Long: workloadsHelp},
		{Use: "language", Short: "How to write a Polydat program", Long: languageHelp},
	}
}
