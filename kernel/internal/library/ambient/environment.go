package ambient

import (
	"fmt"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// environment declares the functions that read the process's environment. Each does so once, in Build.
func environment() []fn.Decl {
	return []fn.Decl{{
		Name: "env", Sig: "(const name: str) -> str",
		Doc: "An environment variable as it was when the program was compiled; it must be set.",
		Build: func(c *fn.Call) (fn.Body, error) {
			text, ok := c.External.LookupEnv(c.Str(0))
			if !ok {
				return fn.Body{}, fmt.Errorf("the environment variable %q is not set; set it, or use env_or", c.Str(0))
			}
			return constant(c.Str(0), text)
		},
	}, {
		Name: "env_or", Sig: "(const name: str, const default: str) -> str",
		Doc: "An environment variable as it was when the program was compiled, or the default if it was not set.",
		Build: func(c *fn.Call) (fn.Body, error) {
			if text, ok := c.External.LookupEnv(c.Str(0)); ok {
				return constant(c.Str(0), text)
			}
			return fn.Constant(value.OfStr(c.Str(1))), nil
		},
	}, {
		Name: "tmp_dir", Sig: "() -> str",
		Doc: "The directory for temporary files, as it was when the program was compiled.",
		Build: func(c *fn.Call) (fn.Body, error) {
			dir, err := c.External.TempDir()
			if err != nil {
				return fn.Body{}, err
			}
			return constant("TMPDIR", dir)
		},
	}}
}

// constant gives the text of a variable, which unlike a str need not be UTF-8.
func constant(name, text string) (fn.Body, error) {
	if !utf8.ValidString(text) {
		return fn.Body{}, fmt.Errorf("the environment variable %q is not UTF-8 text", name)
	}
	return fn.Constant(value.OfStr(text)), nil
}
