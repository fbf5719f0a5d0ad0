package scopetree

import (
	"path"
	"slices"

	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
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

// Wirings lists the wires that a live scope declares or uses, and then those that it writes from a reply.
func (s *Scope) Wirings() []Wiring {
	var all []Wiring
	add := func(w Wiring) {
		if !slices.ContainsFunc(all, func(seen Wiring) bool { return seen.Name == w.Name && seen.Form == w.Form }) {
			all = append(all, w)
		}
	}
	handles := link.HandlesOf(s.program)
	for _, w := range s.program.Wires() {
		if slices.ContainsFunc(handles.Captures, func(h *link.Handle) bool { return h.Name == w.Name }) {
			add(Wiring{w.Name, w.Type, formCapture, s.Path()})
		} else {
			add(s.wiring(w))
		}
	}
	for _, h := range slices.Concat(handles.Taken, handles.Results, handles.Captures) {
		if !slices.Contains(handles.Writes, h.Name) {
			add(Wiring{h.Name, h.Type, formCapture, s.Path()})
		}
	}
	for _, name := range handles.Writes {
		if owner, w := s.declaration(name); owner != nil {
			add(Wiring{name, w.Type, formWrite, owner.Path()})
		}
	}
	return all
}

func (s *Scope) wiring(w kernel.Wire) Wiring {
	owner, outer := s.parent.declaration(w.Name)
	_, iterated := iterationValue(s.coords, w.Name)
	switch {
	case outer.Kind == kernel.Shared && w.Kind == kernel.AutoExtern && slices.Contains(s.program.Columns(), w.Name):
		return Wiring{w.Name, outer.Type, formWrite, owner.Path()}
	case owner != nil && !iterated && (w.Kind == kernel.AutoExtern || w.Kind == kernel.Extern):
		return Wiring{w.Name, w.Type, owner.formBeneath(outer), path.Join(owner.Path(), owner.role)}
	case w.Kind == kernel.Shared:
		return Wiring{w.Name, w.Type, formShared, s.Path()}
	default:
		return Wiring{w.Name, w.Type, formOwn, s.Path()}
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
