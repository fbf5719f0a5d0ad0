// Package encoding holds the functions that escape text for pages and URLs.
package encoding

import (
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Family declares the functions.
func Family() fn.Family {
	const sig = "(input: str) -> str"
	html := escapes{'&': "&amp;", '<': "&lt;", '>': "&gt;", '"': "&quot;", '\'': "&#x27;"}
	return fn.Family{Name: "Encodings", Decls: []fn.Decl{
		{
			Name: "html_encode", Sig: sig, Body: fn.TryText1(html.appendEscaped),
			Doc: "Replaces ampersands, angle brackets and both kinds of quote with HTML entities.",
		},
		{
			Name: "html_decode", Sig: sig, Body: htmlDecode(),
			Doc: "Undoes html_encode, and leaves other entities alone.",
		},
		{
			Name: "url_encode", Sig: sig, Body: fn.TryText1(appendURLEncoded),
			Doc: "Percent-encodes every byte but ASCII letters, digits and the four marks - _ . ~ of a URL.",
		},
		{
			Name: "url_decode", Sig: sig, Body: fn.Text1(appendURLDecoded),
			Doc: "Decodes percent escapes as UTF-8, and leaves plus signs and stray percent signs alone.",
		},
	}}
}

// escapes has the replacement of each byte that needs one. Package html chooses other escapes than Polydat.
type escapes [256]string

func (e *escapes) appendEscaped(dst []byte, text string) ([]byte, error) {
	size := 0
	for i := range len(text) {
		size += max(len(e[text[i]]), 1)
	}
	if size > value.MaxSize {
		return nil, value.ErrTooLarge
	}
	dst, from := slices.Grow(dst, size), 0
	for i := range len(text) {
		if escape := e[text[i]]; escape != "" {
			dst, from = append(append(dst, text[from:i]...), escape...), i+1
		}
	}
	return append(dst, text[from:]...), nil
}

func htmlDecode() fn.Body {
	entities := strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&#x27;", "'", "&#39;", "'")
	return fn.Text1(func(dst []byte, text string) []byte { return append(dst, entities.Replace(text)...) })
}

func appendURLEncoded(dst []byte, text string) ([]byte, error) {
	if len(text) > value.MaxSize/len("%00") && value.URLEscapedSize(text) > value.MaxSize {
		return nil, value.ErrTooLarge
	}
	return value.AppendURLEscaped(dst, text, ""), nil
}

func appendURLDecoded(dst []byte, text string) []byte {
	at := len(dst)
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if decoded, err := hex.AppendDecode(dst, value.Raw(text[i+1:i+3])); err == nil {
				dst, i = decoded, i+2
				continue
			}
		}
		dst = append(dst, text[i])
	}
	if utf8.Valid(dst[at:]) {
		return dst
	}
	return value.AppendLossy(dst[:at], string(dst[at:]))
}
