package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/kernel/link/runfiles"
)

// reportFiles is the flag --report.
type reportFiles []string

func (r *reportFiles) String() string { return strings.Join(*r, ",") }

func (r *reportFiles) Type() string { return "FILE" }

func (r *reportFiles) Set(path string) error {
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".json" && ext != ".html" {
		return errors.New("want a name that ends in .json or .html")
	}
	*r = append(*r, path)
	return nil
}

// claim reserves the files, and finds one that cannot be written before a run is spent on it.
func (r *reportFiles) claim(files *runfiles.Set) error {
	var claimed []*runfiles.Output
	for _, path := range *r {
		file, err := files.Output("--report", path)
		if err != nil {
			return usageError{err}
		}
		if slices.Contains(claimed, file) && !file.IsStream() {
			return usagef("--report names the file %s twice", path)
		}
		if err := file.Probe(); err != nil {
			return fmt.Errorf("--report: %w", err)
		}
		claimed = append(claimed, file)
	}
	return nil
}

// saveFiles writes the reports, and ends the files of a workload's run. It tries every file, so that one failure does
// not cost the others.
func (r *runFlags) saveFiles(figures *report.Report, runErr error, stderr io.Writer) (errs error) {
	for _, path := range r.load.reports {
		if err := writeReport(&r.compiler.files, path, figures); err != nil {
			errs = errors.Join(errs, fmt.Errorf("--report: %w", err))
		}
	}
	return errors.Join(errs, r.compiler.closeFiles(runErr == nil && !figures.Interrupted, stderr))
}

func writeReport(files *runfiles.Set, path string, figures *report.Report) error {
	render := figures.WriteJSON
	if strings.EqualFold(filepath.Ext(path), ".html") {
		render = figures.WriteHTML
	}
	// A report that fails halfway must not count as written. It may be too large to hold, so it is tried first.
	if err := render(io.Discard); err != nil {
		return err
	}
	file, err := files.Output("--report", path)
	if err == nil {
		err = render(file)
		file.Finish() // The report of an earlier run must not pass for that of one that failed.
	}
	return err
}
