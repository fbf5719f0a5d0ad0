package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

// runFlags are the flags of `pdrun run`.
type runFlags struct {
	compiler                     compileFlags
	format                       formatFlags
	metrics                      metricsFlags
	ui                           uiAddress
	database                     databaseFlags
	load                         loadFlags
	cycles, start, fibers, chunk count
	shard                        shard
	out                          string
	tables                       []string
	timing                       choice
	stats                        bool
}

func newRunCommand() *cobra.Command {
	r := &runFlags{
		cycles: count{n: 10, limit: math.MaxUint64},
		start:  count{limit: math.MaxUint64},
		fibers: count{n: uint64(runtime.GOMAXPROCS(0)), limit: actors.MaxFibers},
		chunk:  count{limit: math.MaxInt},
		timing: choice{words: []string{"text", "json"}},
	}
	cmd := &cobra.Command{
		Use:   "run FILE [NAME=VALUE ...]",
		Short: "Write a program's rows, or drive a server with a workload",
		Long: `Run a program and write one row per cycle, in cycle order; or run a workload and report its latencies.

FILE is a Polydat program, or - for stdin. NAME=VALUE assigns an extern or an input.
A FILE that ends in .yaml or .yml is a workload. NAME=VALUE then sets a param, an extern or a setting, but
loses to a phase's own value. PHASE.KEY=VALUE sets a key of one phase, such as its rate, cycles, concurrency or
duration, and '*.KEY=VALUE' that of every phase.
With --out, a workload writes its tables to a folder or a database, and runs no phase.
Counts take suffixes: 10M, 2.5K, 1Ki.

See 'pdrun help language' and 'pdrun help workloads' for how to write them.`,
		Example: `  pdrun run users.polydat --cycles 100M --out users.csv
  pdrun run users.polydat seed=7 --outputs id,email --emit jsonl
  pdrun run shop.yaml scale=10 --out data/ --emit parquet
  pdrun run shop.yaml base_url=http://localhost:8080 --report shop.html
  pdrun run shop.yaml browse.rate=10 browse.duration=5s`,
		Args: needsFile,
		RunE: r.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(&r.cycles, "cycles", "how many cycles to run; a program with a cursor runs to its end unless this is given")
	flags.Var(&r.start, "start", "the first cycle")
	flags.StringVar(&r.out, "out", "-", "write rows to `PATH`, which is replaced if the run completes; - is stdout; for tables, a folder, postgres://..., mysql://... or env:NAME")
	flags.StringSliceVar(&r.tables, "tables", nil, "write only these comma-separated `TABLES` of a workload, and run no phase")
	flags.Var(&r.shard, "shard", "do only part I, from 0, of N parts of the rows, or of a workload's load")
	r.database.register(flags)
	r.format.register(flags)
	flags.Var(&r.fibers, "fibers", "how many fibers work at once; the output is the same")
	flags.Var(&r.chunk, "chunk", "cycles that a fiber claims at a time (default: automatic)")
	flags.VarPF(&r.timing, "timing", "", "report times on stderr").NoOptDefVal = "text"
	flags.BoolVar(&r.stats, "stats", false, "describe the compiled program on stderr")
	r.load.register(flags)
	flags.Var(&r.ui, "ui", "serve a page to watch and steer the run, on loopback; its token is $PDRUN_TOKEN, or else printed")
	r.metrics.register(flags)
	r.compiler.register(flags)
	ignore(flags, "warmup", &count{limit: math.MaxUint64})
	ignoreSwitch(flags, "unordered")
	return cmd
}

func (r *runFlags) run(cmd *cobra.Command, args []string) (err error) {
	path, assignments, isWorkload := workloadArgs(args)
	if err := r.checkDatabaseFlags(cmd, isWorkload); err != nil {
		return err
	}
	if isWorkload {
		defer relaxCollector()()
		return r.runWorkload(cmd, path, assignments)
	}
	if err := refuseFlags(cmd, "is for workloads, whose files end in .yaml or .yml", "report", "phase", "only-cycle", "dry-run", "trace", "tables",
		"start-at", "phase-gap", "phase-limit"); err != nil {
		return err
	}
	ctx, stderr := cmd.Context(), &console{w: cmd.ErrOrStderr()}
	rows, err := r.rows(cmd)
	if err != nil {
		return err
	}
	opts, err := r.compiler.options(args[1:], stderr)
	if err != nil {
		return err
	}
	notes := r.compiler.notes(stderr)
	rt, stop, err := r.metrics.start(notes)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()
	ctx, stopUI, err := r.ui.serve(ctx, rt, stderr)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopUI()) }()

	src, err := readSource(ctx, args[0], cmd.InOrStdin())
	if err != nil {
		return err
	}
	if err := r.compiler.readsSource(src, "the program"); err != nil {
		return err
	}

	began := time.Now()
	prepare := func(more ...kernel.Option) (*scopetree.Prepared, error) {
		program, err := r.compiler.compile(src, slices.Concat(opts, more), stderr)
		if err != nil {
			return nil, err
		}
		return scopetree.Standalone(program), nil
	}
	prepared, err := prepare()
	if err != nil {
		return err
	}
	scope, err := rt.Root().Spawn("main", prepared)
	if err != nil {
		return err
	}
	if err := r.checkProgram(scope, cmd.Flags().Changed("fibers")); err != nil {
		return err
	}
	program, compiled := scope.Program(), time.Now()
	if r.stats {
		fmt.Fprint(stderr, statsOf(program))
	}
	written, err := r.write(ctx, scope, prepare, rows, cmd.OutOrStdout(), stderr)
	if closeErr := r.compiler.closeFiles(err == nil, stderr); closeErr != nil {
		return closeErr // It outranks an interrupt, whose count would be wrong.
	}
	if err == nil && r.timing.word != "" {
		err = timing{
			Compile: compiled.Sub(began), Wall: time.Since(compiled),
			Engine: program.Engine().String(), Cycles: written, Fibers: rows.Fibers,
		}.write(stderr, r.timing.word)
	}
	if err == nil || written > 0 { // A run that never got going has nothing to scrape.
		r.metrics.awaitLastScrape(ctx, notes)
	}
	return err
}

func (r *runFlags) toFile() bool { return r.out != "-" }

// fiberRows gathers the flags that programs and tables share. As in Polydat, 0 fibers or a chunk of 0 means 1.
func (r *runFlags) fiberRows(cmd *cobra.Command) actors.Rows {
	rows := actors.Rows{Shard: r.shard.Shard, Fibers: int(max(r.fibers.n, 1)), Headless: r.format.noHeader, OneHeader: r.format.noHeader}
	if cmd.Flags().Changed("chunk") {
		rows.Chunk = int(max(r.chunk.n, 1))
	}
	return rows
}

// rows gathers the flags that say which rows of a program to write, and how.
func (r *runFlags) rows(cmd *cobra.Command) (actors.Rows, error) {
	rows := r.fiberRows(cmd)
	rows.Start, rows.Cycles, rows.ToEnd = r.start.n, r.cycles.n, !cmd.Flags().Changed("cycles")
	if r.out == "" {
		return rows, usagef("--out names no file")
	}
	if r.toFile() && r.format.printsNothing() {
		return rows, usagef("--emit none writes no rows, so it would only empty %s", r.out)
	}
	if r.format.partitionBy != "" && !r.toFile() {
		return rows, usagef("--partition-by writes a folder: name it with --out")
	}
	var err error
	rows.Format, rows.Columns, err = r.format.resolve(r.out)
	return rows, err
}

// write sends the rows to --out or to stdout, and returns how many arrived.
func (r *runFlags) write(
	ctx context.Context, scope *actors.Scope, prepare func(...kernel.Option) (*scopetree.Prepared, error), rows actors.Rows,
	stdout io.Writer, stderr *console,
) (uint64, error) {
	// Only a run whose rows are known beforehand has a progress bar, and can be continued.
	first, count, known := scope.Extent(rows)
	if !known {
		rows.Cycles = max(rows.Cycles, 1) // To the library's traversals, 0 means no cap.
	}
	if _, partitions, _ := scope.Partitions(); partitions > 0 { // checkProgram has seen its error.
		known = false
	}
	if !emit.IsText(rows.Format) && !r.toFile() && isTerminal(stdout) {
		return 0, usagef("this format is not text: give --out a file, or redirect the output")
	}
	out := stdout
	toFolder := r.format.partitionBy != ""
	if toFolder {
		if err := r.compiler.files.SparesFolder("--out", r.out); err != nil {
			return 0, usageError{err}
		}
	} else if r.toFile() {
		file, err := r.compiler.files.Output("--out", r.out)
		if err != nil {
			return 0, usageError{err}
		}
		out, rows.OneHeader = file, rows.OneHeader || !file.IsStream()
	}
	rowsOnScreen := !r.toFile() && isTerminal(stdout) && !r.format.printsNothing()
	if isTerminal(stderr.w) && !r.compiler.quiet && !rowsOnScreen {
		var stop func()
		rows.Progress, stop = stderr.showProgress(ctx, func(context.Context) (uint64, bool) { return count, known })
		defer stop()
	}

	var written actors.Report
	var err error
	if toFolder {
		written, err = scope.WriteFolder(ctx, actors.Folder{Path: r.out, PartitionBy: r.format.partitionBy, Extension: r.format.extension}, rows)
	} else {
		written, err = scope.WritePartitions(ctx, out, rows, prepare)
	}
	if errors.Is(err, actors.ErrOnePartitionAtATime) {
		return 0, usagef("with this format, --partition-by or --shard, write one --partition at a time")
	}
	done := written.Cycles
	if err == nil && r.toFile() && !toFolder {
		_, err = out.Write(nil) // A run with nothing to say leaves an empty file.
	}

	// Ctrl-C reaches a whole pipeline, so the closed pipe may be noticed first.
	if ctx.Err() != nil && (errors.Is(err, ctx.Err()) || closedPipe(err)) {
		err = interruption{}
		if known && (done > 0 || !toFolder) {
			err = interruption{written: done, next: first + done, left: count - done, sharded: rows.Shard.Count > 0, toFile: r.toFile()}
		}
	}
	return done, err
}
