package delegation

import (
	"bytes"
	"strings"

	"github.com/pdrun/pdrun/actors/internal/wire"
	"github.com/pdrun/pdrun/kernel/link"
)

// partSize bounds the text in one message. Go cannot interrupt a copy, so a busy process that copied a large file whole
// could leave its peers' pings unanswered until they gave it up.
const partSize = 1 << 20

// EncodeBundle gives at least one part.
func EncodeBundle(reads []link.Read) []*wire.Bundle {
	parts, room := []*wire.Bundle{{}}, partSize
	for _, r := range reads {
		for text, more := r.Text, true; more; more = text != "" {
			if room == 0 {
				parts, room = append(parts, &wire.Bundle{}), partSize
			}
			part, n := parts[len(parts)-1], min(len(text), room)
			part.Reads = append(part.Reads, &wire.Read{Kind: r.Kind, Name: []byte(r.Name), Found: r.Found, Text: []byte(text[:n]), Fault: []byte(r.Fault)})
			text, room = text[n:], room-n
		}
	}
	return parts
}

// DecodeBundle gives a sealed bundle.
func DecodeBundle(parts []*wire.Bundle) *link.Bundle {
	var pieces []*wire.Read
	for _, part := range parts {
		pieces = append(pieces, part.GetReads()...)
	}
	var reads []link.Read
	for len(pieces) > 0 {
		first, n, size := pieces[0], 0, 0
		for ; n < len(pieces) && pieces[n].Kind == first.Kind && bytes.Equal(pieces[n].Name, first.Name); n++ {
			size += len(pieces[n].Text)
		}
		var text strings.Builder
		text.Grow(size)
		for _, piece := range pieces[:n] {
			text.Write(piece.Text)
		}
		reads = append(reads, link.Read{Kind: first.Kind, Name: string(first.Name), Found: first.Found, Text: text.String(), Fault: string(first.Fault)})
		pieces = pieces[n:]
	}
	return link.SealedBundle(reads)
}
