// Package text holds the functions that make and format strings.
package text

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
)

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Text", Decls: slices.Concat(formatters(), generators(), wording(), editors())}
}

func formatters() []fn.Decl {
	return []fn.Decl{
		{
			Name: "printf", Sig: "(const format: str, parts: any...) -> str",
			Doc:   "Fills each placeholder, such as {}, {:08}, {:<8}, {:.2} or {:x}, with the next argument.",
			Build: printf,
		},
		{
			Name: "str_concat", Sig: "(parts: any...) -> str",
			Doc:   "Joins the arguments as text, with floats in plain decimal and bytes read as UTF-8.",
			Build: concat,
		},
		{
			Name: "format_u64", Sig: "(input: u64, const radix: u64 = 10) -> str",
			Doc:   "Writes an integer in decimal, or in radix 2, 8 or 16 after 0b, 0o or 0x.",
			Build: formatU64,
		},
		{
			Name: "format_f64", Sig: "(input: f64, const precision: u64 = 2) -> str",
			Doc:   "Writes a float rounded to a fixed number of decimals.",
			Build: formatF64,
		},
		{
			Name: "zero_pad_u64", Sig: "(input: u64, const width: u64 = 10) -> str",
			Doc:   "Writes an integer with enough leading zeros to fill the width.",
			Build: zeroPad,
		},
	}
}

func generators() []fn.Decl {
	return []fn.Decl{
		{
			Name: "const_str", Sig: `(const value: str = "") -> str`,
			Doc:   "Gives the same string on every cycle.",
			Build: func(c *fn.Call) (fn.Body, error) { return fn.Constant(c.Consts[0]), nil },
		},
		{
			Name: "char_buf", Sig: "(seed: u64, const charset: str, length: u64) -> str",
			Doc:   `Draws length characters from a set such as "A-Za-z0-9_", or from a-z if the set is empty.`,
			Build: charBuf,
		},
		{
			Name: "combinations", Sig: "(input: u64, const pattern: str) -> str",
			Doc:   `Counts through the strings that take one character from each set in a pattern such as "A-Z;-;0-9".`,
			Build: combinations,
		},
		{
			Name: "hashed_uuid", Sig: "(input: u64) -> str",
			Doc:  "Derives a version 4 UUID from the input.",
			Body: hashedUUID(),
		},
		{
			Name: "char_image_extract",
			Sig: "(input: u64, const charset: str, const image_size: u64, const slice_size: u64, " +
				"const seed: u64 = 0) -> str",
			Doc:   "Cuts slice_size characters out of a fixed random text, at a place that the input chooses.",
			Build: charImageExtract,
		},
		{
			Name: "random_string", Sig: `(const charset: str = "A-Za-z0-9", const length: u64 = 8) -> str`, Traits: fn.Volatile,
			Doc:   "Draws length characters from the set, differently on every run.",
			Build: randomString,
		},
	}
}
