package kernel

import (
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/fn"
)

// directBody calls the common signatures without reflection. No body is Total, since a host's func may panic.
func directBody(f any) (fn.Body, bool) {
	switch f := f.(type) {
	case func() uint64:
		return fn.General(func(r *fn.Row) error { r.SetWord(0, f()); return nil }), true
	case func(uint64) uint64:
		return direct1(f), true
	case func(uint64) float64:
		return direct1(f), true
	case func(uint64) bool:
		return direct1(f), true
	case func(float64) float64:
		return direct1(f), true
	case func(float64) uint64:
		return direct1(f), true
	case func(uint64, uint64) uint64:
		return direct2(f), true
	case func(float64, float64) float64:
		return direct2(f), true
	case func(uint64) (uint64, error):
		return fn.Try1(f), true
	case func(uint64) string:
		return directText(f), true
	default:
		return fn.Body{}, false
	}
}

func direct1[A, R fn.Word](f func(A) R) fn.Body {
	return fn.Try1(func(a A) (R, error) { return f(a), nil })
}

func direct2[A, R fn.Word](f func(A, A) R) fn.Body {
	return fn.Try2(func(a, b A) (R, error) { return f(a, b), nil })
}

func directText(f func(uint64) string) fn.Body {
	return fn.TryText1(func(dst []byte, a uint64) ([]byte, error) {
		v, err := ofString(f(a))
		if err != nil {
			return nil, fmt.Errorf("result 1: %w", err)
		}
		return append(dst, v.Span...), nil
	})
}
