package main

import (
	"strings"

	"github.com/spf13/cobra"
)

// isDatabase reports whether --out is a URL, or names the environment variable that holds one.
func isDatabase(out string) bool {
	return strings.Contains(out, "://") || strings.HasPrefix(out, "env:")
}

func (*runFlags) loadDatabase(*cobra.Command, tablesJob) error {
	return usagef("--out takes a folder, not the address of a server")
}
