// Package files is the functions that read CSV, JSON Lines and text files. Each call reads its file once, when its
// body is built.
package files

import (
	"fmt"
	"iter"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxRows is the limit on the entries of a table, each of which takes a word.
const maxRows = value.MaxSize / 8

// reader hands the entries of a file's text to add, in order.
type reader func(c *fn.Call, text string, add func(string)) error

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Data files", Decls: []fn.Decl{
		{
			Name: "csv_field", Sig: "(ordinal: u64, const filename: str, const column: str) -> str", Build: pick(csvFields),
			Doc: "One trimmed cell of a CSV file's data row, wrapping round; column is a header name, or a position from \"0\".",
		},
		{
			Name: "csv_row", Sig: "(ordinal: u64, const filename: str) -> str", Build: pick(csvRows),
			Doc: "A data row of a CSV file as it is written, wrapping round.",
		},
		{
			Name: "csv_row_count", Sig: "(const filename: str) -> u64", Build: count(csvRows),
			Doc: "How many data rows a CSV file has.",
		},
		{
			Name: "jsonl_field", Sig: "(ordinal: u64, const filename: str, const path: str) -> str", Build: pick(jsonlFields),
			Doc: "What a path such as \"tags.0\" reaches in a record of a JSON Lines file, wrapping round; empty for null or nothing.",
		},
		{
			Name: "jsonl_row", Sig: "(ordinal: u64, const filename: str) -> str", Build: pick(jsonlRows),
			Doc: "A record of a JSON Lines file as it is written, wrapping round.",
		},
		{
			Name: "jsonl_row_count", Sig: "(const filename: str) -> u64", Build: count(jsonlRows),
			Doc: "How many records a JSON Lines file has.",
		},
		{
			Name: "file_line_at", Sig: "(index: u64, const filename: str) -> str", Build: pick(textLines),
			Doc: "A line of a text file, which may be an empty one, wrapping round.",
		},
	}}
}

func pick(read reader) func(*fn.Call) (fn.Body, error) {
	return func(c *fn.Call) (fn.Body, error) {
		var entries []string
		size, err := load(c, read, func(entry string) { entries = append(entries, entry) })
		if err != nil {
			return fn.Body{}, err
		}
		n := uint64(len(entries))
		if n == 0 {
			return fn.Body{}, fmt.Errorf("%s: the file has no data rows", c.Str(0))
		}
		return fn.Pick(entries, func(i uint64) int { return int(i % n) }).Sized(size + 8*len(entries)), nil
	}
}

func count(read reader) func(*fn.Call) (fn.Body, error) {
	return func(c *fn.Call) (fn.Body, error) {
		var n uint64
		size, err := load(c, read, func(string) { n++ })
		return fn.Constant(value.OfU64(n)).Sized(size), err
	}
}

// load reads the file that the call's first constant names, and gives its size.
func load(c *fn.Call, read reader, add func(string)) (int, error) {
	text, err := readText(c.Outside, c.Dir, c.Str(0))
	if err == nil {
		err = read(c, text, add)
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", c.Str(0), err)
	}
	return len(text), nil
}

// lines yields each line without its end, numbered from 1.
func lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		n := 0
		for line := range strings.Lines(text) {
			if n++; !yield(n, strings.TrimSuffix(line, "\n")) {
				return
			}
		}
	}
}

func textLines(_ *fn.Call, text string, add func(string)) error {
	for _, line := range lines(text) {
		add(line)
	}
	return nil
}
