package main

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/fiber/emit/arrow"
	"github.com/pdrun/pdrun/fiber/emit/parquet"
	"github.com/pdrun/pdrun/kernel/link/runfiles"
)

const formatNames = "csv, tsv, jsonl, map, sql, parquet, arrow, tile:NAME or none"

// formatFlags say what a row looks like.
type formatFlags struct {
	emit, delimiter, table, partitionBy, compression string
	outputs                                          []string
	spreadsheet, noHeader                            bool
	// extension is the one that suits the format, which resolve sets.
	extension string
	// ownTable is the SQL name of a workload's table, which needs no --table.
	ownTable string
}

func (f *formatFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.emit, "emit", "", "row `FORMAT`: "+formatNames+" (default: by the extension of --out, else csv)")
	flags.StringSliceVar(&f.outputs, "outputs", nil, "the columns, as comma-separated `NAMES` or patterns such as 'user_*' (default: every output)")
	flags.BoolVar(&f.noHeader, "no-header", false, "in CSV and TSV, leave out the header")
	flags.StringVar(&f.delimiter, "delimiter", "", "in CSV, the `CHARACTER` between cells, or tab (default: a comma)")
	flags.BoolVar(&f.spreadsheet, "spreadsheet", false, "in CSV, keep text that starts like a formula as text")
	flags.StringVar(&f.table, "table", "", "in SQL, the `NAME` of the table (default: that of the --out file)")
	flags.StringVar(&f.compression, "compression", "", "in Parquet, the `CODEC`: snappy, zstd or none (default: snappy)")
	flags.StringVar(&f.partitionBy, "partition-by", "", "make --out a folder, with a subfolder for each value of `COLUMN`")
}

// resolve gives the format and the columns for rows that go to path. Nil columns are the program's own.
func (f *formatFlags) resolve(path string) (emit.Format, []string, error) {
	path = filepath.Clean(path) // A folder's name may end in a slash.
	ext := filepath.Ext(path)
	compress := compressor(ext)
	if compress == nil {
		return f.uncompressed(path)
	}
	format, columns, err := f.uncompressed(strings.TrimSuffix(path, ext))
	if err != nil {
		return nil, nil, err
	}
	if !emit.IsText(format) {
		return nil, nil, usagef("only a text format can be compressed: leave %s off the name", ext)
	}
	f.extension += strings.ToLower(ext)
	return compress(format), columns, nil
}

// compressor gives nil for an extension that asks for no compression.
func compressor(ext string) func(emit.Format) emit.Format {
	return map[string]func(emit.Format) emit.Format{".gz": emit.Gzip, ".zst": emit.Zstd}[strings.ToLower(ext)]
}

func (f *formatFlags) uncompressed(path string) (format emit.Format, columns []string, err error) {
	if columns, err = f.columns(); err != nil {
		return format, nil, err
	}
	name, err := f.nameFor(path)
	if err != nil {
		return nil, nil, err
	}
	kind := strings.ToLower(name)
	if kind == "json" && f.emit != "" { // To Polydat, --emit json means JSON Lines.
		kind = "jsonl"
	}
	f.extension = "." + kind
	plain := map[string]func() emit.Format{
		"tsv": emit.TSV, "json": emit.JSON, "jsonl": emit.JSONL, "map": emit.Map, "arrow": arrow.Format, "none": emit.None,
	}[kind]
	switch _, tile, _ := strings.Cut(name, ":"); {
	case plain != nil:
		format = plain()
	case kind == "csv":
		format, err = f.csv()
	case kind == "parquet":
		format, err = f.parquet()
	case kind == "sql":
		format, err = f.sql(path)
	case strings.HasPrefix(kind, "tile:") && strings.TrimSpace(tile) != "":
		format, columns, f.extension = emit.Text(), []string{strings.TrimSpace(tile)}, cmp.Or(filepath.Ext(path), ".txt")
	default:
		return nil, nil, usagef("cannot write %q: --emit takes %s", name, formatNames)
	}
	switch {
	case f.spreadsheet && kind != "csv":
		err = usagef("--spreadsheet applies to csv, not to %s", name)
	case f.delimiter != "" && kind != "csv":
		err = usagef("--delimiter applies to csv, not to %s", name)
	case f.noHeader && kind != "csv" && kind != "tsv":
		err = usagef("--no-header applies to csv and tsv, not to %s", name)
	case f.compression != "" && kind != "parquet":
		err = usagef("--compression applies to parquet, not to %s: a text format is compressed if its name ends in .gz or .zst", name)
	case f.table != "" && kind != "sql":
		err = usagef("--table applies to sql, not to %s", name)
	}
	return format, columns, err
}

func (f *formatFlags) csv() (emit.Format, error) {
	format := emit.CSV()
	if f.spreadsheet {
		format = emit.Spreadsheet()
	}
	delimiter := []rune(cmp.Or(f.delimiter, ","))
	if f.delimiter == `\t` || strings.EqualFold(f.delimiter, "tab") {
		delimiter = []rune{'\t'}
	}
	if len(delimiter) != 1 {
		return nil, usagef("--delimiter takes one character, or tab, not %q", f.delimiter)
	}
	format, err := emit.Delimited(format, delimiter[0])
	if err != nil {
		return nil, usagef("--delimiter: %v", err)
	}
	return format, nil
}

func (f *formatFlags) parquet() (emit.Format, error) {
	compression, ok := map[string]parquet.Compression{
		"": parquet.Snappy, "snappy": parquet.Snappy, "zstd": parquet.Zstd, "none": parquet.Uncompressed,
	}[strings.ToLower(f.compression)]
	if !ok {
		return nil, usagef("--compression takes snappy, zstd or none, not %q", f.compression)
	}
	return parquet.Options{Compression: compression, Version: buildVersion()}.Format(), nil
}

func (f *formatFlags) sql(path string) (emit.Format, error) {
	table := cmp.Or(f.table, f.ownTable)
	if ext := filepath.Ext(path); table == "" && strings.EqualFold(ext, ".sql") {
		table = strings.TrimSuffix(filepath.Base(path), ext)
	}
	if table == "" {
		return nil, usagef("SQL needs the name of its table: give --table NAME")
	}
	format, err := emit.SQL(table)
	if err != nil {
		return nil, usagef("--table: %v", err)
	}
	return format, nil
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
		cure = "--out writes .csv, .tsv, .json, .jsonl, .map and .sql, each also with .gz or .zst, and .parquet and .arrow"
		// A tile can be in one of these text formats, so --emit allows them.
		otherText = ".arff .cql .edn .geojson .htm .html .ini .js .json5 .jsonc .ldif .markdown .md .ndxml .prn .proto .psv .rdf " +
			".rtf .ssv .svg .tex .toml .ttl .xml .yaml .yml"
	)
	ext, promised := strings.ToLower(filepath.Ext(path)), promisedFormat(path)
	name := cmp.Or(f.emit, promised, "csv")
	suiting, packed := map[string][]string{"parquet": {".parquet", ".parq", ".pq"}, "arrow": {".arrow", ".feather", ".ipc"}}[strings.ToLower(name)]
	if slices.Contains(suiting, ext) || f.emit == "" && f.delimiter != "" && (ext == ".psv" || ext == ".ssv") {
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

// promisedFormat names the format that a path's extension stands for, if it stands for one.
func promisedFormat(path string) string {
	return map[string]string{
		".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl", ".ldjson": "jsonl",
		".map": "map", ".sql": "sql", ".parquet": "parquet", ".arrow": "arrow", ".feather": "arrow",
	}[strings.ToLower(filepath.Ext(path))]
}

func (f *formatFlags) printsNothing() bool { return strings.EqualFold(f.emit, "none") }
