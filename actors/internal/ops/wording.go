package ops

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// seen lists the captures that a failure depends on. Text may be a token, and JSON may hold one, so only their length is shown.
func (s *State) seen(matters func(*link.Handle) bool) string {
	var seen []string
	for i, c := range s.handles.Taken {
		switch v := s.fiber.taken[i]; {
		case !matters(c):
		case v.IsNone():
			seen = append(seen, "no "+c.Name)
		case v.Type() == kernel.Str:
			seen = append(seen, fmt.Sprintf("%s = text of length %d", c.Name, len(v.String())))
		case v.Type() == kernel.JSON && strings.ContainsAny(v.String(), "[{"):
			seen = append(seen, fmt.Sprintf("%s = JSON of length %d", c.Name, len(v.String())))
		default:
			seen = append(seen, c.Name+" = "+v.String())
		}
	}
	if seen == nil {
		return ""
	}
	return " (the reply has " + strings.Join(seen, ", ") + ")"
}

// rewordedError is a cause under another message.
type rewordedError struct {
	message string
	cause   error
}

func (e *rewordedError) Error() string { return e.message }

func (e *rewordedError) Unwrap() error { return e.cause }

// Explain leaves out of a failure of the op's wires the text that may be a captured token. If a driver has refused
// None, it adds which hole that was, and why.
func (s *State) Explain(failure *driver.Error) *driver.Error {
	if !slices.Contains([]string{"BindError", "CaptureError", "ResultError", "VerifyFailed"}, failure.Name) {
		return failure
	}
	text := link.WithoutText(failure.Err)
	if i := slices.IndexFunc(s.Args(), kernel.Value.IsNone); i >= 0 && strings.HasSuffix(text, "(None)") {
		holes := s.handles.Holes
		if s.steps != nil {
			holes = s.fiber.attempt.holes
		}
		hole := holes[i%len(holes)]
		text += ": " + hole.Name
		if name := s.lacked(hole); name != "" {
			text += "; no earlier op of the stanza captured '" + name + "': it failed or was skipped, or its path matched nothing"
		}
	}
	return &driver.Error{Name: failure.Name, Err: &rewordedError{text, failure.Err}}
}

// lacked finds the missing capture that leaves a hole without a value, if any does. The hole may read it through other
// wires, so stand-ins are written for all, and then taken away one at a time. The next op writes them all afresh.
func (s *State) lacked(hole *link.Handle) string {
	isNoneWith := func(v kernel.Value, captures ...*link.Handle) bool {
		for _, h := range captures {
			_ = s.parts.Set(h, v) // One that cannot take a stand-in stays None.
		}
		pulled, err := s.parts.Pull(hole)
		return err == nil && pulled.IsNone()
	}
	missing := slices.DeleteFunc(slices.Clone(s.inherited), func(h *link.Handle) bool { return !s.recall(h).IsNone() })
	if len(missing) == 0 || isNoneWith(link.U64(1), missing...) {
		return ""
	}
	for _, h := range missing {
		if isNoneWith(kernel.Value{}, h) {
			return h.Name
		}
	}
	return ""
}
