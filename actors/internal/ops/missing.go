package ops

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// captured is a value from a reply. Its flags tell a null that the reply had from a value that is missing.
type captured struct {
	value          kernel.Value
	taken, missing bool
}

func (a *answer) take(c plan.Capture) (captured, error) {
	v, err := a.capture(c)
	return captured{value: v, taken: true, missing: v.IsNone() && !a.hasNull(c)}, err
}

// hasNull is for a capture that came out as None, and reports whether that is what the reply says.
func (a *answer) hasNull(c plan.Capture) bool {
	if _, ok := a.column(c); ok {
		return true
	}
	if c.Header != "" || c.Regex != nil || !a.parse() {
		return false
	}
	found := find(a.tree, c.Path)
	if c.Fold == "" {
		return found.Exists()
	}
	return slices.ContainsFunc(found.Array(), func(item gjson.Result) bool { return c.Member == "" || item.Get(gjson.Escape(c.Member)).Exists() })
}

// lacks reports whether neither an earlier op nor a default has given a capture a value, or a null.
func (s *State) lacks(capture *link.Handle) bool {
	if !slices.Contains(s.inherited, capture) {
		return false
	}
	k, ok := s.fiber.captures[capture.Name]
	return k.by == nil && (ok || capture.Default().IsNone())
}

// refuseLacked keeps a hole from sending a missing capture as a null, or as nothing.
func (s *State) refuseLacked(hole *link.Handle, v kernel.Value, needs []link.Need) error {
	for _, need := range needs {
		if (need.Always || v.IsNone()) && s.lacks(need.Handle) {
			return fmt.Errorf("%s has no value, since no earlier op of the stanza captured '%s': it failed or was skipped, or its path "+
				"matched nothing; guard this op with 'if', or write default_or(%[2]s, null)", hole.Name, need.Name)
		}
	}
	return nil
}

// checkHoles looks at the args of each cycle that was bound.
func (s *State) checkHoles() (err error) {
	for i := 0; i < len(s.fiber.args) && err == nil; i++ {
		hole := i % len(s.holeNeeds)
		err = s.refuseLacked(s.handles.Holes[hole], s.fiber.args[i], s.holeNeeds[hole])
	}
	return err
}

// isFromMissing reports whether a result was computed from a missing capture, and so is missing too.
func (s *State) isFromMissing(v kernel.Value, needs []link.Need) bool {
	return slices.ContainsFunc(needs, func(need link.Need) bool {
		if !need.Always && !v.IsNone() {
			return false
		}
		switch i := slices.IndexFunc(s.handles.Taken, named(need.Name)); {
		case i < 0:
			return s.lacks(need.Handle)
		case s.fiber.taken[i].taken:
			return s.fiber.taken[i].missing
		default: // Its statement was skipped.
			return s.fiber.attempt.isUnset(s.targets[need.Name])
		}
	})
}

func needsOf(all *link.Handles, handles []*link.Handle) (needs [][]link.Need) {
	for _, h := range handles {
		needs = append(needs, all.Needs(h))
	}
	return needs
}
