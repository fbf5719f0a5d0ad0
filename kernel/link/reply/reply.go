// Package reply is public only because the packages that run a workload need it. It makes values of the JSON that servers
// send, with every digit of its numbers.
package reply

import (
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Number gives the text of a JSON number as a value that shows the same digits. That is a json value if no integer or float
// does so.
func Number(text string) kernel.Value { return wrap(decimal.Value(text)) }

// JSON gives a document as a json value whose numbers are as they were written.
func JSON(text string) (kernel.Value, error) {
	if len(text) > value.MaxSize {
		return kernel.Value{}, value.ErrTooLarge
	}
	exact, err := jsontext.AppendExact(make([]byte, 0, 2*len(text)), text) // An object is merged in the room after it.
	return wrap(value.Value{Type: value.JSON, Span: value.View(exact)}), err
}

// Sum adds up numbers exactly. The zero value is 0.
type Sum struct{ total, term decimal.Number }

// Add takes the text of a JSON number.
func (s *Sum) Add(text string) error {
	if err := s.term.Parse(text); err != nil {
		return err
	}
	s.total.Apply('+', &s.term)
	return nil
}

// Value gives the sum as [Number] would.
func (s *Sum) Value() kernel.Value { return wrap(s.total.Value()) }

// CompareNumbers gives -1, 0 or 1 as the text of one JSON number is below, equal to or above that of another.
func CompareNumbers(a, b string) (int, error) {
	return decimal.Compare(decimal.Value(a), decimal.Value(b))
}

func wrap(v value.Value) kernel.Value { return kernel.Value(value.Hide(v)) }
