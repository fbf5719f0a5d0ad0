package actors

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/kernel"
)

// ScopeInfo describes a live scope, for showing. It has no secrets in it.
type ScopeInfo struct {
	Path string `json:"path"`
	// Role is "workload" for a workload's top scope, "node" or "phase" for those beneath it, and empty for a host's scope.
	Role string `json:"role"`
	// Coordinates are the scope's own iteration values, each as NAME=VALUE.
	Coordinates []string `json:"coordinates,omitempty"`
}

// CellInfo describes a live cell, for showing. It has no secrets in it, and no text from a reply.
type CellInfo struct {
	// Scope is the path of the scope that owns the cell.
	Scope string `json:"scope"`
	Name  string `json:"name"`
	// Kind is "extern", "shared" or "broadcast".
	Kind string `json:"kind"`
	Type string `json:"type"`
	// Value is nil for None, and "***" if it is masked. A volatile wire is not read, since that would change it.
	Value    *string `json:"value"`
	Masked   bool    `json:"masked"`
	Writable bool    `json:"writable"`
	// Revisions and Invalidations are those of [Runtime.Counters].
	Revisions     uint64 `json:"revisions"`
	Invalidations uint64 `json:"invalidations"`
}

// Scopes lists the live scopes beneath the root, each before its children.
func (r *Runtime) Scopes() (all []ScopeInfo) {
	for _, s := range r.root.descendants(nil) {
		info := ScopeInfo{Path: s.Path()}
		switch _, isPhase := s.duty.(*phaseActor); {
		case isPhase:
			info.Role = "phase"
		case s.duty != nil && s.parent.parent.duty == nil: // Its parent holds the workload's params.
			info.Role = "workload"
		case s.duty != nil:
			info.Role = "node"
		}
		coords := s.Coordinates()
		for _, c := range coords[:len(coords)-len(s.parent.Coordinates())] {
			text, _ := s.show(c.Name, c.Value, s.afterReplies && isText(c.Value))
			info.Coordinates = append(info.Coordinates, c.Name+"="+text)
		}
		all = append(all, info)
	}
	return all
}

// Cells lists the cells of the live scopes, in the order of [Runtime.Scopes]. It reads each as any other reader would.
func (r *Runtime) Cells() (all []CellInfo) {
	_, totals := r.Counters()
	byScope := map[string][]counters.CellTotal{}
	for _, t := range totals {
		byScope[t.Scope] = append(byScope[t.Scope], t)
	}
	scopes := r.root.descendants(nil)
	var listed []scopeWire
	for _, s := range scopes {
		for _, t := range byScope[s.Path()] {
			w, declared := s.Program().Wire(t.Name)
			if !declared {
				continue
			}
			_, refusal := s.steerableType(t.Name)
			listed = append(listed, scopeWire{w, s})
			all = append(all, CellInfo{
				Scope: t.Scope, Name: t.Name, Kind: t.Kind, Type: w.Type.String(), Writable: refusal == nil && t.Kind != "broadcast",
				Revisions: t.Revisions, Invalidations: t.Invalidations,
			})
		}
	}
	hidden := hiddenWires(scopes, listed)
	for i, w := range listed {
		all[i].Value, all[i].Masked = w.scope.showWire(w.Wire, hidden[w])
	}
	return all
}

// descendants appends the live scopes beneath s, each before its children.
func (s *Scope) descendants(to []*Scope) []*Scope {
	children := s.descend(nil)
	slices.SortFunc(children, func(a, b *Scope) int { return strings.Compare(a.Path(), b.Path()) })
	for _, child := range children {
		to = child.descendants(append(to, child))
	}
	return to
}

func isText(v kernel.Value) bool {
	t := v.Type()
	return !v.IsNone() && !cmp.Or(t.IsWord(), t.IsInteger(), t.IsFloat())
}
