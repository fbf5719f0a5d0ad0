// Package pattern holds the functions on regular expressions.
package pattern

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Regular expressions", Decls: []fn.Decl{
		{
			Name: "regex_match", Sig: "(input: str, const pattern: str) -> bool",
			Doc:   "Tells whether the pattern occurs anywhere in the text; word, digit and space classes cover all of Unicode.",
			Build: compiled(func(re *regexp.Regexp, _ *fn.Call) fn.Body { return fn.Map1(re.MatchString) }),
		},
		{
			Name: "pattern_match", Sig: "(input: str, const pattern: str) -> bool", Build: wholeMatch,
			Doc: "Tells whether the whole text fits a regular expression, or plain text in which * stands for anything.",
		},
		{
			Name: "regex_extract", Sig: "(input: str, const pattern: str) -> str", Build: compiled(extract),
			Doc: "Gives the first group of the first match, or else that whole match, or else the empty string.",
		},
		{
			Name: "regex_replace", Sig: "(input: str, const pattern: str, const replacement: str) -> str", Build: replace,
			Doc: "Replaces every match; in the replacement, $1 and $name stand for groups and $$ for a dollar sign.",
		},
		{
			Name: "matches", Sig: "(input: str, const pattern: str) -> str", Build: compiled(guard),
			Doc: "Passes text on, and fails unless the pattern occurs in it.",
		},
	}}
}

// compiled builds a function whose first constant is a pattern.
func compiled(body func(*regexp.Regexp, *fn.Call) fn.Body) func(*fn.Call) (fn.Body, error) {
	return func(c *fn.Call) (fn.Body, error) {
		re, err := compile(c.Str(0))
		if err != nil {
			return fn.Body{}, err
		}
		return body(re, c), nil
	}
}

// Whole compiles a literal, a glob with '*' or a regular expression, which must match all of a text.
func Whole(pattern string) (*regexp.Regexp, error) {
	if !strings.ContainsAny(pattern, `.+?()|[]{}^$\`) {
		pattern = strings.ReplaceAll(pattern, "*", ".*")
	}
	return compile("^(?:" + pattern + ")$")
}

func wholeMatch(c *fn.Call) (fn.Body, error) {
	re, err := Whole(c.Str(0))
	if err != nil {
		return fn.Body{}, err
	}
	return fn.Map1(re.MatchString), nil
}

func extract(re *regexp.Regexp, _ *fn.Call) fn.Body {
	return fn.Text1(func(dst []byte, text string) []byte {
		bounds := re.FindStringSubmatchIndex(text)
		if bounds == nil {
			return dst
		}
		if len(bounds) > 2 && bounds[2] >= 0 {
			bounds = bounds[2:]
		}
		return append(dst, text[bounds[0]:bounds[1]]...)
	})
}

// reference matches what a dollar sign starts in a replacement, and captures the name of a group.
var reference = regexp.MustCompile(`\$(?:\$|\{([\pL\p{Nd}_]+)\}|([\pL\p{Nd}_]+))`)

// checkGroups refuses a replacement that names a group which the pattern lacks, as package regexp would drop it.
func checkGroups(re *regexp.Regexp, template string) error {
	for _, m := range reference.FindAllStringSubmatch(template, -1) {
		name := m[1] + m[2]
		n, err := strconv.Atoi(name)
		if numbered := err == nil && n <= re.NumSubexp() && strconv.Itoa(n) == name; name != "" && !numbered && re.SubexpIndex(name) < 0 {
			return fmt.Errorf("the pattern has no group %q: write ${1} before a letter or digit, and $$ for a dollar sign", name)
		}
	}
	return nil
}

func replace(c *fn.Call) (fn.Body, error) {
	re, err := compile(c.Str(0))
	if err != nil {
		return fn.Body{}, err
	}
	template := c.Str(1)
	groups := strings.Count(template, "$")
	// most bounds the result's size, as no group is longer than its match.
	most := func(unmatched, matched, count int) int { return unmatched + groups*matched + count*len(template) }
	return fn.TryText1(func(dst []byte, text string) ([]byte, error) {
		if n := len(text); most(n, n, n+1) > value.MaxSize {
			count := 0
			unmatched := len(re.ReplaceAllStringFunc(text, func(string) string { count++; return "" }))
			if most(unmatched, n-unmatched, count) > value.MaxSize {
				return nil, value.ErrTooLarge
			}
		}
		return append(dst, re.ReplaceAllString(text, template)...), nil
	}), checkGroups(re, template)
}

func guard(re *regexp.Regexp, c *fn.Call) fn.Body {
	pattern := c.Str(0)
	return fn.TryText1(func(dst []byte, text string) ([]byte, error) {
		if !re.MatchString(text) {
			return nil, fmt.Errorf("%.80q does not match the pattern %q", text, pattern)
		}
		return append(dst, text...), nil
	})
}
