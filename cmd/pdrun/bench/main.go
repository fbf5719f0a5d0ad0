// Command bench measures pdrun against its peers and prints each ratio beside its target.
// Run it from its own folder, as `make bench` does.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// groups lists every row. A new group is a file, and a line here.
func groups() []group {
	return []group{
		polydatRows(), traversalRows(), pullRows(), columnRows(), textRows(), nullRows(), cellRows(), drawRows(), tileRows(), loadRows(), httpRows(), shapingRows(), postgresRows(),
		cqlRows(),
		mysqlSelectRows(), redisRows(),
		startupRows(), fiberRows(), memoryRows(), parquetRows(), metricsRows(), scopeRows(), compileRows(), workerRows(), tpchRows(),
	}
}

func main() {
	only := flag.String("only", "", "comma-separated `names` of rows or groups (default: all)")
	raw := flag.Bool("raw", false, "print figures as JSON, measured in this very build")
	write := flag.Bool("write", false, "put the figures in the table and the chart of docs/performance.md")
	flag.Parse()
	if err := run(*only, *raw, *write); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(only string, raw, write bool) error {
	rows, err := pick(only)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "pdrun-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := &builder{dir: dir, built: map[string]string{}}

	const line = "%-18s %-60s %7s %16s %16s  %-19s %s\n"
	if !raw {
		fmt.Printf(line, "ROW", "WORK", "RATIO", "MEASURED", "AGAINST", "TARGET", "")
	}
	var results []result
	for _, r := range rows {
		if r.skip != "" {
			fmt.Printf(line, r.name, r.work, "", "", "", r.target, "skipped: "+r.skip)
			continue
		}
		measure := r.measure
		if r.tags != "" && !raw {
			measure = r.measureInOwnBuild
		}
		f, err := measure(b)
		if err = errors.Join(err, b.endRow()); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		if raw {
			if err := json.NewEncoder(os.Stdout).Encode(f); err != nil {
				return err
			}
			continue
		}
		r.work, b.remark = r.work+b.remark, ""
		results = append(results, result{r, f})
		ratio, held := r.target.judge(f)
		verdict := "MISSED"
		if held {
			verdict = "held"
		}
		fmt.Printf(line, r.name, r.work, fmt.Sprintf("%.3f", ratio),
			fmt.Sprintf("%.1f %s", f.Ours, r.unit), fmt.Sprintf("%.1f %s", f.Peer, r.unit), r.target, verdict)
	}
	if write {
		return writeDocs(filepath.Join(repoRoot, "docs"), results)
	}
	return nil
}

func pick(only string) ([]row, error) {
	names := strings.FieldsFunc(only, func(r rune) bool { return r == ',' || r == ' ' })
	var rows []row
	var known []string
	for _, g := range groups() {
		known = append(known, g.name)
		for _, r := range g.rows {
			known = append(known, r.name)
			if len(names) == 0 || slices.Contains(names, g.name) || slices.Contains(names, r.name) {
				rows = append(rows, r)
			}
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no row or group %q; there are: %s", name, strings.Join(known, ", "))
		}
	}
	return rows, nil
}
