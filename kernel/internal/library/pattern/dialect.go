package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
)

// The members of Unicode's word and space classes. The ranges are the circled and squared letters.
const (
	wordClass = `\pL\pM\p{Nd}\p{Nl}\p{Pc}\x{200C}\x{200D}` +
		`\x{24B6}-\x{24E9}\x{1F130}-\x{1F149}\x{1F150}-\x{1F169}\x{1F170}-\x{1F189}`
	spaceClass = `\t-\r\x{85}\pZ`
)

// token matches the next unit of a pattern: a code point escape, another escape, an ASCII class, the start of a
// class, a set operator or a character.
var token = regexp.MustCompile(
	`(?s)^(?:\\[uU]\{[[:xdigit:]]+\}|\\u[[:xdigit:]]{4}|\\U[[:xdigit:]]{8}|\\.|\[:\^?[a-z]+:\]|\[\^?\]?|&&|--|~~|.)`)

// compile reads a pattern as Polydat does, and refuses what package regexp would read in another way.
func compile(pattern string) (*regexp.Regexp, error) {
	rewritten, err := rewrite(pattern)
	if err != nil {
		return nil, fmt.Errorf("bad pattern %q: %w", pattern, err)
	}
	re, err := regexp.Compile(rewritten)
	if fault := (*syntax.Error)(nil); errors.As(err, &fault) {
		// The error's own text would quote the rewritten pattern.
		return nil, fmt.Errorf("bad pattern %q: %s", pattern, fault.Code)
	}
	return re, err
}

func rewrite(pattern string) (string, error) {
	var out strings.Builder
	inClass := false
	for pattern != "" {
		t := token.FindString(pattern)
		pattern = pattern[len(t):]
		switch members := unicodeClass(t); {
		case members != "" && inClass:
			t = members
		case members != "":
			t = "[" + members + "]"
		case t[0] == '\\' && len(t) > 2 && (t[1] == 'u' || t[1] == 'U'):
			t = `\x{` + strings.Trim(t[2:], "{}") + "}"
		case t == `\<` || t == `\>`:
			return "", fmt.Errorf(`%s is not supported; use \b`, t)
		case strings.HasPrefix(t, "[:"):
		case inClass && (t[0] == '[' || t == "&&" || t == "--" || t == "~~"):
			return "", fmt.Errorf("nested classes and set operators are not supported; escape %s to match it", t)
		case t[0] == '[' || t == "]":
			inClass = t != "]"
		}
		out.WriteString(t)
	}
	return out.String(), nil
}

// unicodeClass gives the members of a class such as \w, to stand between brackets, and nothing for other tokens.
func unicodeClass(escape string) string {
	switch escape {
	case `\d`:
		return `\p{Nd}`
	case `\D`:
		return `\P{Nd}`
	case `\w`:
		return wordClass
	case `\W`:
		return complement(wordClass)
	case `\s`:
		return spaceClass
	case `\S`:
		return complement(spaceClass)
	default:
		return ""
	}
}

// complement lists the ranges outside a class, since a negated class cannot stand inside another.
func complement(members string) string {
	class, err := syntax.Parse("[^"+members+"]", syntax.Perl)
	if err != nil {
		panic(err) // The classes are constants.
	}
	var ranges []byte
	for i := 0; i < len(class.Rune); i += 2 {
		ranges = fmt.Appendf(ranges, `\x{%X}-\x{%X}`, class.Rune[i], class.Rune[i+1])
	}
	return string(ranges)
}
