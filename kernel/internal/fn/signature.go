package fn

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Any stands in a Signature for the keyword "any".
const Any = value.None

// Param is a parameter of a function.
type Param struct {
	Name            string
	Type            value.Type
	Const, Variadic bool
	// Default is None for a parameter that must be given.
	Default value.Value
}

// Signature is a parsed Decl.Sig.
type Signature struct {
	Params  []Param
	Results []value.Type
}

var paramPattern = regexp.MustCompile(`(const )?(\w+): (\w+(?:\(\d+,\d+\))?)(\.\.\.)?(?: = ("[^"]*"|[^,)]+))?`)

// Signature parses the declaration's signature. A malformed one is a fault in pdrun, and panics.
func (d *Decl) Signature() Signature {
	params, results, _ := strings.Cut(d.Sig, " -> ")
	var sig Signature
	for _, m := range paramPattern.FindAllStringSubmatch(params, -1) {
		p := Param{Name: m[2], Type: d.portType(m[3]), Const: m[1] != "", Variadic: m[4] != ""}
		if m[5] != "" {
			p.Default = d.defaultValue(p.Type, m[5])
		}
		sig.Params = append(sig.Params, p)
	}
	if several, ok := strings.CutPrefix(results, "("); ok {
		results = strings.TrimSuffix(several, ")")
	}
	for keyword := range strings.SplitSeq(results, ", ") {
		sig.Results = append(sig.Results, d.portType(strings.TrimSuffix(keyword, "...")))
	}
	return sig
}

func (d *Decl) portType(keyword string) value.Type {
	t, ok := value.ParseType(keyword)
	if !ok && keyword != "any" {
		panic(fmt.Sprintf("signature of %s: unknown type %q", d.Name, keyword))
	}
	return t
}

func (d *Decl) defaultValue(t value.Type, text string) value.Value {
	if t == value.Str {
		return value.OfStr(strings.Trim(text, `"`))
	}
	if n, err := strconv.ParseUint(text, 0, 64); err == nil && t != value.F64 {
		return value.Value{Type: t, Word: n}
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || t != value.F64 {
		panic(fmt.Sprintf("signature of %s: bad default %s", d.Name, text))
	}
	return value.OfF64(x)
}
