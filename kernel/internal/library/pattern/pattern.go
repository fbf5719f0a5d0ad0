// Package pattern holds the functions on regular expressions.
package pattern

import (
	"github.com/pdrun/pdrun/kernel/internal/fn"
)

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Regular expressions", Decls: []fn.Decl{
		{
			Name: "regex_match", Sig: "(input: str, const pattern: str) -> bool",
			Doc: "Tells whether the pattern occurs anywhere in the text; word, digit and space classes cover all of Unicode.",
			Build: func(c *fn.Call) (fn.Body, error) {
				re, err := compile(c.Str(0))
				if err != nil {
					return fn.Body{}, err
				}
				return fn.Map1(re.MatchString), nil
			},
		},
	}}
}
