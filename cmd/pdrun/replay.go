package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/report"
)

// replayer writes the commands that repeat the failed ops of a run.
type replayer struct {
	file    *workloadFile
	figures *report.Report
	// flags are those of the run that bear on its values.
	flags []string
	// feeders names the scopes of the phases that put part of a reply in a shared wire, as a login does.
	feeders func() []string
}

func newReplayer(cmd *cobra.Command, f *workloadFile, figures *report.Report) *replayer {
	r := &replayer{file: f, figures: figures}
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
	r.feeders = sync.OnceValue(func() (names []string) {
		tree, _ := f.tree(context.WithoutCancel(cmd.Context())) // It passed this check before the run.
		for _, s := range tree {
			if slices.ContainsFunc(s.Wires, func(w treeWire) bool {
				return w.Form == "write-through" && slices.Contains(f.Workload.Captures, w.Name)
			}) {
				names = append(names, lastName(path.Dir(s.Path)))
			}
		}
		return names
	})
	return r
}

// listFirstErrors shows the first error that each op counted, but not for the op that stopped the run.
func (r *replayer) listFirstErrors(w io.Writer, stopped *actors.OpError) {
	seen := map[[2]string]bool{}
	if stopped != nil {
		seen[[2]string{stopped.Phase, stopped.Op}] = true
	}
	for _, p := range r.figures.Phases {
		for _, op := range p.Ops {
			// An op that the end of its phase cut short had no fault of its own to repeat.
			i := slices.IndexFunc(op.Failures, func(f report.Failure) bool { return f.Name != "Cancelled" })
			if key := [2]string{p.Name, op.Name}; i >= 0 && !seen[key] {
				seen[key] = true
				first := op.Failures[i]
				fmt.Fprintf(w, "phase '%s', op '%s' first failed at cycle %d: %s\n  replay: %s\n",
					p.Name, op.Name, first.Cycle, first.Name, r.command(p, first.Cycle))
			}
		}
	}
}

// last gives the command for the op that stopped the run.
func (r *replayer) last(stopped *actors.OpError) string {
	return r.command(r.figures.Phases[len(r.figures.Phases)-1], stopped.Cycle)
}

func (r *replayer) command(phase *report.Phase, cycle uint64) string {
	values := maps.Clone(r.file.overrides)
	for _, c := range phase.Coords {
		values[c.Name] = c.Value
	}
	words := []string{"pdrun", "run", r.file.src.name}
	if _, _, ok := workloadArgs(words[2:]); !ok || strings.HasPrefix(words[2], "-") {
		words[2] = "workload=" + words[2]
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		words = append(words, name+"="+r.file.Workload.Redact(values[name]))
	}
	var phases []string
	for _, p := range r.figures.Phases {
		if p.Name == phase.Name {
			break
		}
		if !slices.Contains(phases, p.Name) && slices.Contains(r.feeders(), strings.ReplaceAll(p.Name, "/", "_")) {
			phases = append(phases, p.Name)
		}
	}
	words = append(append(words, r.flags...),
		"--phase", strings.Join(append(phases, phase.Name), ","), "--only-cycle", strconv.FormatUint(cycle, 10))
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
