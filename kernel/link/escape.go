package link

import "github.com/pdrun/pdrun/kernel/internal/value"

// AppendJSONEscaped appends text as the inside of a JSON string.
func AppendJSONEscaped(dst, text []byte) []byte { return value.AppendEscaped(dst, value.View(text)) }

// AppendURLEscaped appends text as url_encode gives it, but leaves the bytes in keep as they are.
func AppendURLEscaped(dst, text []byte, keep string) []byte {
	return value.AppendURLEscaped(dst, value.View(text), keep)
}
