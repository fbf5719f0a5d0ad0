package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/report"
)

// startTime is the flag --start-at. It names its zone, since the machines may each be in another.
type startTime struct{ at time.Time }

func (*startTime) Type() string { return "TIME" }

func (s *startTime) String() string {
	if s.at.IsZero() {
		return ""
	}
	return s.at.Format(time.RFC3339Nano)
}

func (s *startTime) Set(text string) (err error) {
	const fewestDigits, mostDigits = 10, 11 // Any other number is a delay, or counts milliseconds.
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil && seconds > 0 && len(text) >= fewestDigits && len(text) <= mostDigits {
		s.at = time.Unix(seconds, 0)
		return nil
	}
	if s.at, err = time.Parse(time.RFC3339, text); err != nil || s.at.IsZero() {
		return errors.New("want one time for all shards: with its zone, as in 2030-01-31T09:00:00Z, or in seconds since 1970")
	}
	return nil
}

// shardFlags are those that go with --shard when it shares out a workload's phases.
type shardFlags struct {
	start startTime
	gap   time.Duration
	limit time.Duration
}

func (s *shardFlags) register(flags *pflag.FlagSet) {
	flags.Var(&s.start, "start-at", "workloads, with --shard: when all shards begin, as in 2030-01-31T09:00:00Z, or in seconds since 1970")
	flags.DurationVar(&s.gap, "phase-gap", actors.DefaultPhaseGap, "workloads, with --shard: the `TIME` between two phases")
	flags.DurationVar(&s.limit, "phase-limit", 0, "workloads, with --shard: the `TIME` allowed to each phase of no known length")
}

// shareOut makes the run one shard of the workload, if the flags ask for that.
func (r *runFlags) shareOut(cmd *cobra.Command, f *workloadFile) error {
	if r.shard.Count == 0 {
		return refuseFlags(cmd, "needs --shard", "start-at", "phase-gap", "phase-limit")
	}
	err := cmp.Or(
		refuseFlags(cmd, "cannot go with --shard: workers have a coordinator, and shards have none", "workers"),
		refuseFlags(cmd, "cannot go with --shard: it would steer one shard alone; watch with --metrics, or use --workers", "ui"),
		refuseFlags(cmd, "cannot go with --shard: a replay is one op", "only-cycle"))
	if err != nil {
		return err
	}
	part := r.partPath()
	switch {
	case r.load.shard.gap <= 0:
		return usagef("--phase-gap must be above 0")
	case r.load.shard.limit <= 0 && cmd.Flags().Changed("phase-limit"):
		return usagef("--phase-limit must be above 0")
	case r.load.dryRun:
	case part == "" && len(f.plan.Root.Tables) > 0:
		return usagef("--shard needs --out FOLDER to write a part of the tables, or --report FILE.json to run a part of the phases")
	case part == "":
		return usagef("--shard needs --report FILE.json, since only 'pdrun report merge' judges the run")
	}
	f.Shard, f.StartAt, f.PhaseGap, f.PhaseLimit = r.shard.Shard, r.load.shard.start.at, r.load.shard.gap, r.load.shard.limit
	return nil
}

// partPath is the first JSON report, or empty.
func (r *runFlags) partPath() string {
	if i := slices.IndexFunc(r.load.reports, func(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }); i >= 0 {
		return r.load.reports[i]
	}
	return ""
}

// markStart refuses to run a shard a second time. One that is killed, or still running, has no part to show for it, so a
// mark stands beside the part's place until unmark is called.
func (r *runFlags) markStart() (unmark func(), _ error) {
	const advice = "a retry would send its ops again; start all shards anew, at a later time"
	start, part := r.load.shard.start.at, r.partPath()
	if r.shard.Count == 0 || r.load.dryRun || start.IsZero() {
		return func() {}, nil
	}
	mark := fmt.Sprintf("%s.started-%d-%d", part, r.shard.Index, start.UnixMilli())
	file, err := os.OpenFile(mark, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil, usagef("%s shows that shard %s is running or was killed, and %s", mark, &r.shard, advice)
	} else if err != nil {
		return nil, fmt.Errorf("--report: %w", err)
	}
	_ = file.Close()                        // It is empty.
	unmark = func() { _ = os.Remove(mark) } // One that stays bars only this start time.
	if r.hasRun(part) {
		unmark()
		return nil, usagef("%s shows that shard %s has run for this --start-at, and %s", part, &r.shard, advice)
	}
	return unmark, nil
}

// hasRun reports whether the file is this shard's part of this very run, as it is when a scheduler retries a failure.
func (r *runFlags) hasRun(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	old, err := report.ReadJSON(file)
	if err != nil || old.Shard == nil || !old.Shard.StartAt.Equal(r.load.shard.start.at) {
		return false
	}
	return old.Shard.Index == int(r.shard.Index) && slices.ContainsFunc(old.Phases, func(p *report.Phase) bool { return p.Count > 0 }) //nolint:gosec // It is only compared.
}

// inputsDigest stands for the files that the workload's bindings read. An adapter's own, such as a key, may differ by machine.
func (r *runFlags) inputsDigest(f *workloadFile) (string, error) {
	others := driverFiles(f, f.plan.Root)
	for included := range f.plan.Included { // Their text may hold secrets, and is in the identity without them.
		others = append(others, included)
	}
	return r.compiler.files.Digest(append(others, f.src.name)...)
}

// judgePart is judge for one shard. What it measured is for the merge to judge, and must not make a scheduler send its ops
// again, so only a phase that was cut short fails it.
func judgePart(figures *report.Report) error {
	if slices.ContainsFunc(figures.Phases, func(p *report.Phase) bool { return !p.Complete }) {
		return judge(figures)
	}
	return nil
}
