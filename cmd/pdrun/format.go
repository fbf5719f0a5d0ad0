package main

import (
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/fiber/emit/parquet"
)

// formatFlags say what a row looks like.
type formatFlags struct {
	emit        string
	outputs     []string
	spreadsheet bool
}

func (f *formatFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.emit, "emit", "", "row `FORMAT`: csv, jsonl, map, parquet, tile:NAME or none (default: by the extension of --out, else csv)")
	flags.StringSliceVar(&f.outputs, "outputs", nil, "the columns, as comma-separated `NAMES` (default: every output)")
	flags.BoolVar(&f.spreadsheet, "spreadsheet", false, "in CSV, keep text that starts like a formula as text")
}

// resolve gives the format and the columns for rows that go to path. Nil columns are the program's own.
func (f *formatFlags) resolve(path string) (emit.Format, []string, error) {
	ext := filepath.Ext(path)
	compress := map[string]func(emit.Format) emit.Format{".gz": emit.Gzip, ".zst": emit.Zstd}[strings.ToLower(ext)]
	if compress == nil {
		return f.uncompressed(path)
	}
	format, columns, err := f.uncompressed(strings.TrimSuffix(path, ext))
	if !emit.IsText(format) {
		return nil, nil, usagef("Parquet is compressed inside the file: leave %s off its name", ext)
	}
	return compress(format), columns, err
}

func (f *formatFlags) uncompressed(path string) (format emit.Format, columns []string, err error) {
	if columns, err = f.columns(); err != nil {
		return format, nil, err
	}
	name := f.emit
	if name == "" {
		name = formatOfPath(path)
	}
	kind, tile, hasTile := strings.Cut(name, ":")
	kind, tile = strings.ToLower(kind), strings.TrimSpace(tile)
	switch {
	case kind == "tile" && tile != "":
		format, columns = emit.Text(), []string{tile}
	case kind == "csv" && !hasTile && f.spreadsheet:
		return emit.Spreadsheet(), columns, nil
	case kind == "csv" && !hasTile:
		format = emit.CSV()
	case (kind == "jsonl" || kind == "json") && !hasTile:
		format = emit.JSONL()
	case kind == "map" && !hasTile:
		format = emit.Map()
	case kind == "parquet" && !hasTile:
		format = parquet.Format()
	case kind == "none" && !hasTile:
		format = emit.None()
	default:
		return format, nil, usagef("cannot write %q: --emit takes csv, jsonl, map, parquet, tile:NAME or none", name)
	}
	if f.spreadsheet {
		return format, nil, usagef("--spreadsheet applies to csv, not to %s", name)
	}
	return format, columns, nil
}

func (f *formatFlags) columns() ([]string, error) {
	var columns []string
	for _, name := range f.outputs {
		if name = strings.TrimSpace(name); name != "" {
			columns = append(columns, name)
		}
	}
	if f.outputs != nil && columns == nil {
		return nil, usagef("--outputs names no column")
	}
	return columns, nil
}

func formatOfPath(path string) string {
	switch ext := strings.ToLower(filepath.Ext(path)); ext {
	case ".jsonl", ".json", ".ndjson":
		return "jsonl"
	case ".map", ".parquet":
		return ext[1:]
	default:
		return "csv"
	}
}

func (f *formatFlags) printsNothing() bool { return strings.EqualFold(f.emit, "none") }
