package adapt

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

var (
	errNoConversion = errors.New("there is no such conversion")
	errRange        = decimal.ErrRange
	errNotFinite    = errors.New("it is not finite")
	errNotInteger   = errors.New("it is not an integer")
	errNotNumber    = decimal.ErrNotNumber
	errNotBool      = errors.New("it is not true or false")
	errNotHex       = errors.New("it is not pairs of hex digits")
	errNotArray     = errors.New("it is not a JSON array")
)

// Convert gives v as the given type. None, a value of that type, and any value for dyn pass unchanged. The result may
// share the span of v. An error wraps value.ErrTypeMismatch, or is value.ErrTooLarge.
func Convert(v value.Value, to value.Type) (value.Value, error) {
	if v.Type == to || v.IsNone() || to == value.Dyn {
		return v, nil
	}
	if to.IsWord() {
		w, err := convertWord(v, to)
		if err != nil {
			return value.Value{}, err
		}
		return value.Value{Type: to, Word: w}, nil
	}
	if Boundary(v.Type, to) && sameSpan(v.Type, to) {
		return value.Value{Type: to, Span: v.Span}, nil
	}
	b, err := convertSpan(nil, v, to)
	if err != nil {
		return value.Value{}, err
	}
	return value.Value{Type: to, Span: value.View(b)}, nil
}

func convertWord(v value.Value, to value.Type) (uint64, error) {
	if !Boundary(v.Type, to) {
		return 0, mismatch(v, to, errNoConversion)
	}
	w, err := toWord(v, to)
	if err != nil {
		return 0, mismatch(v, to, err)
	}
	return w, nil
}

func convertSpan(dst []byte, v value.Value, to value.Type) ([]byte, error) {
	if !Boundary(v.Type, to) {
		return nil, mismatch(v, to, errNoConversion)
	}
	dst, err := appendSpan(dst, v, to)
	switch {
	case errors.Is(err, value.ErrTooLarge) || len(dst) > value.MaxSize:
		return nil, value.ErrTooLarge
	case err != nil:
		return nil, mismatch(v, to, err)
	default:
		return dst, nil
	}
}

// RefusalError is a value that cannot be converted.
type RefusalError struct {
	from, to value.Type
	shown    string
	cause    error
}

func mismatch(v value.Value, to value.Type, cause error) error {
	return &RefusalError{v.Type, to, brief(v), cause}
}

func (e *RefusalError) Error() string { return e.message(e.from.String() + " " + e.shown) }

func (e *RefusalError) Unwrap() []error { return []error{value.ErrTypeMismatch, e.cause} }

// WithoutText is the message, without a value that is text or may hold some.
func (e *RefusalError) WithoutText() string {
	switch {
	case e.from == value.Str:
		return e.message("text")
	case e.from == value.StrList || e.from == value.JSON && strings.ContainsAny(e.shown, `[{"`):
		return e.message("JSON")
	default:
		return e.Error()
	}
}

func (e *RefusalError) message(what string) string {
	return fmt.Sprintf("%v: cannot convert %s to %s: %v", value.ErrTypeMismatch, what, e.to, e.cause)
}

// brief shows the start of a value.
func brief(v value.Value) string {
	const shown = 64 // a multiple of every element's size
	more := ""
	if len(v.Span) > shown {
		v.Span, more = v.Span[:shown], "..."
	}
	switch v.Type {
	case value.Str:
		return fmt.Sprintf("%q%s", v.Span, more)
	case value.F16, value.F32:
		return string(value.AppendFloat(nil, v.Float(), 32))
	default:
		return v.String() + more
	}
}
