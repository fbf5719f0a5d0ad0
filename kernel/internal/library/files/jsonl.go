package files

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/outside"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func jsonlRows(_ *fn.Call, text string, add func(string)) error {
	for _, line := range lines(text) {
		if !isBlank(line) {
			add(line)
		}
	}
	return nil
}

func jsonlFields(c *fn.Call, text string, add func(string)) error {
	path, size := strings.Split(c.Str(1), "."), 0
	keys := make([]string, len(path))
	for i, step := range path {
		keys[i] = jsontext.Quote(step)
	}
	var record []byte
	for n, line := range lines(text) {
		if isBlank(line) {
			continue
		}
		var err error
		if record, err = jsontext.AppendCanonical(record[:0], line); err != nil {
			return fmt.Errorf("line %d: %w; each line must hold one whole JSON value", n, err)
		}
		found := value.View(record)
		for i, step := range path {
			found = child(found, step, keys[i])
		}
		field := plain(found)
		// Numbers can grow when they are written out.
		if size += len(field); size > value.MaxSize {
			return outside.ErrTooLarge
		}
		add(field)
	}
	return nil
}

// child is the member with the quoted key, or the element that step numbers, or else null.
func child(parent, step, key string) string {
	if member, ok := jsontext.Field(parent, key); ok {
		return member
	}
	if i, err := strconv.Atoi(step); err == nil {
		for element := range jsontext.Elements(parent) {
			if i == 0 {
				return element
			}
			i--
		}
	}
	return "null"
}

// plain copies canonical JSON, but gives a string's own text, and nothing for null.
func plain(canonical string) string {
	switch canonical[0] {
	case 'n':
		return ""
	case '"':
		return jsontext.Unquote(canonical)
	default:
		return strings.Clone(canonical)
	}
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }
