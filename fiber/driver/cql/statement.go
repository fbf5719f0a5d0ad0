package cql

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// statement is CQL whose wires have each been given a part to play.
type statement struct {
	// verb is the first word, in upper case.
	verb   string
	pieces []piece
	// params are the values of its question marks.
	params []term
	// changesIfRepeated says that sending it twice may not give what sending it once does.
	changesIfRepeated bool
	// constantBytes is the length of the strings that are written in it.
	constantBytes int
	// latest is the last text rendered, kept so that an equal one is not allocated, and next is room to render in.
	latest string
	next   []byte
}

// term is a bare wire, or a quoted literal or a collection that holds wires.
type term struct {
	text workload.Template
	// document says that the quoted text is JSON.
	quoted, document bool
	// items are those of a collection, with a map's keys and values in turn.
	collection literalKind
	items      []term
	// wire is the first wire's expression, for messages.
	wire string
}

type piece struct {
	kind    pieceKind
	literal []byte
	term
}

type pieceKind uint8

const (
	fixed      pieceKind = iota // the literal
	pasted                      // {x!}
	wholeName                   // {table}
	partOfName                  // {table}_index
	quotedName                  // "{table}"
	constant                    // a value that is not bound
	number                      // a constant where only a number can stand, which a param may hold as text
	option                      // a constant of DDL, which may be a map, as a keyspace's replication is
)

var namePath = regexp.MustCompile(`^(?:\w+|"\w+")(?:\.(?:\w+|"\w+"))?$`)

func isName(text []byte) bool { return len(text) > 0 && isWord(text) || namePath.Match(text) }

func isWord(text []byte) bool {
	for _, c := range text {
		if (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && c != '_' {
			return false
		}
	}
	return true
}

func (s *statement) isDML() bool {
	return s.verb == "SELECT" || s.verb == "BEGIN" || s.writesRows()
}

func (s *statement) writesRows() bool {
	return s.verb == "INSERT" || s.verb == "UPDATE" || s.verb == "DELETE"
}

// render gives the text to send.
func (s *statement) render(args []kernel.Value) (_ string, err error) {
	s.next = s.next[:0]
	for i := range s.pieces {
		if s.next, err = s.pieces[i].appendTo(s.next, args); err != nil {
			return "", err
		}
	}
	if string(s.next) != s.latest {
		s.latest = string(s.next)
	}
	return s.latest, nil
}

func (p *piece) appendTo(dst []byte, args []kernel.Value) (_ []byte, err error) {
	switch p.kind {
	case fixed:
		return append(dst, p.literal...), nil
	case constant, number, option:
		v, _ := p.whole(args)
		if v.Type() == kernel.Str && (p.kind == option && isMapOfConstants(v.String()) || p.kind == number && numeral.MatchString(v.String())) {
			return append(dst, v.String()...), nil
		}
		return p.appendConstant(dst, args)
	default:
	}
	start := len(dst)
	if dst, err = driver.AppendText(dst, p.text, args); err != nil {
		return dst, err
	}
	switch text := dst[start:]; {
	case p.kind == quotedName:
		return quote(dst, start, `"`), nil
	case p.kind == wholeName && !isName(text), p.kind == partOfName && !isWord(text):
		return dst, fail.Bind(fmt.Errorf(
			"{%s} stands where a name belongs, so it must be letters, digits and '_', not %.60q; write {%[1]s!} to paste any text", p.wire, text))
	}
	return dst, nil
}

// whole gives the value of a term that is one wire.
func (t *term) whole(args []kernel.Value) (v kernel.Value, ok bool) {
	if !driver.IsHole(t.text) {
		return v, false
	}
	return args[t.text[0].Hole], true
}

// quote puts b[start:] within the mark, and doubles the marks in it.
func quote(b []byte, start int, mark string) []byte {
	text := bytes.ReplaceAll(b[start:], []byte(mark), []byte(mark+mark))
	return append(append(append(b[:start], mark...), text...), mark...)
}
