// Package files is the functions that read CSV, JSON Lines and text files. A file is parsed once for all the calls that
// read it, and each call copies out its own entries when its body is built.
package files

import (
	"errors"
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxRows is the limit on the entries of a table, each of which takes a word.
const maxRows = value.MaxSize / 8

// csvSettings are the last parameters of every CSV function.
const csvSettings = `const separator: str = "", const rows: str = ""`

var errNoRows = errors.New("the file has no data rows")

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Data files", Decls: []fn.Decl{
		{
			Name: "csv_field", Build: build(csvField),
			Sig: "(ordinal: u64, const filename: str, const column: str, " + csvSettings + ") -> str",
			Doc: "One cell of a CSV file's data row, wrapping round; column is a header name, or a position from \"0\".",
		},
		{
			Name: "csv_row", Sig: "(ordinal: u64, const filename: str, " + csvSettings + ") -> str", Build: build(csvRow),
			Doc: "A data row of a CSV file as it is written, wrapping round.",
		},
		{
			Name: "csv_row_count", Sig: "(const filename: str, " + csvSettings + ") -> u64", Build: build(csvRowCount),
			Doc: "How many data rows a CSV file has.",
		},
		{
			Name: "jsonl_field", Sig: "(ordinal: u64, const filename: str, const path: str) -> str", Build: build(jsonlField),
			Traits: fn.GivesNone,
			Doc:    "What a path such as \"tags.0\" reaches in a record of a JSON Lines file, wrapping round; None for null or nothing.",
		},
		{
			Name: "jsonl_row", Sig: "(ordinal: u64, const filename: str) -> str", Build: build(jsonlRow),
			Doc: "A record of a JSON Lines file as it is written, wrapping round.",
		},
		{
			Name: "jsonl_row_count", Sig: "(const filename: str) -> u64", Build: build(jsonlRowCount),
			Doc: "How many records a JSON Lines file has.",
		},
		{
			Name: "file_line_at", Sig: "(index: u64, const filename: str) -> str", Build: build(fileLineAt),
			Doc: "A line of a text file, which may be an empty one, wrapping round.",
		},
	}}
}

// call is a call whose first constant names a file.
type call struct {
	*fn.Call
	// parsed is the bytes of text that were parsed for this call, and not for an earlier one.
	parsed int
}

func build(makeBody func(*call) (fn.Body, error)) func(*fn.Call) (fn.Body, error) {
	return func(site *fn.Call) (fn.Body, error) {
		c := &call{Call: site}
		body, err := makeBody(c)
		if err != nil {
			return fn.Body{}, fmt.Errorf("%s: %w", c.Str(0), err)
		}
		return body.Sized(c.parsed), nil
	}
}

// pick makes the body that gives one of so many entries, wrapping round.
func pick(count int, entry func(i int) string) (fn.Body, error) {
	if count == 0 {
		return fn.Body{}, errNoRows
	}
	entries, size := gather(count, entry)
	n := uint64(count)
	return fn.Pick(entries, func(i uint64) int { return int(i % n) }).Sized(size), nil
}

// gather lists the entries, and gives the size of a table of them.
func gather(count int, entry func(i int) string) (entries []string, size int) {
	entries = make([]string, count)
	for i := range entries {
		entries[i] = entry(i)
		size += 8 + len(entries[i])
	}
	return entries, size
}

func countOf(rows int) fn.Body { return fn.Constant(value.OfU64(uint64(rows))) }
