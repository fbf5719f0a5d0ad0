package cql

import (
	"encoding/binary"
	"errors"
	"regexp"
	"slices"
	"strings"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// literalKind tells the literals of collections apart. The server takes no question mark within one, so one that holds
// wires is bound as a whole.
type literalKind uint8

const (
	noLiteral literalKind = iota
	listLiteral
	setLiteral
	mapLiteral
)

// maxNesting is the depth of the deepest collection that is bound as a whole. It bounds the stack, and how often text is scanned.
const maxNesting = 32

// bareConstant is a UUID, a blob, a number or a boolean.
var bareConstant = regexp.MustCompile(`^(?i:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|0x[\da-f]*|-?\d+(?:\.\d+)?(?:e[-+]?\d+)?|true|false)`)

// takeLiteral binds the collection at the start of text, if it has wires and otherwise only constants. It gives the text after it.
func (p *parser) takeLiteral(text string) (rest string, ok bool) {
	if !p.binds || text[0] != '[' && text[0] != '{' || !p.wantsValue() {
		return text, false
	}
	holes := p.holes
	v, rest, ok := p.scanCollection(text, 1)
	taken := holes[:len(holes)-len(p.holes)]
	if !ok || len(taken) == 0 || slices.ContainsFunc(taken, func(h workload.Segment) bool { return h.Raw }) {
		p.holes = holes
		return text, false
	}
	v.wire = p.exprs[taken[0].Hole].Value
	p.params = append(p.params, v)
	p.write("?")
	p.pass("?")
	return rest, true
}

// scanItem reads a wire, a constant or a collection of those, with the blanks around it.
func (p *parser) scanItem(text string, depth int) (v term, rest string, ok bool) {
	if text = strings.TrimSpace(text); text == "" {
		return v, text, false
	}
	if text[0] == '[' || text[0] == '{' {
		v, rest, ok = p.scanCollection(text, depth+1)
		return v, strings.TrimSpace(rest), ok
	}
	if constant := bareConstant.FindString(text); constant != "" {
		return term{text: p.template(strings.ToLower(constant))}, strings.TrimSpace(text[len(constant):]), true
	}
	t, err := sqllex.CQL().Scan(text)
	switch {
	case err == nil && t.Kind == sqllex.String:
		v = term{text: p.template(t.Value), quoted: true}
	case err == nil && t.Text == sqllex.Hole:
		v = term{text: p.template(t.Text)}
	default:
		return v, text, false
	}
	v.wire = p.firstWire(v.text)
	return v, strings.TrimSpace(text[len(t.Text):]), true
}

func (p *parser) scanCollection(text string, depth int) (v term, rest string, ok bool) {
	if depth > maxNesting {
		return v, text, false
	}
	closer := "}"
	if v.collection = setLiteral; text[0] == '[' {
		v.collection, closer = listLiteral, "]"
	}
	rest, closed := strings.CutPrefix(strings.TrimSpace(text[1:]), closer)
	for !closed {
		var item term
		if item, rest, ok = p.scanItem(rest, depth); !ok {
			return v, rest, false
		}
		if v.items = append(v.items, item); v.collection == setLiteral && len(v.items) == 1 && strings.HasPrefix(rest, ":") {
			v.collection = mapLiteral
		}
		separator := v.separatorAfter(len(v.items) - 1)
		if rest, ok = strings.CutPrefix(rest, separator); !ok {
			if rest, closed = strings.CutPrefix(rest, closer); !closed || separator == ":" {
				return v, rest, false
			}
		}
	}
	return v, rest, true
}

func (t *term) separatorAfter(item int) string {
	if t.collection == mapLiteral && item%2 == 0 {
		return ":"
	}
	return ","
}

// appendLiteralConstant writes a collection with its values.
func (t *term) appendLiteralConstant(dst []byte, args []kernel.Value) (_ []byte, err error) {
	brackets := "{}"
	if t.collection == listLiteral {
		brackets = "[]"
	}
	dst = append(dst, brackets[0])
	for i := 0; i < len(t.items) && err == nil; i++ {
		if i > 0 {
			dst = append(dst, t.separatorAfter(i-1)+" "...)
		}
		dst, err = t.items[i].appendConstant(dst, args)
	}
	return append(dst, brackets[1]), err
}

func (b *boundValue) appendLiteral(dst []byte, t *term, info gocql.TypeInfo) (_ []byte, err error) {
	if vector, ok := info.(gocql.VectorType); ok && t.collection == listLiteral {
		return appendVector(dst, vector, len(t.items), func(i int) ([]byte, error) { return b.appendMember(nil, &t.items[i], vector.SubType) })
	}
	collection, ok := info.(gocql.CollectionType)
	if !ok || len(t.items) > 0 && (t.collection == mapLiteral) != (info.Type() == gocql.TypeMap) {
		return dst, errors.New("its column does not take this kind of collection")
	}
	count := len(t.items)
	if t.collection == mapLiteral {
		count /= 2
	}
	dst = binary.BigEndian.AppendUint32(dst, uint32(count)) //nolint:gosec // They are written out in a statement.
	for i := 0; i < len(t.items) && err == nil; i++ {
		start, itemType := len(dst), collection.Elem
		if t.separatorAfter(i) == ":" {
			itemType = collection.Key
		}
		dst, err = b.appendMember(append(dst, 0, 0, 0, 0), &t.items[i], itemType)
		putSize(dst[start:])
	}
	return dst, err
}

// appendMember encodes an item of a literal, which cannot be null.
func (b *boundValue) appendMember(dst []byte, t *term, info gocql.TypeInfo) ([]byte, error) {
	if t.isNull(b.args, info) {
		return dst, t.failure(errNullItem)
	}
	return b.appendTerm(dst, t, info)
}
