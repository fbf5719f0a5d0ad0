package main

import (
	"encoding/json"
	"encoding/xml"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/servertest"
)

func TestCheckManifest(t *testing.T) {
	const src = sample + "const k := 1.5\nshared s := 0\nvolatile v := hash_vec(cycle, 2)\n"
	got := pdrun(t, src, "check", "-", "--manifest", "--stats")
	require.Equal(t, statusOK, got.status, got.stderr)
	assert.Regexp(t, `^ok: 3 nodes, 7 wires, 3 inputs, \d outputs, compiled in \S+\nwires: 7\n`, got.stdout)
	assert.Contains(t, got.stdout, `
label                    Str
k                        F64  [const]
s                        U64  [shared]
v                        VecF32  [volatile]
`)

	var v verdict
	require.NoError(t, json.Unmarshal([]byte(pdrun(t, src, "check", "-", "--manifest", "--format", "json").stdout), &v))
	assert.True(t, v.OK)
	assert.Equal(t, 3, v.Stats.Nodes)
	assert.Contains(t, v.Manifest, manifestEntry{Name: "k", Type: "F64", Const: true})
}

func TestCheckReportsEveryError(t *testing.T) {
	const src = "input cycle: u64\na := hsah(cycle)\nb := nowhere + 1\n"
	got := pdrun(t, src, "check", "-")
	assert.Equal(t, statusFailure, got.status)
	assert.Empty(t, got.stdout)
	assert.Regexp(t, `(?s)<stdin>:2:6.*<stdin>:3:6`, got.stderr)

	got = pdrun(t, src, "check", "-", "--format", "json")
	assert.Equal(t, statusFailure, got.status)
	var v verdict
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &v))
	assert.False(t, v.OK)
	assert.Len(t, v.Errors, 2)
}

func TestCheckStartsTheProgram(t *testing.T) {
	const src = "extern n: u64 = 1\nconst k := is_positive(n, \"n\")\n"
	assert.Equal(t, statusOK, pdrun(t, src, "check", "-").status)
	assert.Equal(t, statusOK, pdrun(t, src, "explain", "-", "n=0").status)
	got := pdrun(t, src, "check", "-", "n=0")
	assert.Equal(t, statusFailure, got.status)
	assert.Contains(t, got.stderr, "'k'")
}

func TestLibAndStrict(t *testing.T) {
	lib := filepath.Dir(tempFile(t, "twice.polydat", "twice(x: u64) -> (y: u64) := {\n y := x * 2\n}\n"))
	const src = "n := twice(cycle)\n"
	for _, command := range []string{"run", "check", "explain", "viz"} {
		assert.Contains(t, pdrun(t, src, command, "-").stderr, "unknown function", command)
		assert.Equal(t, statusOK, pdrun(t, src, command, "-", "--lib", lib).status, command)
		assert.Contains(t, pdrun(t, src, command, "-", "--lib", lib, "--strict").stderr, "strict", command)
		assert.Contains(t, pdrun(t, src, command, "-", "--lib", lib+"-absent").stderr, lib+"-absent", command)
	}
	assert.Equal(t, result{stdout: "42\n"}, pdrun(t, "", "eval", "twice(21)", "--lib", lib))
}

func TestExplainArguments(t *testing.T) {
	assert.Equal(t, result{stdout: "inputs\n  cycle  u64  coordinate\n  step   u64  extern, default 5\n"},
		pdrun(t, sample, "explain", "-", "step=5", "inputs"))
	got := pdrun(t, sample, "explain", "-", "everything")
	assert.Equal(t, statusUsage, got.status)
	assert.Contains(t, got.stderr, "the sections are inputs, ")
}

func TestVizFormats(t *testing.T) {
	assert.Regexp(t, "^digraph", pdrun(t, sample, "viz", "-").stdout)
	assert.Regexp(t, "^flowchart", pdrun(t, sample, "viz", "-", "--format", "mermaid", "step=3").stdout)
	assert.Equal(t, statusUsage, pdrun(t, sample, "viz", "-", "--format", "png").status)

	t.Setenv("PATH", t.TempDir())
	got := pdrun(t, sample, "viz", "-", "--format", "svg")
	assert.Equal(t, statusFailure, got.status)
	assert.Contains(t, got.stderr, "install Graphviz")
}

func TestSVGKeepsTextAsText(t *testing.T) {
	servertest.NeedProgram(t, "dot")
	for _, text := range []string{`"]; x [label="<b>&lt;\N é`, "a\nb\x01\\"} {
		literal := strings.ReplaceAll(strconv.Quote(text), `\x01`, "\x01")
		got := pdrun(t, "const shown := "+literal, "viz", "-", "--format", "svg")
		require.Equal(t, statusOK, got.status, got.stderr)
		var svg struct {
			Texts []string `xml:"g>g>text"`
		}
		require.NoError(t, xml.Unmarshal([]byte(got.stdout), &svg))
		assert.Contains(t, svg.Texts, strconv.Quote(text))
	}
}

func TestFunctions(t *testing.T) {
	all := pdrun(t, "", "functions").stdout
	assert.Regexp(t, `^Integers\n  \w+\(`, all)
	assert.Regexp(t, `(?s)\nStandard modules\n.*  hex_id\(`, all)
	assert.Contains(t, pdrun(t, "", "functions", "counter").stdout, "Volatile.")

	got := pdrun(t, "", "functions", "hsah")
	assert.Equal(t, statusFailure, got.status)
	assert.Contains(t, got.stderr, "did you mean 'hash'?")
}

func TestEval(t *testing.T) {
	assert.Equal(t, result{stdout: "-3.5\n"}, pdrun(t, "", "eval", "--", "-1.75 * 2.0"))
	assert.Contains(t, pdrun(t, "", "eval", "-1.5").stderr, "put -- before")
	assert.Equal(t, statusUsage, pdrun(t, "", "eval", "1", "+", "2").status)
	got := pdrun(t, "", "eval", "1 + x")
	assert.Equal(t, statusFailure, got.status)
	assert.Contains(t, got.stderr, "<expr>:1:5")
}
