package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRows(t *testing.T) {
	const csv = "n,label\n0,row 0\n2,row 2\n"
	const jsonl = `{"n":0,"label":"row 0"}` + "\n" + `{"n":2,"label":"row 2"}` + "\n"
	for flags, want := range map[string]string{
		"":                                 csv,
		"--out -":                          csv,
		"--emit CSV --fibers 0 --chunk 0":  csv,
		"--engine interpreter":             csv,
		"--engine closures":                csv,
		"--engine native":                  csv,
		"--engine pure-native":             csv,
		"--provenance push --cones off":    csv,
		"--unordered --warmup 1K --events": csv,
		"--emit jsonl":                     jsonl,
		"--emit json":                      jsonl,
		"--emit map":                       "n=0 label=row 0\nn=2 label=row 2\n",
		"--emit TILE:label --outputs n":    "row 0\nrow 2\n",
		"--emit none":                      "",
		"--cycles 0":                       "n,label\n",
		"--start 1K --outputs n":           "n\n2000\n2002\n",
		"--outputs step,cycle":             "step,cycle\n2,0\n2,1\n",
		"--output n":                       "n\n0\n2\n",
		"--outputs n step=5 step=7":        "n\n0\n7\n",
		"--outputs n --set step=9 step=7":  "n\n0\n9\n",
		"--outputs n cycle=4":              "n\n8\n8\n",

		"--outputs cycle --start 18446744073709551615": "cycle\n18446744073709551615\n0\n",
	} {
		assert.Equal(t, result{stdout: want}, runSource(t, sample, "--cycles 2 "+flags), flags)
	}
	assert.Equal(t, result{stdout: "label,n\nrow 3,3\n"},
		pdrun(t, sample, "run", "-", " step = 3 ", "--outputs", " label , n,", "--start", "1", "--cycles", "1"))
	assert.Equal(t, 11, strings.Count(runSource(t, sample, "").stdout, "\n"), "ten cycles by default")
}

func TestSpreadsheet(t *testing.T) {
	const src = "input cycle: u64\ncell := \"=1+{cycle}\"\n"
	assert.Equal(t, "cell\n=1+0\n", runSource(t, src, "--cycles 1").stdout)
	assert.Contains(t, runSource(t, src, "--cycles 1 --spreadsheet").stdout, "'=1+0")
}

func TestSameBytesForAnyFibersAndChunks(t *testing.T) {
	for _, cycles := range []int{0, 1, 100003} {
		want := []byte("n,label\n")
		for i := range cycles {
			want = fmt.Appendf(want, "%d,row %[1]d\n", 2*(i+5))
		}
		for _, fibers := range []int{1, 3, 200} {
			for _, chunk := range []string{"", "--chunk 37", "--chunk 1Ki", "--chunk 1G"} {
				flags := fmt.Sprintf("--start 5 --cycles %d --fibers %d %s", cycles, fibers, chunk)
				got := runSource(t, sample, flags)
				require.Equal(t, statusOK, got.status, got.stderr)
				if got.stdout != string(want) { // too long to print
					t.Errorf("%s: the output differs", flags)
				}
			}
		}
	}
}

func TestOutExtensionChoosesTheFormat(t *testing.T) {
	for _, c := range []struct{ name, flags, want string }{
		{"a.csv", "", "n\n0\n"},
		{"a.txt", "", "n\n0\n"},
		{"a.JSONL", "", "{\"n\":0}\n"},
		{"a.json", "", "[\n{\"n\":0}\n]\n"},
		{"a.json", "--cycles 0", "[]\n"},
		{"a.json", "--emit json", "{\"n\":0}\n"},
		{"a.tsv", "--outputs label", "n\tlabel\n0\trow 0\n"},
		{"a.xml", "--emit tile:label", "row 0\n"},
		{"a.map", "", "n=0\n"},
		{"a.jsonl", "--emit csv", "n\n0\n"},
		{"a.jsonl", "--cycles 0", ""},
	} {
		out := tempFile(t, c.name, "older and longer contents\n")
		assert.Equal(t, result{}, runSource(t, sample, "--cycles 1 --outputs n --out "+out+" "+c.flags), c)
		assert.Equal(t, c.want, contents(t, out), c)
	}
}

func TestMistakesLeaveOutUntouched(t *testing.T) {
	for _, c := range []struct {
		src, flags string
		status     int
		want       []string
	}{
		{"input cycle: u64\nx := hsah(cycle)\n", "", statusFailure, []string{"<stdin>:2:6", "x := hsah(cycle)", "^", "hash"}},
		{sample, "--outputs lable", statusFailure, []string{"lable", "label"}},
		{sample, "--outputs lable --cycles 0 --emit jsonl", statusFailure, []string{"lable"}},
		{sample, "--emit tile:nope", statusFailure, []string{"nope"}},
		{sample, "--output nope", statusFailure, []string{"nope"}},
		{sample, "stpe=1", statusFailure, []string{"stpe"}},
		{sample, "step=many", statusFailure, []string{"many"}},
		{sample, "step", statusFailure, []string{"NAME=VALUE"}},
		{sample, "--fibers 1G", statusUsage, []string{"fibers"}},
		{sample, "--cycles lots", statusUsage, []string{"--cycles", "pdrun run --help"}},
		{sample, "--emit xml", statusUsage, []string{"xml", "jsonl"}},
		{sample, "--emit tile:", statusUsage, []string{"tile:NAME"}},
		{sample, "--emit jsonl --spreadsheet", statusUsage, []string{"--spreadsheet"}},
		{sample, "--engine v8", statusUsage, []string{"interpreter"}},
		{sample, "--outputs ,", statusUsage, []string{"--outputs"}},
		{sample, "--bogus", statusUsage, []string{"--bogus"}},
		{strings.Repeat(" ", maxSourceBytes+1), "", statusFailure, []string{"limited"}},
	} {
		out := tempFile(t, "out.csv", "precious")
		got := runSource(t, c.src, "--out "+out+" "+c.flags)
		assert.Equal(t, c.status, got.status, c.flags)
		assert.Empty(t, got.stdout, c.flags)
		for _, want := range c.want {
			assert.Contains(t, got.stderr, want, c.flags)
		}
		assert.Equal(t, "precious", contents(t, out), c.flags)
	}
}

func TestOutMayNotBeTheProgram(t *testing.T) {
	program := tempFile(t, "p.polydat", sample)
	link := filepath.Join(t.TempDir(), "link.csv")
	require.NoError(t, os.Symlink(program, link))
	for _, out := range []string{program, link} {
		got := pdrun(t, "", "run", program, "--out", out)
		assert.Equal(t, statusUsage, got.status)
		assert.Contains(t, got.stderr, "overwrite the program")
	}
	assert.Equal(t, sample, contents(t, program))
}

func TestFileErrorsNameThePath(t *testing.T) {
	dir := t.TempDir()
	missing := filepath.Join(dir, "no", "such")
	for _, args := range [][]string{{missing}, {dir}, {"-", "--out", missing}, {"-", "--out", dir}} {
		got := pdrun(t, sample, append([]string{"run"}, args...)...)
		assert.Equal(t, statusFailure, got.status, args)
		assert.Contains(t, got.stderr, args[len(args)-1])
	}
}

func TestFullDisk(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("no /dev/full on this system")
	}
	for _, flags := range []string{"--cycles 0", "--cycles 1 --emit jsonl", "--cycles 1T"} {
		got := runSource(t, sample, "--out /dev/full "+flags)
		assert.Equal(t, statusFailure, got.status, flags)
		assert.Contains(t, got.stderr, "no space left", flags)
	}
}

func TestFailingFunctionNamesWireAndCycle(t *testing.T) {
	got := runSource(t, "input cycle: u64\nbroken := mod(cycle, 0)\n", "--start 41")
	assert.Equal(t, statusFailure, got.status)
	assert.Contains(t, got.stderr, "broken")
	assert.Contains(t, got.stderr, "41")
}

func TestInterruptWhileReadingStdin(t *testing.T) {
	stdin, typist := io.Pipe()
	defer typist.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var stderr strings.Builder
	assert.Equal(t, statusInterrupted, execute(ctx, []string{"run", "-"}, stdin, io.Discard, &stderr))
	assert.Equal(t, "interrupted\n", stderr.String())
}

func TestReportsGoToStderr(t *testing.T) {
	rows := runSource(t, sample, "").stdout
	for flags, want := range map[string]string{
		"--timing": "cycles:  10", "--timing text": "cycles/s", "--timing step=2": "cycles/s", "--stats": "columns: 2",
	} {
		got := runSource(t, sample, flags)
		assert.Equal(t, rows, got.stdout, flags)
		assert.Contains(t, got.stderr, want, flags)
	}
	for flags, cycles := range map[string]uint64{"--timing json": 10, "--timing=json --cycles 0": 0} {
		var report timing
		require.NoError(t, json.Unmarshal([]byte(runSource(t, sample, "--fibers 3 "+flags).stderr), &report))
		assert.Equal(t, cycles, report.Cycles)
		assert.Equal(t, 3, report.Fibers)
		assert.Positive(t, report.Wall)
	}
}

func TestCommandLine(t *testing.T) {
	for _, flag := range []string{"--version", "-V"} {
		assert.Equal(t, result{stdout: "pdrun " + buildVersion() + "\n"}, pdrun(t, "", flag))
	}
	help := pdrun(t, "", "run", "--help").stdout
	assert.Contains(t, help, "--cycles N")
	assert.NotContains(t, help, "provenance")
	assert.Equal(t, statusUsage, pdrun(t, "", "run").status)
	assert.Equal(t, statusUsage, pdrun(t, "", "rnu").status)
}
