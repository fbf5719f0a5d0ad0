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
		switch v := s.fiber.taken[i].value; {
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
// None, it adds which hole that was.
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
		text += ": " + holes[i%len(holes)].Name
	}
	return &driver.Error{Name: failure.Name, Err: &rewordedError{text, failure.Err}}
}
