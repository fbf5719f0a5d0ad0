package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/kernel/link/runfiles"
)

func newReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Show, compare or merge the JSON reports of workloads",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return usagef("say what to do: show, compare or merge") },
	}
	cmd.AddCommand(newReportShowCommand(), newReportCompareCommand(), newReportMergeCommand())
	return cmd
}

func newReportShowCommand() *cobra.Command {
	var outputs reportFiles
	cmd := &cobra.Command{
		Use:               "show FILE.json",
		Short:             "Print a report's verdict and summary, or write it as a page",
		Example:           "  pdrun report show run.json --report run.html",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			figures, err := openReport(args[0])
			if err != nil {
				return err
			}
			if err := rewriteReport(figures, args, outputs); err != nil {
				return err
			}
			return cmp.Or(figures.WriteOverview(cmd.OutOrStdout()), figures.WriteSummary(cmd.OutOrStdout()))
		},
	}
	cmd.Flags().Var(&outputs, "report", "write the report to a .html or .json file (repeatable)")
	_ = cmd.MarkFlagFilename("report", "html", "json") // The flag was just added.
	return cmd
}

// rewriteReport writes a report to each output, none of which may be a file that it came from.
func rewriteReport(figures *report.Report, from []string, outputs reportFiles) error {
	var files runfiles.Set
	var err error
	for _, path := range from {
		err = cmp.Or(err, files.Reads(path))
	}
	err = cmp.Or(err, outputs.claim(&files))
	for _, path := range outputs {
		if err == nil {
			err = writeReport(&files, path, figures)
		}
	}
	_, closeErr := files.Close(err == nil) // Its notes are of a run that did not complete, which the error tells of.
	return errors.Join(err, closeErr)
}

func newReportCompareCommand() *cobra.Command {
	allowed := tolerance(10)
	cmd := &cobra.Command{
		Use:               "compare OLD.json NEW.json",
		Short:             "Set two reports side by side, and exit 3 if the new one is worse",
		Example:           "  pdrun report compare main.json branch.json --tolerance 25%",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			older, oldErr := openReport(args[0])
			newer, newErr := openReport(args[1])
			if err := cmp.Or(oldErr, newErr); err != nil {
				return err
			}
			comparison := report.Compare(older, newer, float64(allowed)/100)
			err := comparison.WriteSummary(cmd.OutOrStdout())
			if len(comparison.Regressions) > 0 { // A reader that has left must not turn this into a pass.
				return regressionError{allowed}
			}
			return err
		},
	}
	cmd.Flags().Var(&allowed, "tolerance", "how much worse p50, p99, the rate or the share of errors may be")
	return cmd
}

func openReport(path string) (*report.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	figures, err := report.ReadJSON(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return figures, nil
}

// regressionError has the exit status of a missed threshold.
type regressionError struct{ allowed tolerance }

func (e regressionError) Error() string {
	return "the new run does not pass, with a tolerance of " + e.allowed.String()
}

func (regressionError) Is(target error) bool { return target == errMissed }

// tolerance is the flag --tolerance, in percent.
type tolerance float64

func (t *tolerance) String() string { return strconv.FormatFloat(float64(*t), 'f', -1, 64) + "%" }

func (t *tolerance) Type() string { return "PERCENT" }

// Set refuses a bare number other than 0, since 0.5 could be a half or half a percent.
func (t *tolerance) Set(text string) error {
	digits, hasSign := strings.CutSuffix(text, "%")
	switch n, err := strconv.ParseFloat(strings.TrimSpace(digits), 64); {
	case err != nil || n < 0 || math.IsNaN(n) || math.IsInf(n, 0):
		return errors.New("want a percentage of 0 or more, such as 10%")
	case !hasSign && n != 0:
		return fmt.Errorf("a bare number is ambiguous: write %.6g%% or %.6g%%", n, 100*n)
	default:
		*t = tolerance(n)
		return nil
	}
}
