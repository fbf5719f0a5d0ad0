package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/report"
)

func newReportMergeCommand() *cobra.Command {
	var outputs reportFiles
	cmd := &cobra.Command{
		Use:               "merge PART.json...",
		Short:             "Merge the reports of a workload's shards, and exit as one run would",
		Example:           "  pdrun report merge part-*.json --report all.json",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := spareParts(outputs); err != nil {
				return err
			}
			whole, err := mergeFiles(paths)
			if err != nil {
				return err
			}
			if err := rewriteReport(whole, paths, outputs); err != nil {
				return err
			}
			err = whole.WriteSummary(cmd.OutOrStdout())
			switch {
			case whole.Error != "":
				return errors.New(whole.Error)
			case whole.Interrupted:
				return interruption{}
			}
			return cmp.Or(judge(whole), err) // A reader that has left must not turn a miss into a pass.
		},
	}
	cmd.Flags().Var(&outputs, "report", "write the merged report to a .json or .html file (repeatable)")
	_ = cmd.MarkFlagFilename("report", "html", "json") // The flag was just added.
	return cmd
}

// spareParts refuses to write over any part, even one that is not being merged, since only another run could replace it.
func spareParts(outputs reportFiles) error {
	for _, path := range outputs {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if old, err := openReport(path); err == nil && old.Shard != nil {
			return usagef("--report %s would overwrite the part of shard %d/%d", path, old.Shard.Index, old.Shard.Count)
		}
	}
	return nil
}

func mergeFiles(paths []string) (_ *report.Report, err error) {
	parts := make(map[string]*report.Report, len(paths))
	for _, path := range paths {
		if parts[path] != nil {
			return nil, fmt.Errorf("%s is doubled: it is named twice", path)
		}
		if parts[path], err = openReport(path); err != nil {
			return nil, err
		}
	}
	return actors.MergeReports(parts)
}
