// Package jsonfn holds the functions on json values.
package jsonfn

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/textplan"
)

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "JSON", Decls: slices.Concat(builders(), readers(), lists())}
}

func builders() []fn.Decl {
	return []fn.Decl{
		{
			Name: "to_json", Sig: "(input: any) -> json", Traits: fn.SeesNone | fn.NeverNone,
			Doc:   "Converts any value to JSON: bytes become base64, and None and non-finite floats become null.",
			Build: written(textplan.JSONValue),
		},
		{
			Name: "json_with", Sig: "(const key: str, value: any) -> json", Traits: fn.SeesNone | fn.NeverNone,
			Doc:   "Makes an object of one member, whose value is converted as by to_json.",
			Build: func(c *fn.Call) (fn.Body, error) { return object([]string{c.Str(0)}, c.Wires), nil },
		},
		{
			Name: "json_object", Sig: "(parts: any...) -> json",
			Doc:   "Merges objects, such as those of json_with; a repeated key stays where it first stood and takes its last value.",
			Build: mergeAll,
		},
		{
			Name: "json_array", Sig: "(elems: any...) -> json",
			Doc:   "Makes an array of the arguments, each converted as by to_json.",
			Build: array,
		},
		{
			Name: "json_merge", Sig: "(left: json, right: json) -> json", Body: fn.TryText2(mergeTwo),
			Doc: "Sets the members of right on left, one level deep; gives left unless both are objects.",
		},
	}
}
