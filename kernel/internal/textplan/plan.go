// Package textplan turns values into text, by a flat plan of literal runs and encoded arguments. Output rows, printf,
// str_concat, json_object and tiles are all such plans.
//
// One row is encoded piece by piece, and that defines the result. A batch goes in two passes. First each column
// becomes a field, a list of spans: text that needs no escaping stays where it is, numbers are rendered column-wise
// into cells, and a uniform column joins the literal beside it. Then one loop joins the fields into rows with wide
// loads and stores.
package textplan

import "github.com/pdrun/pdrun/kernel/internal/value"

// Form is a way to encode a value as text.
type Form uint8

const (
	// Literal copies the piece's Literal, and takes no argument.
	Literal Form = iota
	// Display is value.AppendDisplay.
	Display
	// Plain is the form of str_concat: an f64 has no exponent and no ".0", and bytes are read as UTF-8.
	Plain
	// CSV is the display form, quoted if it is empty or holds a comma, a quote, LF or CR. None is an empty cell.
	CSV
	// Spreadsheet is CSV with an apostrophe before text that starts like a formula.
	Spreadsheet
	// JSON is value.AppendJSON.
	JSON
	// JSONValue is the form of to_json: JSON, but with bytes as a base64 string.
	JSONValue
	// Escaped is the display form as the inside of a JSON string.
	Escaped
	// TSV is the display form with backslash escapes for tab, LF, CR and the backslash. None is \N. Like Map, it is
	// only for AppendRows.
	TSV
	// Map is the display form, or a JSON string where that would read as more than one name=value pair.
	Map
	// SQL is a constant of PostgreSQL. None is NULL. It too is only for AppendRows.
	SQL
	// HoleText is a tile's hole: the display form, but with a json string unquoted. In this form and the three after it,
	// Fixed applies to integers too, and Width and Zero to every value.
	HoleText
	// HoleCSV is HoleText, quoted if it holds a comma, a quote, LF or CR, or is endOfData.
	HoleCSV
	// HoleString is HoleText as the inside of a JSON string.
	HoleString
	// HoleValue is a JSON value: null, a bool, a number or json as it is, and otherwise HoleString in quotes.
	HoleValue
)

// Format is a printf placeholder's options. The zero value changes nothing.
type Format struct {
	// Width is the least number of code points in the encoded text. A bool and None ignore it.
	Width int
	// Zero pads a number with zeros, which go after a minus sign. Left puts spaces after the text instead.
	Zero, Left bool
	// Fixed gives a float or a signed integer exactly Decimals decimals.
	Fixed    bool
	Decimals int
	// Radix is 'x', 'X', 'o' or 'b' for an integer word, or 0 for decimal.
	Radix byte
}

// Piece is a literal run, or argument Arg in some form.
type Piece struct {
	Literal string
	Arg     int
	Form    Form
	Format  Format
	// Alone marks a CSV cell that is a whole line.
	Alone bool
	// Delimiter is what separates CSV cells, if it is not a comma. It must be no part of a number or a bool.
	Delimiter string
}

// List lays out the first n arguments in one form, each after its label.
func List(opening, separator, closing string, form Form, n int, label func(i int) string) []Piece {
	pieces := []Piece{{Literal: opening}}
	for i := range n {
		if i > 0 {
			pieces = append(pieces, Piece{Literal: separator})
		}
		pieces = append(pieces, Piece{Literal: label(i)}, Piece{Arg: i, Form: form})
	}
	return append(pieces, Piece{Literal: closing})
}

// Plan is a list of pieces ready to run. It is immutable, and shared between goroutines.
type Plan struct {
	steps []step
	tail  string
	// literals is the size of all literal runs together.
	literals int
}

// step is an argument, with the literal run before it.
type step struct {
	before string
	arg    int
	form   Form
	format Format
	// formatted says that format is not the zero value.
	formatted bool
	alone     bool
	delimiter string
	// specials are the bytes that call for quotes beside that delimiter. It may be nil.
	specials *byteSet
	// converts says that the format is for a kind of number which the argument's type does not promise.
	converts bool
	// mayBeLarge says that the text is worth measuring before it is built.
	mayBeLarge bool
}

// New makes the plan for arguments of the given static types, which may be value.Dyn.
func New(pieces []Piece, types []value.Type) *Plan {
	p := &Plan{}
	var run []byte
	for _, piece := range pieces {
		if piece.Form == Literal {
			run = append(run, piece.Literal...)
			p.literals += len(piece.Literal)
			continue
		}
		p.steps = append(p.steps, step{
			before: string(run), arg: piece.Arg, form: piece.Form, format: piece.Format, alone: piece.Alone, delimiter: piece.Delimiter,
			specials:   specialsWith(piece.Delimiter),
			converts:   piece.Format.needsNumber(types[piece.Arg]),
			formatted:  piece.Format != Format{},
			mayBeLarge: !types[piece.Arg].IsWord() || max(piece.Format.Width, piece.Format.Decimals) >= measured,
		})
		run = run[:0]
	}
	p.tail = string(run)
	return p
}
