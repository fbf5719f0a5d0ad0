package files

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// jsonLines is a parsed JSON Lines file.
type jsonLines struct {
	lineList
	// mu guards the branches, which are split when a path first goes through them.
	mu   sync.Mutex
	root branch
}

func parseJSONLines(text string) (*jsonLines, error) {
	file := &jsonLines{lineList: lineList{size: len(text)}}
	var compact []byte
	for n, line := range lines(text) {
		if isBlank(line) {
			continue
		}
		var err error
		if compact, err = jsontext.AppendExact(compact[:0], line); err != nil {
			return nil, fmt.Errorf("line %d: %w; each line must hold one whole JSON value", n, err)
		}
		record := line
		if string(compact) != line {
			record = string(compact)
		}
		file.root.values = append(file.root.values, jsonValue{len(file.lines), record})
		file.lines = append(file.lines, line)
	}
	return file, nil
}

func jsonlRow(c *call) (fn.Body, error) {
	file, err := load(c, "jsonl", parseJSONLines)
	if err != nil {
		return fn.Body{}, err
	}
	return file.pick()
}

func jsonlRowCount(c *call) (fn.Body, error) {
	file, err := load(c, "jsonl", parseJSONLines)
	if err != nil {
		return fn.Body{}, err
	}
	return countOf(len(file.lines)), nil
}

func jsonlField(c *call) (fn.Body, error) {
	file, err := load(c, "jsonl", parseJSONLines)
	if err != nil {
		return fn.Body{}, err
	}
	if len(file.lines) == 0 {
		return fn.Body{}, errNoRows
	}
	found, err := file.follow(c.Str(1))
	if err != nil {
		return fn.Body{}, err
	}
	absent := make([]bool, len(found))
	for i, text := range found {
		absent[i] = text == "" || text == "null"
	}
	entry := func(i int) string { return plain(found[i]) }
	if !slices.Contains(absent, true) {
		return pick(len(found), entry)
	}
	entries, size := gather(len(found), entry)
	return fn.General(func(r *fn.Row) error {
		i := r.Word(0) % uint64(len(entries))
		if absent[i] {
			return r.Set(0, value.Value{})
		}
		return r.Set(0, value.OfStr(entries[i]))
	}).Sized(size), nil
}

// plain gives a string's own text, and any other value as it is.
func plain(text string) string {
	if !strings.HasPrefix(text, `"`) {
		return text
	}
	if !strings.Contains(text, `\`) {
		return text[1 : len(text)-1]
	}
	return jsontext.Unquote(text)
}
