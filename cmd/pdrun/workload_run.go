package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/report"
)

var errMissed = errors.New("a threshold was missed")

// faultError is a fault of a phase. It has the exit status of a missed threshold.
type faultError struct{ phase, why string }

func (e faultError) Error() string      { return fmt.Sprintf("phase '%s' failed: %s", e.phase, e.why) }
func (faultError) Is(target error) bool { return target == errMissed }

// judge says why the run did not pass, by the first phase that is at fault. It is nil if it passed.
func judge(figures *report.Report) error {
	for _, p := range figures.Phases {
		switch {
		case p.SearchStep:
		case len(p.Faults) > 0:
			return faultError{p.Name, p.Faults[0]}
		case p.Complete && !p.Held():
			return errMissed
		}
	}
	for _, s := range figures.Searches {
		if s.Complete && s.Rate == 0 {
			return faultError{s.Phase, "its thresholds held at no rate that the search tried"}
		}
	}
	return nil
}

// loadFlags are the flags of `pdrun run` that only a workload takes.
type loadFlags struct {
	reports       reportFiles
	phases        []string
	onlyCycle     optionalCount
	dryRun, trace bool
	pool          poolFlags
	shard         shardFlags
}

func (l *loadFlags) register(flags *pflag.FlagSet) {
	l.onlyCycle.limit = math.MaxUint64
	flags.Var(&l.reports, "report", "workloads: write the report to a .json or .html file (repeatable)")
	flags.StringSliceVar(&l.phases, "phase", nil, "workloads: run only these comma-separated `PHASES`")
	flags.Var(&l.onlyCycle, "only-cycle", "workloads: run just this op of the last phase named")
	flags.BoolVar(&l.dryRun, "dry-run", false, "workloads: print the first ops of each phase, and send nothing")
	flags.BoolVar(&l.trace, "trace", false, "workloads: print each request and its reply on stderr, as when replaying")
	l.shard.register(flags)
	l.pool.register(flags)
}

func (l *loadFlags) traceHint() string {
	if l.trace {
		return ""
	}
	return "\n  hint: --trace shows the request and the reply"
}

// pipeWatch ends a run whose reader has left, whatever the error policy says.
type pipeWatch struct {
	w     io.Writer
	drain context.CancelCauseFunc
}

func (p pipeWatch) Write(b []byte) (int, error) {
	n, err := p.w.Write(b)
	if closedPipe(err) {
		p.drain(err)
	}
	return n, err
}

func (r *runFlags) runWorkload(cmd *cobra.Command, path string, assignments []string) (err error) {
	if cmd.Flags().Changed("phase") && len(r.load.phases) == 0 {
		return usagef("--phase names no phase")
	}
	interrupt, stderr := cmd.Context(), &console{w: cmd.ErrOrStderr()}
	draining, drain := context.WithCancelCause(interrupt)
	defer drain(nil)
	var out io.Writer = pipeWatch{cmd.OutOrStdout(), drain}
	if isTerminal(cmd.OutOrStdout()) {
		out = beside{stderr, out}
	}
	f, err := r.compiler.loadWorkload(cmd, path, assignments, r.load.bundle(), out, stderr)
	if err != nil {
		return err
	}
	if tables, err := r.writesTables(cmd, f); err != nil {
		return err
	} else if tables {
		return r.runTables(cmd, f, stderr)
	}
	if err := r.shareOut(cmd, f); err != nil {
		return err
	}
	if r.load.dryRun && len(r.load.reports) > 0 { // Its figures would pass for those of a real run.
		fmt.Fprintln(r.compiler.notes(stderr), "note: a dry run writes no report")
		r.load.reports = nil
	}
	if err := r.claimFiles(f); err != nil {
		return err
	}
	unmark, err := r.markStart()
	if err != nil {
		return err
	}
	var saveErr error
	defer func() {
		if saveErr == nil { // Otherwise there may be no part to bar a retry.
			unmark()
		}
	}()
	f.Phases, f.Drain = r.load.phases, draining.Done()
	if r.load.onlyCycle.set {
		f.OnlyCycle = &r.load.onlyCycle.n
	}
	if r.load.dryRun {
		f.DryRun = out
	}
	if r.load.trace {
		f.Trace = stderr
	}

	notes := r.compiler.notes(stderr)
	rt, stop, err := r.metrics.start(notes, f.options...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()
	interrupt, stopUI, err := r.ui.serve(interrupt, rt, stderr)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopUI()) }()
	defer context.AfterFunc(interrupt, func() { drain(nil) })()

	closePool, err := r.dialWorkers(interrupt, f, notes)
	if err != nil {
		return err
	}
	run, figures, runErr := r.drive(interrupt, rt, f, stderr)
	if err := closePool(); err != nil {
		fmt.Fprintln(notes, "warning:", f.redact(err))
	}
	if figures == nil {
		if interrupt.Err() != nil {
			return interruption{}
		}
		return f.redact(runErr)
	}
	// The files come first, since stderr may be blocked or gone.
	if figures.Shard != nil {
		var inputs string
		inputs, saveErr = r.inputsDigest(f)
		figures.Shard.Identity += inputs
	}
	saveErr = errors.Join(saveErr, r.saveFiles(figures, runErr, stderr))
	if cause := context.Cause(draining); closedPipe(cause) && saveErr == nil {
		return cmp.Or(judge(figures), cause)
	}
	if !r.load.dryRun {
		_ = figures.WriteSummary(stderr) // There is nowhere else to say so.
	}
	replay := newReplayer(cmd, f, run, figures)
	failure, _ := errors.AsType[*actors.OpError](runErr)
	if f.OnlyCycle == nil {
		replay.listFirstErrors(stderr, failure)
	}
	r.metrics.awaitLastScrape(interrupt, notes)

	switch {
	case failure != nil && f.OnlyCycle != nil:
		return errors.Join(fmt.Errorf("%w%s", f.redact(runErr), r.load.traceHint()), saveErr)
	case failure != nil:
		return errors.Join(fmt.Errorf("%w\n  replay: %s", f.redact(runErr), replay.last(failure)), saveErr)
	case saveErr != nil:
		return saveErr
	case figures.Interrupted && (runErr == nil || errors.Is(runErr, context.Canceled)):
		return interruption{}
	case runErr == nil && f.OnlyCycle != nil && len(figures.Phases) > 0 && figures.Phases[len(figures.Phases)-1].Errors > 0:
		return errors.New("the replayed op failed" + r.load.traceHint()) // whatever its policy, since that is what a replay asks
	case runErr == nil && figures.Shard != nil:
		return judgePart(figures)
	case runErr == nil:
		return judge(figures)
	default:
		return f.redact(runErr)
	}
}

// drive runs the workload, and keeps stderr informed meanwhile.
func (r *runFlags) drive(interrupt context.Context, rt *actors.Runtime, f *workloadFile, stderr *console) (*actors.Run, *report.Report, error) {
	ctx, cancel := afterDrain(interrupt)
	notes, l := r.compiler.notes(stderr), f.Load
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel()
	watching.Go(func() {
		select {
		case <-interrupt.Done():
			fmt.Fprintln(notes, "waiting for the ops in flight; interrupt again to cancel them")
		case <-ctx.Done():
		}
	})
	l.Unsteered = r.ui.listenAddress == ""
	l.Note = func(text string) { fmt.Fprintln(notes, text) }
	l.Warn = func(e *actors.OpError) { fmt.Fprintln(notes, "warning:", e) }
	if isTerminal(stderr.w) && !r.compiler.quiet {
		l.Status = func(s report.Status) { stderr.showStatus(s.String()) }
		defer stderr.showStatus("")
	}
	run, err := rt.Root().StartWorkload(ctx, l.Name(), l)
	if err != nil {
		return nil, nil, err
	}
	figures, err := run.Wait()
	return run, figures, err
}
