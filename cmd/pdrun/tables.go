package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pdrun/pdrun/actors"
)

// tableFlags are the flags of a program that a workload takes too, for its tables.
func tableFlags() []string {
	return append(formatFlagNames(), "out", "tables", "shard", "fibers", "chunk", "timing")
}

func formatFlagNames() []string {
	return []string{"emit", "outputs", "spreadsheet", "delimiter", "no-header", "compression"}
}

// tablesJob is the tables that a command line asks for.
type tablesJob struct {
	ctx    context.Context
	file   *workloadFile
	opened *actors.Tables
	// tables are those of all that --tables picks.
	tables, all []*actors.Table
	// rows has no format yet.
	rows   actors.Rows
	stderr *console
}

// writesTables says whether the run is of the workload's tables or of its phases, and refuses the flags of the other.
func (r *runFlags) writesTables(cmd *cobra.Command, f *workloadFile) (bool, error) {
	onlyTables := slices.DeleteFunc(tableFlags(), func(name string) bool { return name == "shard" })
	switch root := f.plan.Root; {
	case len(root.Tables) == 0:
		return false, cmp.Or(refuseFlags(cmd, phasesSetIt, "fibers"),
			refuseFlags(cmd, "is for programs and tables, and this workload has no 'tables'", onlyTables...))
	case len(root.Children) == 0:
		return true, refuseFlags(cmd, "is for phases, and this workload has only tables", phaseFlags()...)
	case cmd.Flags().Changed("out") || cmd.Flags().Changed("tables"):
		return true, refuseFlags(cmd, "is for phases, and --out and --tables run none", phaseFlags()...)
	default:
		return false, refuseFlags(cmd, "is for the tables: add --out FOLDER to write them, in place of running the phases", onlyTables...)
	}
}

func phaseFlags() []string {
	return []string{"report", "phase", "only-cycle", "dry-run", "trace", "workers", "start-at", "phase-gap", "phase-limit"}
}

// runTables writes the tables of a workload, and runs no phase.
func (r *runFlags) runTables(cmd *cobra.Command, f *workloadFile, stderr *console) (err error) {
	if r.out == "" {
		return usagef("--out names no folder")
	}
	names := slices.DeleteFunc(r.tables, func(name string) bool { return strings.TrimSpace(name) == "" })
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	if r.tables = names; cmd.Flags().Changed("tables") && len(names) == 0 {
		return usagef("--tables names no table")
	}
	if err := r.compiler.readsSource(f.src, "the workload"); err != nil {
		return err
	}
	notes := r.compiler.notes(stderr)
	rt, stop, err := r.metrics.start(notes, f.options...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()
	ctx, stopUI, err := r.ui.serve(cmd.Context(), rt, stderr)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopUI()) }()

	began := time.Now()
	job := tablesJob{ctx: ctx, file: f, stderr: stderr, rows: r.fiberRows(cmd)}
	if job.opened, err = rt.Root().OpenTables(f.Name(), f.Load); err != nil {
		return f.redact(err)
	}
	defer job.opened.Close()
	if job.tables, err = job.opened.Pick(names...); err != nil {
		return usagef("--tables: %v", err)
	}
	job.all = job.opened.All()
	warnOf(job.tables, redactor{notes, f.plan.Secrets})
	compiled := time.Now()
	written, err := r.writeTables(cmd, job)
	if closeErr := r.compiler.closeFiles(err == nil, stderr); closeErr != nil {
		return closeErr
	}
	switch {
	case ctx.Err() != nil && (errors.Is(err, ctx.Err()) || closedPipe(err)):
		return interruption{}
	case err == nil && r.timing.word != "":
		err = timing{
			Compile: compiled.Sub(began), Wall: time.Since(compiled),
			Engine: job.tables[0].Program().Engine().String(), Cycles: written, Fibers: job.rows.Fibers,
		}.write(stderr, r.timing.word)
	}
	if err == nil {
		r.metrics.awaitLastScrape(ctx, notes)
	}
	return f.redact(err)
}

func warnOf(tables []*actors.Table, notes io.Writer) {
	warned := map[string]bool{}
	for _, table := range tables {
		for _, warning := range table.Program().Warnings() {
			if !warned[warning.Error()] {
				fmt.Fprintln(notes, "warning:", warning)
			}
			warned[warning.Error()] = true
		}
	}
}

// writeTables sends the tables where --out says, and returns how many rows arrived.
func (r *runFlags) writeTables(cmd *cobra.Command, job tablesJob) (uint64, error) {
	switch {
	case isDatabase(r.out):
		if err := refuseFlags(cmd, "is for files, not for a database", append(formatFlagNames(), "timing")...); err != nil {
			return 0, err
		}
		return 0, r.loadDatabase(job)
	case r.toFile() && r.format.printsNothing():
		return 0, usagef("--emit none writes no rows: leave out --out")
	case r.toFile() && !namesOneFile(r.out):
		return r.writeFolder(job)
	case !slices.ContainsFunc(tableFlags(), cmd.Flags().Changed):
		return 0, r.preview(job, cmd.OutOrStdout())
	case len(job.tables) > 1 && !r.format.printsNothing():
		return 0, usagef("each of the %d tables needs a file of its own: give --out a folder, such as data/, or pick one with --tables", len(job.tables))
	default:
		return r.writeStream(job, cmd.OutOrStdout())
	}
}

// progress draws one bar over all the job's tables.
func (j tablesJob) progress(r *runFlags) (update func(rows uint64), stop func()) {
	if !isTerminal(j.stderr.w) || r.compiler.quiet {
		return func(uint64) {}, func() {}
	}
	return j.stderr.showProgress(j.ctx, j.estimate)
}

// estimate gives about how many rows there are. It judges a table with a parent by its first rows, and gives up if even
// those take long.
func (j tablesJob) estimate(ctx context.Context) (total uint64, known bool) {
	const sampleCycles = 8192
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for _, table := range j.tables {
		first, cycles, exact := table.Extent(j.rows)
		if !exact && cycles > 0 {
			sample := min(cycles, sampleCycles)
			rows, err := table.Count(ctx, actors.Rows{Start: first, Cycles: sample})
			if err != nil { // If it is a fault, writing the table meets it too.
				return 0, false
			}
			cycles = uint64(float64(rows) / float64(sample) * float64(cycles))
		}
		total += cycles
	}
	return total, true
}
