package value

import "strings"

// isUnreserved reports whether a byte means itself anywhere in a URL: an ASCII letter, a digit, or one of - . _ ~.
func isUnreserved(c byte) bool {
	return (c|' ')-'a' < 26 || c-'0' < 10 || c == '-' || c == '.' || c == '_' || c == '~'
}

// AppendURLEscaped appends s with each byte percent-encoded, unless it is unreserved or in keep. Package net/url has no
// such form: it writes a space as + or leaves marks such as & and = alone.
func AppendURLEscaped(dst []byte, s, keep string) []byte {
	const digits = "0123456789ABCDEF"
	from := 0
	for i := range len(s) {
		if c := s[i]; !isUnreserved(c) && (keep == "" || strings.IndexByte(keep, c) < 0) {
			dst, from = append(append(dst, s[from:i]...), '%', digits[c>>4], digits[c&15]), i+1
		}
	}
	return append(dst, s[from:]...)
}

// URLEscapedSize is the number of bytes that [AppendURLEscaped] gives when it keeps nothing.
func URLEscapedSize(s string) int {
	size := len(s)
	for i := range len(s) {
		if !isUnreserved(s[i]) {
			size += len("00")
		}
	}
	return size
}
