package redis

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"strconv"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/link"
)

// decoder turns replies into JSON. The library has already checked their framing. Its own values would lose the order of a
// map, and the digits of a double.
type decoder struct {
	rest, body []byte
	// binary makes every bulk string hex, but for a map's keys. SawBinary says that one that was to be text is not UTF-8.
	binary, sawBinary bool
	// refusal is the first error that was met, at any depth.
	refusal []byte
}

// value appends the next reply, and gives the number of its items.
func (d *decoder) value() (count uint64) {
	kind, line := d.line()
	switch kind {
	case '*', '~', '>', '%', '|':
		return d.aggregate(kind, line)
	case '$', '=', '!':
		size, _ := strconv.Atoi(string(line))
		if size < 0 {
			return d.null()
		}
		line, d.rest = d.rest[:size], d.rest[size+2:]
	}
	switch kind {
	case '_':
		return d.null()
	case '#':
		d.body = strconv.AppendBool(d.body, string(line) == "t")
	case ':', ',', '(':
		if line = bytes.TrimPrefix(line, []byte("+")); json.Valid(line) {
			d.body = append(d.body, line...)
		} else { // It is inf or nan.
			d.text(line, false)
		}
	case '=':
		d.text(line[min(len("txt:"), len(line)):], false)
	case '-', '!':
		if d.refusal == nil {
			d.refusal = line
		}
		d.text(line, false)
	default:
		d.text(line, d.binary && kind == '$')
	}
	return 1
}

func (d *decoder) line() (kind byte, line []byte) {
	end := bytes.IndexByte(d.rest, '\n')
	kind, line, d.rest = d.rest[0], d.rest[1:end-1], d.rest[end+1:]
	return kind, line
}

func (d *decoder) null() (count uint64) {
	d.body = append(d.body, "null"...)
	return 0
}

func (d *decoder) text(text []byte, asHex bool) {
	if !asHex && !utf8.Valid(text) {
		asHex, d.sawBinary = true, true
	}
	if d.body = append(d.body, '"'); asHex {
		d.body = hex.AppendEncode(d.body, text)
	} else {
		d.body = link.AppendJSONEscaped(d.body, text)
	}
	d.body = append(d.body, '"')
}

func (d *decoder) aggregate(kind byte, line []byte) (count uint64) {
	count, err := strconv.ParseUint(string(line), 10, 64)
	if err != nil { // It is -1.
		return d.null()
	}
	start, brackets := len(d.body), "[]"
	if kind == '%' || kind == '|' {
		brackets = "{}"
	}
	d.body = append(d.body, brackets[0])
	for i := range count {
		if i > 0 {
			d.body = append(d.body, ',')
		}
		if brackets == "{}" {
			d.key()
		}
		d.value()
	}
	if d.body = append(d.body, brackets[1]); kind == '|' { // Attributes only describe the reply that follows them.
		d.body = d.body[:start]
		return d.value()
	}
	return count
}

// key appends the name of a map's member, and its colon. A key that is no string is named by its JSON.
func (d *decoder) key() {
	start, binary := len(d.body), d.binary
	d.binary = false
	d.value()
	if d.binary = binary; d.body[start] != '"' {
		text := bytes.Clone(d.body[start:])
		d.body = d.body[:start]
		d.text(text, false)
	}
	d.body = append(d.body, ':')
}
