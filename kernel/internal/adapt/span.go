package adapt

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// appendSpan makes a conversion of the catalog to a span type.
func appendSpan(dst []byte, v value.Value, to value.Type) ([]byte, error) {
	switch from := v.Type; {
	case sameSpan(from, to):
		return append(dst, v.Span...), nil
	case to == value.UUID:
		return appendUUID(dst, v)
	case to == value.StrList:
		return appendStrList(dst, v)
	case to == value.Bytes && from.IsWord():
		return appendLittleEndian(dst, v.Word, from), nil
	case to == value.Bytes:
		return appendUnhexed(dst, v)
	case to.IsVector():
		return appendVector(dst, v, to)
	case to.IsInteger():
		return appendWide(dst, v, to)
	case from == value.Bytes && 2*len(v.Span) > value.MaxSize:
		return nil, value.ErrTooLarge
	case to == value.JSON || from.IsVector():
		return appendJSON(dst, v)
	case from.IsFloat():
		return value.AppendPlainFloat(dst, v.Shown()), nil
	default:
		return value.AppendDisplay(dst, v), nil
	}
}

func appendLittleEndian(dst []byte, w uint64, t value.Type) []byte {
	return binary.LittleEndian.AppendUint64(dst, w)[:len(dst)+t.Size()]
}

func appendJSON(dst []byte, v value.Value) ([]byte, error) {
	switch {
	case v.Type == value.Str:
		return appendParsedJSON(dst, v.Span)
	case v.Type.IsFloat() && !value.IsFinite(v.Float()):
		return nil, errNotFinite
	case v.Type.Elem().IsFloat():
		for i := range v.Len() {
			if !value.IsFinite(v.At(i).Float()) {
				return nil, atElement(i, errNotFinite)
			}
		}
	}
	return value.AppendJSON(dst, v), nil
}

// appendParsedJSON gives invalid text as an object that describes it.
func appendParsedJSON(dst []byte, text string) ([]byte, error) {
	parsed, err := jsontext.AppendCanonical(dst, text)
	if err == nil || errors.Is(err, value.ErrTooLarge) {
		return parsed, err
	}
	dst = value.AppendEscaped(append(dst, `{"error":"invalid JSON","message":"`...), err.Error())
	return append(value.AppendEscaped(append(dst, `","raw":"`...), text), `"}`...), nil
}

func appendVector(dst []byte, v value.Value, to value.Type) ([]byte, error) {
	elem := to.Elem()
	switch {
	case isText(v.Type):
		return appendParsedVector(dst, v, elem)
	case v.Type == value.Bytes && len(v.Span)%elem.Size() != 0:
		return nil, fmt.Errorf("its length, %d, is not a multiple of %d", len(v.Span), elem.Size())
	case v.Type == value.Bytes:
		return append(dst, v.Span...), nil
	case v.Len()*elem.Size() > value.MaxSize:
		return nil, value.ErrTooLarge
	}
	dst = slices.Grow(dst, v.Len()*elem.Size()+8)
	for i := range v.Len() {
		lane := v.At(i)
		if v.Type == value.VecF32 && to == value.VecI32 { // As in Polydat, this pair alone rounds.
			lane = value.OfF64(math.Round(lane.Float()))
		}
		w, err := toWord(lane, elem)
		if err != nil {
			return nil, atElement(i, err)
		}
		dst = appendLittleEndian(dst, w, elem)
	}
	return dst, nil
}

// jsonArray gives the canonical text of the array that a str or a json holds.
func jsonArray(v value.Value) (string, error) {
	array := v.Span
	if v.Type == value.Str {
		parsed, err := jsontext.AppendCanonical(nil, strings.TrimSpace(array))
		if err != nil {
			return "", fmt.Errorf("%w: %w", errNotArray, err)
		}
		array = value.View(parsed)
	}
	if !strings.HasPrefix(array, "[") {
		return "", errNotArray
	}
	return array, nil
}

func appendParsedVector(dst []byte, v value.Value, elem value.Type) ([]byte, error) {
	array, err := jsonArray(v)
	if err != nil {
		return nil, err
	}
	i := 0
	for text := range jsontext.Elements(array) {
		w, err := jsonToWord(text, elem)
		if err != nil {
			return nil, atElement(i, err)
		}
		if i++; i*elem.Size() > value.MaxSize {
			return nil, value.ErrTooLarge
		}
		dst = appendLittleEndian(dst, w, elem)
	}
	return dst, nil
}

func atElement(i int, err error) error { return fmt.Errorf("element %d: %w", i, err) }

// appendWide converts to u128 or i128.
func appendWide(dst []byte, v value.Value, to value.Type) ([]byte, error) {
	if v.Type == value.Bytes {
		return append(dst, v.Span...), checkLength(v.Span, to.Size())
	}
	n, err := toBig(v)
	if err != nil {
		return nil, err
	}
	return appendBig(dst, n, to)
}

func toBig(v value.Value) (*big.Int, error) {
	switch {
	case v.Type == value.Str:
		return parseWide(strings.TrimSpace(v.Span))
	case v.Type == value.JSON:
		text, _ := unquote(strings.TrimSuffix(v.Span, ".0"))
		return parseWide(strings.TrimSpace(text))
	case v.Type.IsLogical():
		w, err := logicalToWord(v, value.I64)
		return big.NewInt(int64(w)), err
	case !v.Type.IsFloat():
		return v.BigInt(), nil
	case !value.IsFinite(v.Float()):
		return nil, errNotFinite
	}
	n, _ := big.NewFloat(v.Float()).Int(nil)
	return n, nil
}

func appendBig(dst []byte, n *big.Int, to value.Type) ([]byte, error) {
	low := n
	if n.Sign() < 0 {
		low = new(big.Int).Add(n, new(big.Int).Lsh(big.NewInt(1), 128))
	}
	readsNegative := to == value.I128 && low.Bit(127) == 1
	if n.BitLen() > 128 || readsNegative != (n.Sign() < 0) {
		return nil, errRange
	}
	var b [16]byte
	slices.Reverse(low.FillBytes(b[:]))
	return append(dst, b[:]...), nil
}

// OfBig gives n as a u128, or as an i128 if it is negative.
func OfBig(n *big.Int) (value.Value, error) {
	to := value.U128
	if n.Sign() < 0 {
		to = value.I128
	}
	b, err := appendBig(nil, n, to)
	if err != nil {
		return value.Value{}, fmt.Errorf("%w: an integer of %d bits does not fit %s", value.ErrTypeMismatch, n.BitLen(), to)
	}
	return value.Value{Type: to, Span: value.View(b)}, nil
}
