package jsontext

import "strings"

// IsNumber reports whether a JSON value is a number.
func IsNumber(text string) bool {
	return text != "" && (text[0] == '-' || text[0] >= '0' && text[0] <= '9') && strings.Trim(text, "0123456789+-.eE") == ""
}
