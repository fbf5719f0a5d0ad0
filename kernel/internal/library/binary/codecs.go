package binary

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func codecs() []fn.Decl {
	const encoder, decoder = "(input: bytes) -> str", "(input: str) -> bytes"
	return []fn.Decl{
		{Name: "to_hex", Sig: encoder, Body: encoding(hex.EncodedLen, hex.AppendEncode), Doc: "Encodes bytes as lower-case hex."},
		{
			Name: "from_hex", Sig: decoder, Body: fn.Text1(appendUnhexed),
			Doc: "Decodes pairs of hex digits, and skips any pair that is something else.",
		},
		{
			Name: "to_base32", Sig: encoder, Body: encoding(base32.StdEncoding.EncodedLen, base32.StdEncoding.AppendEncode),
			Doc: "Encodes bytes as padded upper-case base32.",
		},
		{
			Name: "from_base32", Sig: decoder, Body: fn.Text1(appendUnbase32),
			Doc: "Decodes padded upper-case base32, and gives no bytes for any other text.",
		},
		{
			Name: "to_base64", Sig: encoder, Body: encoding(base64.StdEncoding.EncodedLen, base64.StdEncoding.AppendEncode),
			Doc: "Encodes bytes as padded standard base64.",
		},
		{
			Name: "from_base64", Sig: decoder, Body: unbase64(),
			Doc: "Decodes padded standard base64, and gives no bytes for any other text.",
		},
	}
}

// encoding makes the body of an encoder whose result's size is known beforehand.
func encoding(size func(int) int, encode func(dst, src []byte) []byte) fn.Body {
	return fn.TryText1(func(dst []byte, data string) ([]byte, error) {
		if size(len(data)) > value.MaxSize {
			return nil, value.ErrTooLarge
		}
		return encode(dst, value.Raw(data)), nil
	}).Tuned(func(out *value.Column, in []*value.Column) error {
		arena := out.Arena()
		for i := range out.Words {
			at, data := len(arena), in[0].Span(i)
			if at+len(data) > value.MaxArena {
				return value.ErrArenaFull
			}
			arena = encode(arena, value.Raw(data))
			out.Words[i] = value.SpanAt(at, len(arena)-at)
		}
		out.SetArena(arena)
		return nil
	})
}

func appendUnhexed(dst []byte, text string) []byte {
	for len(text) >= 2 {
		at := len(dst)
		dst, _ = hex.AppendDecode(dst, value.Raw(text)) // It keeps what came before a bad pair.
		text = text[min(2*(len(dst)-at)+2, len(text)):]
	}
	return dst
}

// appendUnbase32 goes block by block, as any block may be padded. Package base32 has no strict mode, so a block
// counts only if it is how its bytes would be encoded.
func appendUnbase32(dst []byte, text string) []byte {
	out := dst
	for block := range slices.Chunk(value.Raw(text), 8) {
		var data, again [8]byte
		n, err := base32.StdEncoding.Decode(data[:], block)
		if err != nil || string(base32.StdEncoding.AppendEncode(again[:0], data[:n])) != string(block) {
			return dst
		}
		out = append(out, data[:n]...)
	}
	return out
}

func unbase64() fn.Body {
	strict := base64.StdEncoding.Strict()
	return fn.Text1(func(dst []byte, text string) []byte {
		out, err := strict.AppendDecode(dst, value.Raw(text))
		if err != nil || strings.ContainsAny(text, "\r\n") { // Even strict decoding skips line ends.
			return dst
		}
		return out
	})
}
