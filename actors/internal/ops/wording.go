package ops

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link/stanza"
	"github.com/pdrun/pdrun/scopetree/workload"
)

var (
	identifier = regexp.MustCompile(`\w+`)
	// innerWire finds the names that a workload gives to its expressions, and the cycle, which a failure has anyway.
	innerWire   = regexp.MustCompile(`(?:cycle \d+: )?wire '__\w+': (?:dyn_\w+: )?`)
	refusedText = regexp.MustCompile(`cannot convert str .* to `)
	refusedJSON = regexp.MustCompile(`cannot convert json [\[{"].* to `)
)

// seen lists the captures that some source names. Text may be a token, and JSON may hold one, so only their length is shown.
func (b *State) seen(source string) string {
	var seen []string
	named := identifier.FindAllString(source, -1)
	for i, c := range b.Plan.Captures {
		switch v := b.taken[i]; {
		case !slices.Contains(named, c.Wire):
		case v.IsNone():
			seen = append(seen, "no "+c.Wire)
		case v.Type() == kernel.Str:
			seen = append(seen, fmt.Sprintf("%s = text of length %d", c.Wire, len(v.String())))
		case v.Type() == kernel.JSON && strings.ContainsAny(v.String(), "[{"):
			seen = append(seen, fmt.Sprintf("%s = JSON of length %d", c.Wire, len(v.String())))
		default:
			seen = append(seen, c.Wire+" = "+v.String())
		}
	}
	if seen == nil {
		return ""
	}
	return " (the reply has " + strings.Join(seen, ", ") + ")"
}

// Explain puts a failure of the op's wires in the workload's terms, and leaves out text that may be a captured token.
func (b *State) Explain(failure *driver.Error) *driver.Error {
	if !slices.Contains([]string{"BindError", "CaptureError", "ResultError", "VerifyFailed"}, failure.Name) {
		return failure
	}
	text := refusedText.ReplaceAllString(failure.Err.Error(), "cannot convert text to ")
	text = refusedJSON.ReplaceAllString(text, "cannot convert JSON to ")
	text = innerWire.ReplaceAllStringFunc(text, func(match string) string {
		for i, hole := range b.Plan.Holes {
			if strings.Contains(match, "'"+workload.HoleWire(i)+"'") {
				return "{" + hole.Value + "}: "
			}
		}
		return ""
	})
	if i := slices.IndexFunc(b.args, kernel.Value.IsNone); i >= 0 && strings.HasSuffix(text, "(None)") {
		i %= len(b.Plan.Holes)
		text += ": {" + b.Plan.Holes[i].Value + "}"
		if name := b.lacked(i); name != "" {
			text += "; no earlier op of the stanza captured '" + name + "': it failed or was skipped, or its path matched nothing"
		}
	}
	return &driver.Error{Name: failure.Name, Err: errors.New(text)}
}

// lacked finds the missing capture that leaves a hole without a value, if any does. The hole may read it through other
// wires, so stand-ins are written for all, and then taken away one at a time. The next op writes them all afresh.
func (b *State) lacked(hole int) string {
	isNoneWith := func(v any, names ...string) bool {
		for _, name := range names {
			_ = b.state.SetWire(stanza.CapturePrefix+name, v) // One that cannot take a stand-in stays None.
		}
		pulled, err := b.holes[hole].Pull(b.state)
		return err == nil && pulled.IsNone()
	}
	if len(b.uncaptured) == 0 || isNoneWith(1, b.uncaptured...) {
		return ""
	}
	for _, name := range b.uncaptured {
		if isNoneWith(nil, name) {
			return name
		}
	}
	return ""
}
