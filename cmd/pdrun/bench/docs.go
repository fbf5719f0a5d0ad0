package main

import (
	"errors"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/cpuid/v2"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

const (
	beginFigures = "<!-- begin figures: written by make bench-docs -->\n"
	endFigures   = "<!-- end figures -->\n"
)

// result is a row that was measured.
type result struct {
	row
	figures
}

// writeDocs rewrites the marked part of performance.md in dir, and the chart beside it.
func writeDocs(dir string, results []result) error {
	path := filepath.Join(dir, "performance.md")
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	head, rest, _ := strings.Cut(string(page), beginFigures)
	before, tail, ok := strings.Cut(rest, endFigures)
	if !ok {
		return errors.New(path + " lacks the markers around its figures")
	}
	first, others := splitRows()
	text, shown := table(first, results, before)
	rest, _ = table(others, results, before)
	if err := drawChart(filepath.Join(dir, "performance.svg"), shown); err != nil {
		return err
	}
	figures := "\n" + text + "\n![How many times as fast pdrun is as each peer](performance.svg)\n\n## The other rows\n\n" + rest +
		fmt.Sprintf("\nMeasured by `make bench-docs` on %s (%d logical CPUs, %s/%s), with %s.\n\n",
			cpuid.CPU.BrandName, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	return os.WriteFile(path, []byte(head+beginFigures+figures+endFigures+tail), 0o600)
}

// splitRows puts first the rows that users choose a tool by.
func splitRows() (first, others []row) {
	headline := []string{
		"polydat-users", "users-csv", "draws-csv", "tpch-lineitem", "parquet-lineitem", "parquet-users", "postgres-load", "postgres-select", "http-get",
	}
	first = make([]row, len(headline))
	for _, g := range groups() {
		for _, r := range g.rows {
			if i := slices.Index(headline, r.name); i >= 0 {
				first[i] = r
			} else {
				others = append(others, r)
			}
		}
	}
	return first, others
}

// table has a line for each row that has figures. A row that was not run keeps its line from before, which stays true
// because its two sides were measured together.
func table(rows []row, results []result, before string) (text string, shown []result) {
	text = "| Row | Work / against | Measured | Against | Ratio | Target |\n| --- | --- | ---: | ---: | ---: | --- |\n"
	for _, r := range rows {
		kept := regexp.MustCompile("(?m)^\\| `" + r.name + "` " + `\| (.*?) \| ([\d.]+) .*?\| ([\d.]+) .*\n`).FindStringSubmatch(before)
		if i := slices.IndexFunc(results, func(run result) bool { return run.name == r.name }); i >= 0 {
			text, shown = text+tableLine(results[i]), append(shown, results[i])
		} else if kept != nil {
			old := result{row: r}
			old.work = kept[1]
			old.Ours, _ = strconv.ParseFloat(kept[2], 64)
			old.Peer, _ = strconv.ParseFloat(kept[3], 64)
			text, shown = text+kept[0], append(shown, old)
		}
	}
	return text, shown
}

func tableLine(r result) string {
	ratio, held := r.target.judge(r.figures)
	shown, verdict := fmt.Sprintf("%.3g", ratio), ""
	if r.target.timesFaster > 0 {
		shown += " times"
	}
	if !held {
		verdict = ", **missed**"
	}
	return fmt.Sprintf("| `%s` | %s | %.1f %s | %.1f %s | %s | `%s`%s |\n", r.name, r.work, r.Ours, r.unit, r.Peer, r.unit, shown, r.target, verdict)
}

// drawChart has a bar for each row. On a log scale, bars start at 1.
func drawChart(path string, results []result) error {
	p := plot.New()
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 10}
	p.X.Label.Text = "times as fast as the peer (log scale)"
	p.X.Label.TextStyle.Font, p.X.Tick.Label.Font, p.Y.Tick.Label.Font = sans, sans, sans
	var names []string
	var ends plotter.XYLabels
	for _, r := range slices.Backward(results) {
		x, y := r.Peer/r.Ours, float64(len(names))
		bar, err := plotter.NewPolygon(plotter.XYs{{X: 1, Y: y - 0.35}, {X: x, Y: y - 0.35}, {X: x, Y: y + 0.35}, {X: 1, Y: y + 0.35}})
		if err != nil {
			return err
		}
		bar.Color, bar.Width = color.RGBA{R: 0x2b, G: 0x6c, B: 0xb0, A: 0xff}, 0
		p.Add(bar)
		names = append(names, r.name+"  ")
		ends.XYs, ends.Labels = append(ends.XYs, plotter.XY{X: max(x, 1), Y: y}), append(ends.Labels, fmt.Sprintf("%.1f×", x))
	}
	labels, err := plotter.NewLabels(ends)
	if err != nil {
		return err
	}
	labels.Offset = vg.Point{X: 4, Y: -3}
	for i := range labels.TextStyle {
		labels.TextStyle[i].Font = sans
	}
	p.Add(labels)
	p.NominalY(names...)
	var ticks plot.ConstantTicks
	for _, x := range []float64{0.5, 1, 2, 5, 10, 20, 50} {
		ticks = append(ticks, plot.Tick{Value: x, Label: fmt.Sprint(x)})
	}
	p.X.Min = min(p.X.Min, 0.5)
	p.X.Scale, p.X.Tick.Marker, p.X.Max = plot.LogScale{}, ticks, p.X.Max*1.3
	return p.Save(720, vg.Length(50+24*len(names)), path)
}
