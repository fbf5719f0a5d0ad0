package jsontext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxDepth is how deep arrays and objects may nest, as in Polydat.
const maxDepth = 127

// AppendCanonical appends the canonical form of a JSON document. After an error it returns dst as it was.
func AppendCanonical(dst []byte, text string) ([]byte, error) {
	return form{}.appendDocument(dst, text)
}

// AppendExact is AppendCanonical, but leaves each number as it is written.
func AppendExact(dst []byte, text string) ([]byte, error) {
	return form{exact: true}.appendDocument(dst, text)
}

type form struct{ exact bool }

func (f form) appendDocument(dst []byte, text string) ([]byte, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, value.Raw(text)); err != nil {
		return dst, fmt.Errorf("bad JSON: %w", err)
	}
	out, err := f.appendValue(dst, value.View(compact.Bytes()), maxDepth)
	if err != nil {
		return dst, fmt.Errorf("bad JSON: %w", err)
	}
	return out, nil
}

// appendValue takes text that is valid and compact, which is all that the walkers need.
func (f form) appendValue(dst []byte, text string, depth int) ([]byte, error) {
	switch c := text[0]; {
	case c == '"':
		return appendString(dst, text)
	case c == 't' || c == 'f' || c == 'n' || f.exact && IsNumber(text):
		return append(dst, text...), nil
	case c != '[' && c != '{':
		return appendNumber(dst, text)
	case depth == 0:
		return nil, fmt.Errorf("nested more than %d levels deep", maxDepth)
	default:
		return f.appendContainer(dst, text, depth-1)
	}
}

func (f form) appendContainer(dst []byte, text string, depth int) ([]byte, error) {
	start := len(dst)
	dst = append(dst, text[0])
	// Keys and values are handled alike: each is followed by its colon, comma or closing bracket.
	for rest := text[1:]; rest != ""; {
		item, _ := cut(rest[:len(rest)-1])
		if item != "" {
			var err error
			if dst, err = f.appendValue(dst, item, depth); err != nil {
				return nil, err
			}
		}
		dst, rest = append(dst, rest[len(item)]), rest[len(item)+1:]
	}
	if text[0] == '[' {
		return dst, nil
	}
	end := len(dst)
	dst = AppendMerged(dst, value.View(dst[start:]))
	return append(dst[:start], dst[end:]...), nil
}

func appendString(dst []byte, quoted string) ([]byte, error) {
	if !strings.Contains(quoted, `\`) && utf8.ValidString(quoted) {
		return append(dst, quoted...), nil
	}
	var s string
	if err := json.Unmarshal(value.Raw(quoted), &s); err != nil {
		return nil, err
	}
	return value.AppendJSON(dst, value.OfStr(s)), nil
}

func appendNumber(dst []byte, number string) ([]byte, error) {
	if isInteger(number) {
		return append(dst, number...), nil
	}
	x, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return nil, fmt.Errorf("the number %.40s is out of range", number)
	}
	return value.AppendJSONFloat(dst, x), nil
}

// isInteger reports whether a u64 or an i64 holds the number. Only a float holds -0.
func isInteger(number string) bool {
	if strings.ContainsAny(number, ".eE") {
		return false
	}
	digits, negative := strings.CutPrefix(number, "-")
	n, err := strconv.ParseUint(digits, 10, 64)
	return err == nil && (!negative || n > 0 && n <= 1<<63)
}
