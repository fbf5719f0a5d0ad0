package tile

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// structure turns a JSON document whose strings hold the holes into the pieces of a template.
type structure struct {
	*reader
	body syntax.Fragment
	// seen is the offset in the body of the last string that was found there.
	seen int
}

// member is a key in quotes and its value, both canonical.
type member struct{ key, value string }

func (r *reader) document(body syntax.Fragment) []Piece {
	canonical, err := jsontext.AppendCanonical(nil, body.Text)
	if err != nil {
		r.fail(body.Errorf("the body is not valid JSON: %w", err))
		return nil
	}
	return (&structure{reader: r, body: body}).value(string(canonical))
}

// content is what a string stands for. It is placed where it was written if that is near, and has no escapes.
func (s *structure) content(quoted string) syntax.Fragment {
	const near = 1024
	text := jsontext.Unquote(quoted)
	ahead := s.body.Text[s.seen:]
	if i := strings.Index(ahead[:min(len(ahead), near+len(text))], `"`+text+`"`); i >= 0 {
		s.seen += i
		return s.body.Slice(s.seen+1, s.seen+1+len(text))
	}
	return syntax.Fragment{Pos: from(s.body, s.seen).Pos, Text: text}
}

// header gives what follows the keyword, if the value is a string that starts with that directive.
func (s *structure) header(v, keyword string) (header syntax.Fragment, ok bool) {
	if v[0] != '"' {
		return header, false
	}
	if header = trim(s.content(v)); !s.opens(header.Text+" ", keyword) {
		return header, false
	}
	return trim(from(header, len(s.sigil+keyword))), true
}

func (s *structure) is(v, keyword string) bool {
	_, ok := s.header(v, keyword)
	return ok
}

func (s *structure) value(v string) []Piece {
	switch v[0] {
	case '"':
		return s.text(v, true)
	case '[':
		return enclose("[", s.array(slices.Collect(jsontext.Elements(v))), "]")
	case '{':
		return enclose("{", s.object(s.members(v)), "}")
	default:
		return []Piece{Text(v)}
	}
}

func enclose(before string, pieces []Piece, after string) []Piece {
	return slices.Concat([]Piece{Text(before)}, pieces, []Piece{Text(after)})
}

// text reads a string. Where it is a value, a hole that fills it takes its place.
func (s *structure) text(quoted string, isValue bool) []Piece {
	const hint = "here a directive is the first item of an array, or a key"
	f := s.content(quoted)
	if s.isDirective(quoted) {
		s.fail(f.Errorf("a directive is out of place").WithHint(hint))
	}
	pieces, _ := s.pieces(f, false)
	if s.err != nil {
		return nil
	}
	for i, p := range pieces {
		switch p := p.(type) {
		case Text:
			pieces[i] = Text(value.AppendEscaped(nil, string(p)))
		case *Hole:
			if isValue && len(pieces) == 1 && p.Type != value.Str {
				return pieces
			}
		default:
			s.fail(f.Errorf("a string cannot hold a directive").WithHint(hint))
		}
	}
	return enclose(`"`, pieces, `"`)
}

func (s *structure) array(items []string) []Piece {
	if len(items) == 0 {
		return nil
	}
	if header, ok := s.header(items[0], "for"); ok {
		p := s.projection(header)
		if p.Body = s.list(items[1:]); p.Body == nil {
			p.Separator = ""
		}
		return []Piece{p}
	}
	if header, ok := s.header(items[0], "if"); ok {
		i := slices.IndexFunc(items, func(item string) bool { return s.is(item, "else") })
		if i < 0 {
			return []Piece{&Branch{s.expr(header), s.list(items[1:]), nil}}
		}
		return []Piece{&Branch{s.expr(header), s.list(items[1:i]), s.list(items[i+1:])}}
	}
	return s.list(items)
}

func (s *structure) list(items []string) (pieces []Piece) {
	for i, item := range items {
		if i > 0 {
			pieces = append(pieces, Text(", "))
		}
		pieces = append(pieces, s.value(item)...)
	}
	return pieces
}

func (s *structure) members(object string) (members []member) {
	if object[0] != '{' {
		s.fail(from(s.body, s.seen).Errorf("the value of a directive's key must be an object"))
	}
	for k, v := range jsontext.Members(object) {
		members = append(members, member{k, v})
	}
	return members
}

func (s *structure) isDirective(v string) bool {
	return s.is(v, "for") || s.is(v, "if") || s.is(v, "else")
}

func (s *structure) isStatic(m member) bool { return !s.isDirective(m.key) }

// object hangs the commas on either side of the first member that is always there.
func (s *structure) object(members []member) []Piece {
	i := slices.IndexFunc(members, s.isStatic)
	if len(members) == 1 { // Only a projection that has the object to itself can choose its separator.
		if header, ok := s.header(members[0].key, "for"); ok {
			if p := s.projection(header); p.Separator != s.separator {
				p.Body = s.object(s.members(members[0].value))
				return []Piece{p}
			}
		}
	}
	if i < 0 {
		return []Piece{Members(s.merge(members, false))}
	}
	return slices.Concat(s.merge(members[:i], false), s.pair(members[i]), s.merge(members[i+1:], true))
}

func (s *structure) pair(m member) []Piece {
	return slices.Concat(s.text(m.key, false), []Piece{Text(": ")}, s.value(m.value))
}

// merge writes each member with a comma before it if leading is set, and otherwise after it.
func (s *structure) merge(members []member, leading bool) (pieces []Piece) {
	for i := 0; i < len(members); i++ {
		m, more := members[i], i+1 < len(members)
		if header, ok := s.header(m.key, "for"); ok {
			pieces = append(pieces, &Projection{Space: s.projection(header).Space, Body: s.merge(s.members(m.value), leading)})
			continue
		}
		if header, ok := s.header(m.key, "if"); ok {
			b := &Branch{Condition: s.expr(header), Then: s.merge(s.members(m.value), leading)}
			if more && s.is(members[i+1].key, "else") {
				i++
				b.Else = s.merge(s.members(members[i].value), leading)
			}
			pieces = append(pieces, b)
			continue
		}
		switch {
		case s.is(m.key, "else"):
			s.fail(s.content(m.key).Errorf("'%selse' must follow an '%[1]sif' key", s.sigil))
		case leading:
			pieces = append(pieces, enclose(", ", s.pair(m), "")...)
		case more && s.isStatic(members[i+1]):
			pieces = append(pieces, enclose("", s.pair(m), ", ")...)
		default:
			pieces = append(pieces, enclose("", s.pair(m), ",")...)
		}
	}
	return pieces
}
