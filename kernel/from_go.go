package kernel

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"time"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

var errNotText = fmt.Errorf("%w: the string is not valid UTF-8; pass it as []byte", value.ErrTypeMismatch)

// fromGo gives a Go value the type that wireTypeOf names, but for these: nil and a nil resource are None, a negative int
// is i64, and a *big.Int that is not negative is u128. Slices and maps are copied.
func fromGo(x any) (value.Value, error) {
	switch x := x.(type) {
	case nil:
		return value.Value{}, nil
	case uint64:
		return value.OfU64(x), nil
	case int:
		return ofInt(int64(x)), nil
	case float64:
		return value.OfF64(x), nil
	case string:
		return ofString(x)
	case Value:
		return x.unwrap(), nil
	case value.Value:
		return x, nil
	case time.Time:
		return ofTime(x)
	case *big.Int:
		if x == nil {
			return value.Value{}, nil
		}
		return adapt.OfBig(x)
	}
	rv := reflect.ValueOf(x)
	return fromReflected(rv, wireTypeOf(rv.Type()))
}

// fromReflected converts a value for whose Go type wireTypeOf gives t.
func fromReflected(rv reflect.Value, t value.Type) (value.Value, error) {
	switch {
	case t == value.Timestamp:
		return fromGo(rv.Interface())
	case t == value.UUID:
		b, _ := reflect.TypeAssert[[value.UUIDSize]byte](rv.Convert(uuidType))
		return value.Value{Type: t, Span: string(b[:])}, nil
	case t.IsWord():
		return ofWord(rv, t), nil
	case t == value.Str:
		return ofString(rv.String())
	case t == value.JSON:
		return ofJSON(rv.Interface())
	case t == value.Handle:
		return ofResource(rv), nil
	case t == value.Dyn || t == value.I128:
		return fromGo(rv.Interface())
	case len(elements(rv)) > value.MaxSize:
		return value.Value{}, value.ErrTooLarge
	default:
		return value.Value{Type: t, Span: string(elements(rv))}, nil
	}
}

func ofWord(rv reflect.Value, t value.Type) value.Value {
	switch {
	case rv.Kind() == reflect.Int:
		return ofInt(rv.Int())
	case t == value.Bool:
		return value.OfBool(rv.Bool())
	case t == value.F64:
		return value.OfF64(rv.Float())
	case t == value.F32:
		return value.Value{Type: t, Word: uint64(math.Float32bits(float32(rv.Float())))}
	case t.IsSigned():
		return value.Value{Type: t, Word: uint64(rv.Int())}
	default:
		return value.Value{Type: t, Word: rv.Uint()}
	}
}

func ofTime(t time.Time) (value.Value, error) {
	v, err := value.OfTime(t)
	if err != nil {
		return v, fmt.Errorf("%w: cannot convert %s to timestamp: %w", value.ErrTypeMismatch, t, err)
	}
	return v, nil
}

func ofInt(n int64) value.Value {
	if n < 0 {
		return value.OfI64(n)
	}
	return value.OfU64(uint64(n))
}

func ofString(s string) (value.Value, error) {
	switch {
	case len(s) > value.MaxSize:
		return value.Value{}, value.ErrTooLarge
	case !utf8.ValidString(s):
		return value.Value{}, errNotText
	default:
		return value.OfStr(s), nil
	}
}

func ofJSON(x any) (value.Value, error) {
	text, err := json.Marshal(x)
	if err == nil {
		text, err = jsontext.AppendCanonical(nil, value.View(text))
	}
	switch {
	case err != nil:
		return value.Value{}, fmt.Errorf("%w: cannot convert %T to json: %w", value.ErrTypeMismatch, x, err)
	case len(text) > value.MaxSize:
		return value.Value{}, value.ErrTooLarge
	default:
		return value.Value{Type: value.JSON, Span: value.View(text)}, nil
	}
}

func ofResource(rv reflect.Value) value.Value {
	if mayBeNil(rv.Type()) && rv.IsNil() {
		return value.Value{}
	}
	return value.OfHandle(rv.Interface())
}

// mayBeNil reports whether the type has a nil that stands for None. A nil slice or map does not.
func mayBeNil(t reflect.Type) bool {
	k := t.Kind()
	return k == reflect.Pointer || k == reflect.Interface || k == reflect.Chan || k == reflect.Func
}
