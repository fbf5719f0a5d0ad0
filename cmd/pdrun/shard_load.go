package main

import (
	"cmp"
	"errors"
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
}

func (s *shardFlags) register(flags *pflag.FlagSet) {
	flags.Var(&s.start, "start-at", "workloads, with --shard: when all shards begin, as in 2030-01-31T09:00:00Z, or in seconds since 1970")
	flags.DurationVar(&s.gap, "phase-gap", actors.DefaultPhaseGap, "workloads, with --shard: the `TIME` between two phases")
}

// shareOut makes the run one shard of the workload, if the flags ask for that.
func (r *runFlags) shareOut(cmd *cobra.Command, f *workloadFile) error {
	if r.shard.Count == 0 {
		return refuseFlags(cmd, "needs --shard", "start-at", "phase-gap")
	}
	err := cmp.Or(
		refuseFlags(cmd, "cannot go with --shard: workers have a coordinator, and shards have none", "workers"),
		refuseFlags(cmd, "cannot go with --shard: it would steer one shard alone; watch with --metrics, or use --workers", "ui"),
		refuseFlags(cmd, "cannot go with --shard: a replay is one op", "only-cycle"))
	if err != nil {
		return err
	}
	part := slices.IndexFunc(r.load.reports, func(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") })
	switch {
	case r.load.shard.gap <= 0:
		return usagef("--phase-gap must be above 0")
	case r.load.dryRun:
	case part < 0 && len(f.plan.Root.Tables) > 0:
		return usagef("--shard needs --out FOLDER to write a part of the tables, or --report FILE.json to run a part of the phases")
	case part < 0:
		return usagef("--shard needs --report FILE.json, since only 'pdrun report merge' judges the run")
	case r.hasRun(r.load.reports[part]):
		return usagef("%s shows that shard %s has run for this --start-at, and a retry would send its ops again; start all shards anew, at a later time",
			r.load.reports[part], &r.shard)
	}
	f.Shard, f.StartAt, f.PhaseGap = r.shard.Shard, r.load.shard.start.at, r.load.shard.gap
	return nil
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
	if err != nil || old.Shard == nil || old.Shard.StartAt.IsZero() || !old.Shard.StartAt.Equal(r.load.shard.start.at) {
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
