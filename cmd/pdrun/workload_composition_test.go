package main

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// inFolder makes the working directory one that holds these files.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func linesSent(t *testing.T, args ...string) string {
	t.Helper()
	got := pdrun(t, "", append([]string{"run"}, args...)...)
	require.Equal(t, statusOK, got.status, got.stderr)
	return strings.ReplaceAll(strings.TrimSpace(got.stdout), "\n", "; ")
}

func TestExtendsMergesByName(t *testing.T) {
	inFolder(t, map[string]string{
		"base/root.yaml": "\uFEFFparams: {a: 1, b: TEMPLATE(t,2), gone: 9}\r\nbindings: 'sum := a + b'\r\n" +
			"phases: {one: {ops: 'one {sum}'}, two: {cycles: 5, ops: 'two {gone}'}, three: {ops: three}}",
		"base/middle.yaml": "extends: root.yaml\nparams: {a: 10}\nphases:\nbindings: {twice: sum * 2}",
		"w.yaml":           "phases: {four: {ops: four}, two: {ops: 'new {twice}'}}\nextends: base/middle.yaml",
	})
	assert.Equal(t, "one 12; new 24; three; four", linesSent(t, "w.yaml"))
	assert.Equal(t, "one 7; new 14; three; four", linesSent(t, "w.yaml", "a=3", "t=4"))
}

func TestPathsStartFromTheFileThatWroteThem(t *testing.T) {
	s, w := newTarget(t, httptest.NewServer), startWorker(t)
	const module = `tag(n: u64) -> (out: str) := { out := file_line_at(n, "words.txt") }`
	inFolder(t, map[string]string{
		"base/words.txt": "parent\n", "base/tag.polydat": module, "own/words.txt": "child\n", "own/tag.polydat": module,
		"base/w.yaml": "adapter: http\nbindings: |\n  a := file_line_at(cycle, \"words.txt\")\n  b := tag(cycle)\nphases: {p: {ops: {o: {uri: '/{a}/{b}/{c}/{d}'}}}}",
		"own/w.yaml":  "extends: ../base/w.yaml\nbindings: |\n  c := file_line_at(cycle, \"words.txt\")\n  d := tag(cycle)",
	})
	for _, flags := range [][]string{nil, {"--workers", w.addr}} {
		got := pdrunProcess(t, append([]string{"run", "own/w.yaml", "base_url=" + s.URL, "--report", "r.json"}, flags...)...)
		require.Equal(t, statusOK, got.status, got.stderr)
		assert.Equal(t, map[string]int{"/parent/parent/child/child": 1}, s.take())
		assert.Equal(t, len(flags)/2, readReport(t, "r.json").Phases[0].Workers)
	}
	got := pdrun(t, "", "run", "own/w.yaml", "base_url="+s.URL, "--report", "base/w.yaml")
	assert.NotEqual(t, statusOK, got.status)
	assert.Contains(t, contents(t, "base/w.yaml"), "adapter: http")
}

const blueprint = `params: {k: 7}
phases:
  probe:
    cycles: 2
    ops:
      find:
        abstract: {needs: {k: u64}, yields: {id: u64}}
        verify: id == k
      show: "found {id}"
`

func TestAnImplementationFillsItsBlueprint(t *testing.T) {
	inFolder(t, map[string]string{
		"in/plan.yaml": blueprint,
		"in/impl.yaml": "implements: plan.yaml\nparams: {more: 0}\n" +
			`phases: {probe: {ops: {find: {adapter: testkit, bindings: "n := k + more", result-body: {id: 7}, capture: {id: /id}}}}}`,
	})
	for _, args := range []string{"in/impl.yaml", "in/plan.yaml impl=in/impl.yaml", "in/plan.yaml impl=impl.yaml"} {
		assert.Equal(t, "found 7; found 7", linesSent(t, strings.Fields(args)...), args)
	}
	assert.Contains(t, pdrun(t, "", "run", "in/impl.yaml", "k=8").stderr, "VerifyFailed")

	checked, ran := pdrun(t, "", "check", "in/plan.yaml"), pdrun(t, "", "run", "in/plan.yaml")
	assert.Equal(t, statusOK, checked.status, checked.stderr)
	assert.Contains(t, checked.stderr, "the op 'probe.find' is abstract, so this file cannot run by itself")
	assert.NotEqual(t, statusOK, ran.status)
	assert.Contains(t, ran.stderr, "in/plan.yaml:6:7: op 'find': it is abstract, and has no implementation")
	assert.Empty(t, ran.stdout)
}

func TestABlueprintMaySelectItsOpsByTags(t *testing.T) {
	inFolder(t, map[string]string{
		"plan.yaml":  "phases: {first: {ops: first}, probe: {cycles: 2, tags: 'role:find'}}",
		"impl.yaml":  "extends: plan.yaml\nblocks: {b: {tags: {role: find}, ops: found}}",
		"stray.yaml": "extends: plan.yaml\nblocks: {b: {tags: {role: fnid}, ops: found}}",
	})
	assert.Equal(t, "first; found; found", linesSent(t, "impl.yaml"))
	for args, passes := range map[string]bool{"check plan.yaml": true, "run plan.yaml": false, "check stray.yaml": false} {
		got := pdrun(t, "", strings.Fields(args)...)
		assert.Equal(t, passes, got.status == statusOK, args)
		assert.Contains(t, got.stderr, "the tags 'role:find' of the phase 'probe' matched no ops")
		assert.NotContains(t, got.stdout, "first\n")
	}
}

func TestAContractHoldsWiresToItsTypes(t *testing.T) {
	for contract, want := range map[string]string{
		"needs: {k: u64, n: u64, word: String, half: f64}, results: {twice: u64}": "",
		"needs: {n: str, k: dyn}": "",
		"needs: {k: f64, n: i64}": "",
		"needs: {k: str}":         "must have 'k' as a str, but it is a u64",
		"needs: {word: u64}":      "must have 'word' as a u64, but it is a str",
		"needs: {half: u64}":      "must have 'half' as a u64, but it is a f64",
		"results: {twice: bool}":  "must have 'twice' as a bool, but it is a u64",
		"needs: {k: int}":         "'k' needs a type",
	} {
		inFolder(t, map[string]string{
			"p.yaml": "params: {k: 7, n: '8', word: w}\nbindings: 'half := to_f64(cycle) / 2.0'\nphases: {p: {ops: {o: {abstract: {" + contract + "}}}}}",
			"w.yaml": "implements: p.yaml\nphases: {p: {ops: {o: {stmt: x, result: 'twice := count * 2'}}}}",
		})
		got := pdrun(t, "", "run", "w.yaml")
		assert.Equal(t, want == "", got.status == statusOK, contract+got.stderr)
		assert.Contains(t, got.stderr, want)
	}
}

func TestComposedFaultsNameTheirFileAndLine(t *testing.T) {
	const extends, implements, ops = "extends: p.yaml\n", "implements: p.yaml\n", "phases: {probe: {ops: {find: "
	for _, c := range []struct{ parent, child, want string }{
		{"\n\nops: [", extends, "p.yaml:3:1: invalid YAML"},
		{"# é\nphases: {é: {cylces: 1}}", extends, "p.yaml:2:14: the key 'cylces'"},
		{"ops: x\nbindings: |\n  a := 1\n  b := nope", extends + "bindings: 'c := 1'", "p.yaml:4:8: unknown wire: 'nope'"},
		{"ops: x\nbindings: 'a := 1'", extends + "bindings: |\n  b := a\n  c := nope", "w.yaml:4:8: unknown wire: 'nope'"},
		{"params: {password: hunter22, x: [}", extends, "p.yaml:1:1: invalid YAML"},
		{"params: {password: hunter22, 'a b': 1}\nops: '{password}'", extends + "params: {password: other123}", "p.yaml:1:30: a param's name"},
		{"extends: ./w.yaml", extends, "p.yaml:1:10: a cycle of files: w.yaml -> p.yaml -> w.yaml"},
		{"", extends, "w.yaml:1:10: p.yaml is empty"},
		{"", "extends: q.yaml", "w.yaml:1:10: cannot read q.yaml"},
		{"", "extends: .", "w.yaml:1:10: cannot read ."},
		{"", "extends: [a, b]", "w.yaml:1:10: 'extends' takes the path of one file"},
		{blueprint, implements, "p.yaml:6:7: the implementation leaves out the abstract op 'find'"},
		{blueprint, implements + "params: {k: 1}", "w.yaml:2:10: the blueprint has 'k' already"},
		{blueprint, implements + "scenarios: {a: probe}", "w.yaml:2:1: the key 'scenarios' is not supported in an implementation"},
		{blueprint, implements + "phases: {prove: {ops: {}}}", "w.yaml:2:10: the blueprint has no phase 'prove'"},
		{blueprint, implements + "phases: {probe: {cycles: 9}}", "w.yaml:2:18: the key 'cycles' is not supported in a phase of an implementation"},
		{blueprint, implements + "phases: {probe: {ops: {show: x}}}", "w.yaml:2:24: the blueprint's op 'show' is not abstract"},
		{blueprint, implements + ops + "{stmt: x, verify: ok}}}}", "w.yaml:2:40: the blueprint has 'verify' already"},
		{blueprint, implements + ops + "{stmt: x, if: k}}}}", "w.yaml:2:40: 'if' belongs to the blueprint"},
		{blueprint, implements + ops + "x}}}", "w.yaml:2:24: the blueprint says that the op 'find' gives 'id'"},
		{ops + "{abstract: {needs: {n: u64}}}}}}", implements + ops + "x}}}", "p.yaml:1:50: the op 'find' needs 'n'"},
	} {
		inFolder(t, map[string]string{"p.yaml": c.parent, "w.yaml": c.child})
		got := pdrun(t, "", "check", "w.yaml")
		assert.NotEqual(t, statusOK, got.status, c.child)
		assert.Contains(t, got.stderr, c.want)
		assert.NotContains(t, got.stderr, "hunter22")
	}
}
