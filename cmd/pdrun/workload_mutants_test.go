package main

import (
	"context"
	"errors"
	"flag"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/stdout"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

var (
	mutants    = flag.Int("mutants", 300, "how many mutated workloads to check")
	mutantSeed = flag.Uint64("mutant-seed", 1, "the seed of the mutations")
	yamlToken  = regexp.MustCompile(`\w+|\s+|.`)
)

// everyNode has what the examples lack.
const everyNode = `params: {n: 3, ks: [1, 2], k_1_top: 4, k_2_top: 5}
bindings: {h: "Hash(); Mod(9)"}
blocks:
  b: {tags: {kind: r}, ops: [{stmt: "select [a as b] {h}", ratio: 2}, "x {{n + 1}}"]}
phases:
  picked: {tags: "kind:r", seq: interval, errors: ["Timeout:retry(2)", stop], cycles: "TEMPLATE(c,2)"}
  own:
    bindings: |
      extern e: u64 = 1
      cursor q = range(0, 4)
      twice(x: u64) -> (y: u64) := { y := x * 2 }
      d := twice(q)
      tile doc : json := {"e": ${e}}
    ops: {a: {stmt: "{doc} {d}", if: "{n} > 1", delay: "{e}ns", result: {r: count}, verify: ok}}
scenarios:
  default:
    - {do_while: "{i} < 2", counter: i, phases: [picked]}
    - {set: {n: 5}, bindings: "shared s := 0", phases: [own]}
    - phases: [own]
      order: lex/2
      where: "{k} > 0 && {m} < 9"
      for_each: ["k in {ks}", "m in {k_{k}_top}"]`

// mutate makes a few slips of the kinds that people make.
func mutate(r *rand.Rand, source string, words []string) string {
	for range 1 + r.IntN(2) {
		parts := yamlToken.FindAllString(source, -1)
		if r.IntN(4) == 0 {
			parts = strings.SplitAfter(source, "\n")
		}
		if len(parts) == 0 {
			break
		}
		i, j := r.IntN(len(parts)), r.IntN(len(parts))
		switch word := words[r.IntN(len(words))]; r.IntN(8) {
		case 0, 1:
			parts[i] = ""
		case 2:
			parts[i], parts[j] = parts[j], parts[i]
		case 3:
			parts = parts[:i+1]
		case 4, 5:
			parts[i] += word
		default:
			parts[i] = word
		}
		source = strings.Join(parts, "")
	}
	return source
}

func TestNoMutantOfAWorkloadPanics(t *testing.T) {
	sources := helpExamples(workloadsHelp)
	paths, err := filepath.Glob(examples + "*.yaml")
	require.NoError(t, err)
	for _, path := range paths {
		sources[path] = regexp.MustCompile(`(?m)^#.*\n`).ReplaceAllString(contents(t, path), "")
	}
	t.Chdir(t.TempDir()) // The example of vector search needs a data set, if only of one point.
	require.NoError(t, os.CopyFS("points", fstest.MapFS{
		"dataset.yaml": {Data: []byte("profiles: {default: {base_vectors: a.fvec, query_vectors: a.fvec, neighbor_indices: a.ivec}}")},
		"a.fvec":       {Data: []byte{1, 0, 0, 0, 0, 0, 0, 0}},
		"a.ivec":       {Data: []byte{1, 0, 0, 0, 0, 0, 0, 0}},
	}))
	seeds := append(slices.Sorted(maps.Values(sources)), everyNode, everyNode)
	words := append(yamlToken.FindAllString(strings.Join(seeds, ""), -1), slices.Repeat(strings.Fields(
		`{ } {{ }} "{n}" ${ ' " [] {} ~ é \ := ( ) .. -1 0 1e999 18446744073709551616 &a *a <<: !!str | > env: for in <<< /*`), 20)...)
	overrides := []map[string]string{nil, nil, nil, {"rate": "5"}, {"*.cycles": "{n}"}, {"*.concurrency": "{"}, {"adapter": "stdout"}}

	drivers := networkDrivers(nil)
	drivers["stdout"] = stdout.New(io.Discard)
	rt, err := actors.Start(nil)
	require.NoError(t, err)
	defer rt.Close()
	check := func(ctx context.Context, source string, overrides map[string]string) error {
		w, err := workload.Load("w.yaml", []byte(source), workload.Options{
			Overrides: overrides, Declarations: driver.Declarations(drivers), Getenv: func(string) (string, bool) { return shopToken, true },
		})
		if err != nil {
			return err
		}
		p, err := w.Plan(plan.Host{})
		if err != nil {
			return err
		}
		for _, warning := range p.Warnings {
			assert.Contains(t, warning.Error(), "w.yaml")
		}
		_, err = rt.Root().CheckWorkload(ctx, "w", actors.Load{Workload: w, Drivers: drivers})
		if _, missing := errors.AsType[*driver.MissingSettingError](err); missing { // pdrun check only warns of it.
			return nil
		}
		return err
	}
	for _, seed := range seeds {
		require.NoError(t, check(t.Context(), seed, nil))
	}

	r, passed := rand.New(rand.NewPCG(*mutantSeed, 0)), 0 //nolint:gosec // It must repeat.
	for range *mutants {
		source, given := mutate(r, seeds[r.IntN(len(seeds))], words), overrides[r.IntN(len(overrides))]
		assert.NotPanics(t, func() {
			if err := check(t.Context(), source, given); err == nil {
				passed++
			} else { // An actor turns a panic into an error.
				assert.NotRegexp(t, `panic|runtime error|internal error|%!\w\(`, err.Error(), "%v\n%s", given, source)
			}
		}, "%v\n%s", given, source)
	}
	assert.Greater(t, passed, *mutants/20, "too few mutants get past the loader to test what follows it")
}
