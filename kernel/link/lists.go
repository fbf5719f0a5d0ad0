package link

import (
	"bytes"
	"iter"

	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/textplan"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// AppendArray appends a list of text, from the bytes of its cell, as PostgreSQL writes an array.
func AppendArray(dst, list []byte) []byte { return textplan.AppendArray(dst, value.View(list)) }

// Texts gives the elements of a list of text, from the bytes of its cell. Each is good until the next, and until the cell
// changes. Only an element with an escape in it allocates.
func Texts(list []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var room []byte
		for quoted := range jsontext.Elements(value.View(list)) {
			text := value.Raw(quoted[1 : len(quoted)-1])
			if bytes.IndexByte(text, '\\') >= 0 {
				room = jsontext.AppendUnquoted(room[:0], quoted)
				text = room
			}
			if !yield(text) {
				return
			}
		}
	}
}
