// Package jsontext works on json values in the form that pdrun keeps them: canonical text, never a tree.
//
// Canonical text is compact. An object's keys are distinct and in insertion order, integers are written as such,
// other numbers as by value.AppendJSONFloat, and strings as by value.AppendEscaped. So equal keys have equal text.
package jsontext

import (
	"iter"
)

// Elements yields the elements of a canonical array, and nothing for any other value.
func Elements(array string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := inside(array, '['); rest != ""; {
			var element string
			if element, rest = cut(rest); !yield(element) {
				return
			}
		}
	}
}

// Members yields the quoted keys and the values of a canonical object, and nothing for any other value.
func Members(object string) iter.Seq2[string, string] {
	return func(yield func(key, member string) bool) {
		for rest := inside(object, '{'); rest != ""; {
			var key, member string
			key, rest = cut(rest)
			if member, rest = cut(rest); !yield(key, member) {
				return
			}
		}
	}
}

// inside is the text between the brackets of a value that starts with open.
func inside(text string, open byte) string {
	if len(text) < 2 || text[0] != open {
		return ""
	}
	return text[1 : len(text)-1]
}

// cut splits compact text at the comma or colon that ends its first value.
func cut(text string) (first, rest string) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case ',', ':':
			if depth == 0 {
				return text[:i], text[i+1:]
			}
		}
	}
	return text, ""
}

// Field finds the member of a canonical object that has the given quoted key.
func Field(object, key string) (member string, ok bool) {
	for k, member := range Members(object) {
		if k == key {
			return member, true
		}
	}
	return "", false
}
