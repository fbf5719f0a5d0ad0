package ambient

import (
	"fmt"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// environment declares the functions that read the process's environment. Each does so once, in Build.
func environment() []fn.Decl {
	return []fn.Decl{{
		Name: "env", Sig: "(const name: str) -> str",
		Doc: "An environment variable as it was when the program was compiled; it must be set.",
		Build: func(c *fn.Call) (fn.Body, error) {
			text, ok := c.Outside.LookupEnv(c.Str(0))
			if !ok {
				return fn.Body{}, fmt.Errorf("the environment variable %q is not set; set it, or use env_or", c.Str(0))
			}
			return constant(text), nil
		},
	}, {
		Name: "env_or", Sig: "(const name: str, const default: str) -> str",
		Doc: "An environment variable as it was when the program was compiled, or the default if it was not set.",
		Build: func(c *fn.Call) (fn.Body, error) {
			if text, ok := c.Outside.LookupEnv(c.Str(0)); ok {
				return constant(text), nil
			}
			return constant(c.Str(1)), nil
		},
	}, {
		Name: "tmp_dir", Sig: "() -> str",
		Doc: "The directory for temporary files, as it was when the program was compiled.",
		Build: func(c *fn.Call) (fn.Body, error) {
			dir, err := c.Outside.TempDir()
			return constant(dir), err
		},
	}}
}

// constant gives text from outside, which unlike a str need not be UTF-8.
func constant(text string) fn.Body {
	return fn.Constant(value.OfStr(strings.ToValidUTF8(text, "\uFFFD")))
}
