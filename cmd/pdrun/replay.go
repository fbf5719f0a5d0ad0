package main

import (
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/report"
)

// replayer writes the commands that repeat the failed ops of a run.
type replayer struct {
	file    *workloadFile
	run     *actors.Run
	figures *report.Report
	// flags are those of the run that bear on its values.
	flags []string
}

func newReplayer(cmd *cobra.Command, f *workloadFile, run *actors.Run, figures *report.Report) *replayer {
	r := &replayer{file: f, run: run, figures: figures}
	for _, name := range []string{"lib", "strict", "tile-delims", "tile-sigil", "engine"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed {
			values := []string{flag.Value.String()}
			if list, ok := flag.Value.(pflag.SliceValue); ok {
				values = list.GetSlice()
			}
			for _, value := range values {
				r.flags = append(r.flags, "--"+name+"="+value)
			}
		}
	}
	return r
}

// listFirstErrors shows the first error that each op counted, but not for the op that stopped the run, nor
// for the steps of a search, which overloads them on purpose.
func (r *replayer) listFirstErrors(w io.Writer, stopped *actors.OpError) {
	seen := map[[2]string]bool{}
	if stopped != nil {
		seen[[2]string{stopped.Phase, stopped.Op}] = true
	}
	for _, p := range r.figures.Phases {
		if p.SearchStep {
			continue
		}
		for _, op := range p.Ops {
			// An op that the end of its phase cut short had no fault of its own to repeat.
			i := slices.IndexFunc(op.Failures, func(f report.Failure) bool { return f.Name != "Cancelled" })
			if key := [2]string{p.Name, op.Name}; i >= 0 && !seen[key] {
				seen[key] = true
				first := op.Failures[i]
				fmt.Fprintf(w, "phase '%s', op '%s' first failed at cycle %d: %s\n  replay: %s\n",
					p.Name, op.Name, first.Cycle, first.Name, r.command(p.Name, p.Coords, first.Cycle))
			}
		}
	}
}

// last gives the command for the op that stopped the run.
func (r *replayer) last(stopped *actors.OpError) string {
	return r.command(stopped.Phase, report.CoordsOf(stopped.Coordinates, r.file.plan.Redact), stopped.Cycle)
}

func (r *replayer) command(phase string, coords report.Coords, cycle uint64) string {
	values := maps.Clone(r.file.overrides)
	for _, c := range coords {
		values[c.Name] = c.Value
	}
	words := []string{"pdrun", "run", r.file.src.name}
	if _, _, ok := workloadArgs(words[2:]); !ok || strings.HasPrefix(words[2], "-") {
		words[2] = "workload=" + words[2]
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		words = append(words, name+"="+r.file.plan.Redact(values[name]))
	}
	words = append(append(words, r.flags...),
		"--phase", strings.Join(r.run.ReplayPhases(phase), ","), "--only-cycle", strconv.FormatUint(cycle, 10))
	for i, word := range words {
		words[i] = shellQuote(word)
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-][\w@%+:,./=-]*$`)

func shellQuote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
