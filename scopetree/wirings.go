package scopetree

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link/stanza"
)

// Wiring says how a scope gets one of its wires.
type Wiring struct {
	Name string
	Type kernel.Type
	// Form is "own", "copied", "shared cell", "extern cell", "broadcast" or "write-through"; in a workload, it may also be
	// "capture" or "compiled into the op".
	Form string
	// Owner is the path of the scope that declares the wire.
	Owner string
}

const (
	formOwn, formCopied, formShared, formExtern = "own", "copied", "shared cell", "extern cell"
	formBroadcast, formWrite                    = "broadcast", "write-through"
	formCapture, formInlined                    = "capture", "compiled into the op"
)

// addedWire matches the wires that stand for one of the user's: a capture, a result, or the source of an inlined cone.
var addedWire = regexp.MustCompile(`^(` + stanza.CapturePrefix + `|` + stanza.ResultPrefix + `|` + stanza.ReplyPrefix + `|__\d+_\d+_)(.+)$`)

// Wirings lists the wires that a live scope declares or uses, without those whose names start with "__".
func (s *Scope) Wirings() []Wiring {
	var all []Wiring
	for _, w := range s.program.Wires() {
		wiring := s.wiring(w)
		same := func(seen Wiring) bool { return seen.Name == wiring.Name && seen.Form == wiring.Form }
		if wiring.Form != "" && !strings.HasPrefix(wiring.Name, "__") && !slices.ContainsFunc(all, same) {
			all = append(all, wiring)
		}
	}
	return all
}

func (s *Scope) wiring(w kernel.Wire) Wiring {
	name, prefix := w.Name, ""
	if parts := addedWire.FindStringSubmatch(name); parts != nil {
		prefix, name = parts[1], parts[2]
	}
	owner, outer := s.parent.declaration(name)
	_, declared := s.program.Wire(name)
	_, captured := s.program.Wire(stanza.CapturePrefix + name)
	_, iterated := iterationValue(s.coords, name)
	shared := owner != nil && outer.Kind == kernel.Shared
	switch {
	case prefix == stanza.ReplyPrefix && (name == "body" || name == "count" || name == "ok"):
		return Wiring{}
	case shared && (prefix == stanza.ReplyPrefix || w.Kind == kernel.AutoExtern && (!declared || slices.Contains(s.program.Columns(), name))):
		return Wiring{name, outer.Type, formWrite, owner.Path()}
	case captured || prefix == stanza.ReplyPrefix || prefix == stanza.ResultPrefix:
		return Wiring{name, w.Type, formCapture, s.Path()}
	case prefix != "":
		return Wiring{}
	case owner != nil && !iterated && (w.Kind == kernel.AutoExtern || w.Kind == kernel.Extern):
		return Wiring{name, w.Type, owner.formBeneath(outer), path.Join(owner.Path(), owner.role)}
	case w.Kind == kernel.Shared:
		return Wiring{name, w.Type, formShared, s.Path()}
	default:
		return Wiring{name, w.Type, formOwn, s.Path()}
	}
}

// declaration is closest, but looks past the scopes that only read the name. The scope may be nil.
func (s *Scope) declaration(name string) (*Scope, kernel.Wire) {
	for ; s != nil; s = s.parent {
		if w, ok := s.program.Wire(name); ok && w.Kind != kernel.AutoExtern {
			w, _ = s.instance.Lookup(name)
			return s, w
		}
	}
	return nil, kernel.Wire{}
}

// formBeneath is the form that Materialize gave to a wire of this scope. A wire that varies and yet has no cell never
// came to it: the compiler had inlined it.
func (s *Scope) formBeneath(w kernel.Wire) string {
	switch {
	case w.Kind == kernel.Shared:
		return formShared
	case w.Kind == kernel.Const || s.instance.Frozen(w.Name):
		return formCopied
	case s.broadcasts(w.Name):
		return formBroadcast
	case w.Kind == kernel.Extern:
		return formExtern
	default:
		return formInlined
	}
}

// broadcasts reports whether a wire has had a broadcast cell. It adds up every counter under the root, so cheaper
// questions come first.
func (s *Scope) broadcasts(name string) bool {
	_, cells := s.bus.Counters().Totals()
	return slices.ContainsFunc(cells, func(c counters.CellTotal) bool {
		return c.Scope == s.Path() && c.Name == name && c.Kind == formBroadcast
	})
}
