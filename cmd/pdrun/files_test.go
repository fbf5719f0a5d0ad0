package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func inDirWith(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

// printing is a workload that prints x for four cycles.
func printing(binding, filename string) string {
	return fmt.Sprintf("params: {adapter: stdout, filename: %s}\nbindings: |\n  x := %s\n"+
		"phases:\n  p:\n    cycles: 4\n    concurrency: 1\n    ops:\n      o: {stmt: \"{x}\"}\n", filename, binding)
}

func TestAStoppedRunLeavesEveryOldFile(t *testing.T) {
	for _, c := range []struct {
		command string
		files   []string
	}{
		{"run p.polydat --cycles 4 --out a.csv", []string{"a.csv", "fft.jsonl"}},
		{"run w.yaml --report r.json", []string{"a.csv", "fft.jsonl", "r.json"}},
	} {
		for _, last := range []int{2, 3} {
			binding := fmt.Sprintf("fft_analyze(to_f64(in_range(cycle, 0, %d)), \"fft.jsonl\", 2)", last)
			inDirWith(t, map[string]string{
				"p.polydat": "x := " + binding, "w.yaml": printing(binding, "a.csv"), "a.csv": "old", "fft.jsonl": "old", "r.json": "old",
			})
			got := pdrun(t, "", strings.Fields(c.command)...)
			stopped := last == 2
			assert.Equal(t, stopped, got.status == statusFailure, got.stderr)
			for _, name := range c.files {
				stopped := stopped && name != "r.json" // The report of a stopped run is whole.
				assert.Equal(t, stopped, contents(t, name) == "old", name)
				assert.Equal(t, stopped, strings.Contains(got.stderr, name+".partial"), got.stderr)
				if stopped {
					assert.NotEmpty(t, contents(t, name+".partial"))
				} else {
					assert.NoFileExists(t, name+".partial")
				}
			}
		}
	}
}

func TestNoOutputReplacesAnInputOrAnotherOutput(t *testing.T) {
	const city = `csv_field(cycle, "cities.csv", "name")`
	files := map[string]string{
		"cities.csv": "name\nOslo\n", "lines.json": "one\n", "twice.polydat": "twice(n: u64) -> (out: u64) := {\n out := n * 2\n}\n",
		"city.polydat":   "x := " + city,
		"late.polydat":   "for f in 'cities.csv' { x := csv_field(cycle, f, \"name\") }",
		"module.polydat": "x := twice(cycle)",
		"fft.polydat":    "x := " + city + "\ny := fft_analyze(1.0, \"cities.csv\", 2)",
		"both.polydat":   `y := fft_analyze(1.0, "new.csv", 2)`,
		"city.yaml":      printing(city, "cities.csv"),
		"tls.yaml":       "params: {adapter: http, base_url: 'https://localhost', ca_file: lines.json}\nphases:\n  p:\n    ops:\n      o: {uri: /}\n",
		"self.yaml":      printing("cycle", "self.yaml"),
		"lines.yaml":     printing(`file_line_at(cycle, "lines.json")`, "new.json"),
	}
	inDirWith(t, files)
	for command, want := range map[string]string{
		"city.polydat --out ./cities.csv":              "would overwrite cities.csv",
		"late.polydat --out cities.csv":                "would overwrite cities.csv",
		"module.polydat --out twice.polydat":           "would overwrite twice.polydat",
		"fft.polydat":                                  "would overwrite cities.csv",
		"both.polydat --out new.csv":                   "the same file",
		"city.yaml":                                    "would overwrite cities.csv",
		"self.yaml":                                    "would overwrite the workload",
		"lines.yaml --report lines.json":               "would overwrite lines.json",
		"tls.yaml --report lines.json":                 "would overwrite lines.json",
		"lines.yaml --report new.json":                 "the same file",
		"lines.yaml --report r.json --report ./r.json": "twice",
	} {
		got := pdrun(t, "", strings.Fields("run "+command)...)
		assert.NotEqual(t, statusOK, got.status, command)
		assert.Contains(t, got.stderr, want, command)
	}
	for name, text := range files {
		assert.Equal(t, text, contents(t, name))
	}
}
