package link

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
)

// Function describes a built-in function or a standard module.
type Function struct {
	Name string
	// Family is the heading that it is listed under.
	Family string
	// Signature follows the name, as in "(input: u64, const size: u64 = 8) -> str".
	Signature string
	Doc       string
	// Traits has [kernel.Volatile] and [kernel.SideEffect], where a built-in function has them.
	Traits kernel.Trait
}

// Functions lists the built-in functions by family, and then the standard modules. Each family is in name order.
func Functions() []Function {
	var all []Function
	add := func(family []Function) {
		slices.SortFunc(family, func(a, b Function) int { return strings.Compare(a.Name, b.Name) })
		all = append(all, family...)
	}
	for _, family := range library.Families() {
		add(describeFamily(family))
	}
	add(describeModules())
	return all
}

// LookupFunction describes one of [Functions]. For any other name the error has a spelling hint, or says why Polydat's
// function of that name is not supported.
func LookupFunction(name string) (Function, error) {
	var names []string
	for _, f := range Functions() {
		if f.Name == name {
			return f, nil
		}
		names = append(names, f.Name)
	}
	if why := library.Unsupported(name); why != "" {
		return Function{}, fmt.Errorf("'%s' is not supported: %s", name, why)
	}
	return Function{}, diag.Pos{}.Errorf("unknown function: '%s'", name).WithHint(diag.Suggest(name, names))
}

func describeFamily(family fn.Family) (described []Function) {
	for _, d := range family.Decls {
		described = append(described, Function{
			Name: d.Name, Family: family.Name, Signature: d.Sig, Doc: d.Doc, Traits: kernel.Trait(d.Traits) & (kernel.Volatile | kernel.SideEffect),
		})
	}
	return described
}

func describeModules() (described []Function) {
	for _, file := range library.Standard() {
		stmts, _ := syntax.Parse(file) // The tests of the standard modules show that they parse.
		for _, stmt := range stmts {
			if m, ok := stmt.(*syntax.Module); ok {
				described = append(described, Function{
					Name: m.Text, Family: "Standard modules",
					Signature: slotList(m.Params) + " -> " + slotList(m.Results), Doc: commentAbove(m.Pos),
				})
			}
		}
	}
	return described
}

func slotList(slots []syntax.Slot) string {
	parts := make([]string, len(slots))
	for i, s := range slots {
		parts[i] = s.Text + ": " + s.Type.String()
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// commentAbove joins the comment lines that stand directly above a place.
func commentAbove(at diag.Pos) string {
	lines := strings.Split(at.File.Text[:at.Offset], "\n")
	doc := ""
	for _, line := range slices.Backward(lines[:len(lines)-1]) {
		text, ok := strings.CutPrefix(line, "//")
		if !ok {
			break
		}
		doc = strings.TrimSpace(text + " " + doc)
	}
	return doc
}
