package actors

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pdrun/pdrun/actors/internal/contain"
	"github.com/pdrun/pdrun/actors/internal/ops"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

const masked = "***"

// replyTrail knows which shared wires may hold text from a reply. Once one op can share such text, any op can copy it, so
// the trail leads to every wire that a phase writes. It is safe for concurrent use.
type replyTrail struct {
	shared atomic.Bool
	// written has the names of the shared wires that phases write, as keys. FromSecrets has those whose writer has a
	// secret at hand.
	written, fromSecrets sync.Map
}

// follow takes note of a phase before its first op.
func (t *replyTrail) follow(phase *Scope, programs []*ops.Program) {
	if !slices.ContainsFunc(programs, (*ops.Program).WritesShared) {
		return
	}
	note := func(p *kernel.Program) {
		for _, name := range link.HandlesOf(p).Writes {
			if t.written.Store(name, true); slices.ContainsFunc(p.Wires(), func(w kernel.Wire) bool { return secret.IsName(w.Name) }) {
				t.fromSecrets.Store(name, true)
			}
		}
	}
	for s := phase; s != nil; s = s.parent { // Ops inherit the write-throughs of the scopes around them.
		note(s.Program())
	}
	for _, op := range programs {
		if note(op.Scope.Program()); op.SharesReply() || op.WritesShared() && op.ReadsCaptures() {
			t.shared.Store(true)
		}
	}
}

func (t *replyTrail) reaches(name string) bool {
	_, written := t.written.Load(name)
	_, fromSecret := t.fromSecrets.Load(name)
	return fromSecret || written && t.shared.Load()
}

// hiddenWires finds the wires to mask, among those listed and the scopes' externs and shared wires: those that are made from
// a secret, and those that hold or are computed from text that may be private.
func hiddenWires(scopes []*Scope, listed []scopeWire) map[scopeWire]bool {
	wires, cells, holders := slices.Clone(listed), map[link.Notifier]bool{}, map[string]bool{}
	for _, s := range scopes {
		for _, w := range s.Program().Wires() {
			if w.Kind != kernel.Shared && w.Kind != kernel.Extern {
				continue
			}
			wires = append(wires, scopeWire{w, s})
			v, err := s.read(w)
			_, isSecret := s.show(w.Name, v, false)
			holders[w.Name] = holders[w.Name] || isSecret
			if isSecret || err != nil || s.mayBePrivate(w, v) {
				sources, _ := s.tree.Sources(w.Name) // A scope that has ended has none.
				for _, cell := range sources {
					cells[cell] = true
				}
			}
		}
	}
	hidden := madeFromSecrets(wires, holders)
	for _, w := range listed {
		sources, _ := w.scope.tree.Sources(w.Name)
		hidden[w] = hidden[w] || slices.ContainsFunc(sources, func(c link.Notifier) bool { return cells[c] })
	}
	return hidden
}

// mayBePrivate says whether a wire's text may have been made from a reply or a secret, in a way that its sources do not show:
// by a write-through, or from a const.
func (s *Scope) mayBePrivate(w kernel.Wire, v kernel.Value) bool {
	return isText(v) && (s.runtime.replies.reaches(w.Name) || w.Kind != kernel.Extern && (s.afterReplies || s.hasSecretConst()))
}

func (s *Scope) hasSecretConst() bool {
	return slices.ContainsFunc(s.Program().Wires(), func(w kernel.Wire) bool { return s.tree.IsConst(w.Name) && secret.IsName(w.Name) })
}

// read pulls a wire, unless that would change what the run reads next.
func (s *Scope) read(w kernel.Wire) (v kernel.Value, err error) {
	if w.Volatile {
		return kernel.ValueOf("(volatile)")
	}
	err = contain.Call(func() (err error) {
		v, err = s.Pull(w.Name)
		return err
	})
	return v, err
}

// showWire gives the text of a wire, or nil for None.
func (s *Scope) showWire(w kernel.Wire, hide bool) (_ *string, hides bool) {
	v, err := s.read(w)
	_, ended := s.tree.Sources(w.Name)
	switch {
	case err != nil || ended != nil: // The error's text could quote a secret.
		return new("(unreadable)"), false
	case v.IsNone():
		return nil, false
	}
	text, hides := s.show(w.Name, v, hide || s.mayBePrivate(w, v))
	return &text, hides
}

// show gives a named value as text, and says whether any of it is masked. Hide masks it whatever it is.
func (s *Scope) show(name string, v kernel.Value, hide bool) (text string, hides bool) {
	if text = v.String(); hide || len(secret.Find(name, text)) > 0 {
		return masked, true
	}
	shown := s.redact(text)
	return shown, shown != text
}

// redact hides the secrets of the workload that the scope belongs to, if any.
func (s *Scope) redact(text string) string {
	switch duty := s.duty.(type) {
	case *phaseActor:
		return duty.run.walk.Workload.Redact(text)
	case *nodeActor:
		return duty.run.walk.Workload.Redact(text)
	default:
		return text
	}
}
