package main

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/fiber/emit/parquet"
	"github.com/pdrun/pdrun/kernel/link/runfiles"
)

// formatFlags say what a row looks like.
type formatFlags struct {
	emit        string
	outputs     []string
	spreadsheet bool
}

func (f *formatFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.emit, "emit", "", "row `FORMAT`: csv, tsv, jsonl, map, parquet, tile:NAME or none (default: by the extension of --out, else csv)")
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
	if err != nil {
		return nil, nil, err
	}
	if !emit.IsText(format) {
		return nil, nil, usagef("Parquet is compressed inside the file: leave %s off its name", ext)
	}
	return compress(format), columns, nil
}

func (f *formatFlags) uncompressed(path string) (format emit.Format, columns []string, err error) {
	if columns, err = f.columns(); err != nil {
		return format, nil, err
	}
	name, err := f.nameFor(path)
	if err != nil {
		return nil, nil, err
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
	case kind == "tsv" && !hasTile:
		format = emit.TSV()
	case kind == "json" && f.emit == "": // To Polydat, --emit json means JSON Lines.
		format = emit.JSON()
	case (kind == "jsonl" || kind == "json") && !hasTile:
		format = emit.JSONL()
	case kind == "map" && !hasTile:
		format = emit.Map()
	case kind == "parquet" && !hasTile:
		format = parquet.Format()
	case kind == "none" && !hasTile:
		format = emit.None()
	default:
		return format, nil, usagef("cannot write %q: --emit takes csv, tsv, jsonl, map, parquet, tile:NAME or none", name)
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

// nameFor names the format of the rows that go to path. It refuses a path that promises a format which they are not in.
func (f *formatFlags) nameFor(path string) (string, error) {
	const (
		cure = "--out writes .csv, .tsv, .json, .jsonl and .map, each also with .gz or .zst, and .parquet"
		// A tile can be in one of these text formats, so --emit allows them.
		otherText = ".arff .cql .edn .geojson .htm .html .ini .js .json5 .jsonc .ldif .markdown .md .ndxml .prn .proto .psv .rdf " +
			".rtf .sql .ssv .svg .tex .toml .ttl .xml .yaml .yml"
	)
	ext := strings.ToLower(filepath.Ext(path))
	promised := map[string]string{
		".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl", ".ldjson": "jsonl",
		".map": "map", ".parquet": "parquet",
	}[ext]
	name := cmp.Or(f.emit, promised, "csv")
	packed := strings.EqualFold(name, "parquet")
	if packed && slices.Contains([]string{".parquet", ".parq", ".pq"}, ext) {
		return name, nil
	}
	switch {
	case runfiles.CheckTextName(path) != nil, packed && (promised != "" || ext == ".txt" || slices.Contains(strings.Fields(otherText), ext)):
		return "", usagef("a %s file cannot hold the rows as %s: %s", ext, name, cure)
	case f.emit == "" && slices.Contains(strings.Fields(otherText), ext):
		return "", usagef("there is no format for %s: %s; for text of your own, use --emit tile:NAME", ext, cure)
	default:
		return name, nil
	}
}

func (f *formatFlags) printsNothing() bool { return strings.EqualFold(f.emit, "none") }
