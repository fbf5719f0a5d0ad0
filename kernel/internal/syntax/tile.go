package syntax

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Tile is a template that binds a str: the tile statement, or a binding of polytile or polytile_json.
type Tile struct {
	Name
	// Encoding is "text", "json" or "csv".
	Encoding string
	// Open, Close and Sigil are empty where the tile leaves them to the default.
	Open, Close, Sigil string
	Strict, InString   bool
	// Structural says that the body is a JSON document whose strings hold the holes.
	Structural bool
	Body       Fragment
	// End is the offset in the file after the body.
	End int
}

func (*Tile) stmt() {}

func (t *Tile) fault(at diag.Pos, message string) *diag.Error {
	return at.Errorf("tile '%.40s': %s", t.Text, message)
}

func (p *parser) tile() Stmt {
	t := &Tile{Name: p.name(), Encoding: "text"}
	if p.accept(":") {
		t.setEncoding(p.name())
	}
	if p.accept("(") {
		for !p.accept(")") {
			p.tileOption(t)
			p.accept(",")
		}
	}
	p.expect(":=")
	if p.tok.is("{") || p.tok.is("[") {
		p.tileBlock(t)
	} else {
		p.tileString(t, "a tile's body: '{', '[', '<<<' or a string")
	}
	return t
}

func (t *Tile) setEncoding(n Name) {
	if t.Encoding = n.Text; !slices.Contains([]string{"text", "json", "csv"}, n.Text) {
		fail(t.fault(n.Pos, "unknown encoding '"+n.Text+"'").WithHint("the encodings are json, text and csv"))
	}
}

func (p *parser) tileOption(t *Tile) {
	switch option := p.name(); option.Text {
	case "delims":
		t.Open, t.Close = p.tileMark(t), p.tileMark(t)
	case "sigil":
		t.Sigil = p.tileMark(t)
	case "strict":
		t.Strict = true
	case "instring":
		t.InString = true
	default:
		fail(t.fault(option.Pos, "unknown option '"+option.Text+"'").WithHint("the options are delims, sigil, strict and instring"))
	}
}

// tileMark reads a delimiter or a sigil.
func (p *parser) tileMark(t *Tile) string {
	mark := p.verbatim("a string")
	if mark.Text == "" {
		fail(t.fault(mark.Pos, "a delimiter or a sigil must not be empty"))
	}
	return mark.Text
}

// verbatim reads a string or a heredoc in which braces are plain text.
func (p *parser) verbatim(wanted string) Fragment {
	if p.tok.kind != quoted {
		fail(p.unexpected(wanted))
	}
	f := p.lex.decode(p.tok).fragment(p.lex.file)
	p.advance()
	return f
}

func (p *parser) tileString(t *Tile, wanted string) {
	t.End = p.lex.at
	t.Body = p.verbatim(wanted)
}

func (p *parser) tileBlock(t *Tile) {
	src, from := p.lex.src, p.tok.offset
	opening := src[from]
	closing := "]}"[strings.IndexByte("[{", opening)]
	for i, depth := from, 0; i < len(src); i++ {
		switch src[i] {
		case '"':
			i = ClosingQuote(src, i)
		case opening:
			depth++
		case closing:
			if depth--; depth == 0 {
				t.Body, t.End, p.lex.at = dedent(src[from:i+1], from).fragment(p.lex.file), i+1, i+1
				p.advance()
				return
			}
		}
	}
	fail(t.fault(p.pos(), "unclosed body: no '"+string(closing)+"' ends it"))
}

// dedent removes the indentation that all lines after the first have in common, and the CR of each CRLF.
func dedent(block string, start int) *literalText {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	lines, common := strings.Split(block, "\n"), len(block)
	for _, line := range lines[1:] {
		if strings.TrimSpace(line) != "" {
			common = min(common, indent(line))
		}
	}
	t, text := &literalText{start: start}, []byte(lines[0])
	for _, line := range lines[1:] {
		cut := min(common, indent(line))
		dropped := cut
		if text[len(text)-1] == '\r' {
			text, dropped = text[:len(text)-1], cut+1
		}
		for range dropped {
			t.shortened = append(t.shortened, len(text))
		}
		text = append(append(text, '\n'), line[cut:]...)
	}
	t.text = value.View(text)
	return t
}

func (p *parser) atPolytile() bool {
	return (p.tok.is("polytile") || p.tok.is("polytile_json")) && p.nextIs("(")
}

// polytile reads the value of a binding as the tile that it stands for.
func (p *parser) polytile(b *Binding) Stmt {
	t := &Tile{Name: b.Name, Encoding: "json", Structural: p.tok.is("polytile_json")}
	if b.Const || b.Shared || b.Volatile {
		fail(t.fault(t.Pos, "a tile takes no modifier"))
	}
	p.advance()
	p.expect("(")
	if !t.Structural {
		encoding := p.verbatim("the tile's encoding, as a string")
		t.setEncoding(Name{encoding.Pos, encoding.Text})
		p.expect(",")
	}
	p.tileString(t, "the tile's body, as a string or a heredoc")
	for p.accept(",") {
		p.polytileOption(t)
	}
	p.endList(")")
	return t
}

func (p *parser) polytileOption(t *Tile) {
	option := p.name()
	p.expect(":")
	switch option.Text {
	case "open":
		t.Open = p.tileMark(t)
	case "close":
		t.Close = p.tileMark(t)
	case "sigil":
		t.Sigil = p.tileMark(t)
	case "strict":
		t.Strict = p.tileFlag()
	case "instring":
		t.InString = p.tileFlag()
	default:
		fail(t.fault(option.Pos, "unknown option '"+option.Text+"'").WithHint("the options are open, close, sigil, strict and instring"))
	}
}

func (p *parser) tileFlag() bool {
	word := strings.Trim(p.tok.text, `"'`)
	if !slices.Contains([]string{"true", "false", "1", "0"}, word) {
		fail(p.unexpected("true or false"))
	}
	p.advance()
	return word == "true" || word == "1"
}
