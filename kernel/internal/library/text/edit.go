package text

import (
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func editors() []fn.Decl {
	return fn.Added([]fn.Decl{
		{
			Name: "len", Sig: "(input: any) -> u64", Build: length,
			Doc: "Counts the characters (code points) of text, the bytes of bytes, or the items of a list, vector or JSON array.",
		},
		{
			Name: "substr", Sig: "(input: str, start: u64, length: u64 = 0xFFFFFFFF) -> str", Body: fn.General(substr).Tuned(substrs),
			Doc: "Gives up to length characters from start, which counts from 0; without a length, all the rest.",
		},
		{
			Name: "replace", Sig: "(input: str, old: str, new: str) -> str", Body: fn.General(replace),
			Doc: "Replaces each occurrence of the plain text old, from the left; an empty old changes nothing.",
		},
	})
}

func length(c *fn.Call) (fn.Body, error) {
	switch t := c.Wires[0]; t {
	case value.Str:
		return fn.Map1(func(s string) uint64 { return uint64(utf8.RuneCountInString(s)) }), nil
	case value.JSON, value.StrList, value.Dyn:
	default:
		if _, err := count(value.Value{Type: t}); err != nil {
			return fn.Body{}, err
		}
	}
	return fn.General(func(r *fn.Row) error {
		n, err := count(r.Arg(0))
		r.SetWord(0, uint64(n))
		return err
	}), nil
}

func count(v value.Value) (int, error) {
	switch {
	case v.Type == value.Str:
		return utf8.RuneCountInString(v.Span), nil
	case v.Type == value.Bytes:
		return len(v.Span), nil
	case v.Type.IsVector():
		return len(v.Span) / v.Type.Elem().Size(), nil
	case v.Type == value.StrList || v.Type == value.JSON && strings.HasPrefix(v.Span, "["):
		return items(v.Span), nil
	default:
		return 0, fmt.Errorf("%w: only text, bytes, a list, a vector or a JSON array has a length, not this %s", value.ErrTypeMismatch, v.Type)
	}
}

func substr(r *fn.Row) error {
	return r.SetSpan(0, append(r.Buffer(0), cut(r.Arg(0).Span, r.Word(1), r.Word(2))...))
}

// substrs lets the rows that are cut from one ASCII text share one copy of it.
func substrs(out *value.Column, in []*value.Column) error {
	dst, starts, lengths := out.Arena(), in[1].Words, in[2].Words
	if in[0].Uniform && len(out.Words) > 0 {
		if s := in[0].Span(0); len(s) <= value.MaxArena && asciiPrefix(s) == len(s) {
			size := uint64(len(s))
			for i := range out.Words {
				start := min(starts[i], size)
				out.Words[i] = value.SpanAt(int(start), int(min(lengths[i], size-start)))
			}
			out.SetArena(append(dst, s...))
			return nil
		}
	}
	for i := range out.Words {
		if len(dst) > value.MaxArena {
			return value.ErrArenaFull
		}
		s := cut(in[0].Span(i), starts[i], lengths[i])
		out.Words[i], dst = value.SpanAt(len(dst), len(s)), append(dst, s...)
	}
	out.SetArena(dst)
	return nil
}

func cut(s string, start, length uint64) string {
	s = s[offsetOf(s, start):]
	return s[:offsetOf(s, length)]
}

// offsetOf is where character n starts, or the end of s.
func offsetOf(s string, n uint64) int {
	if n >= uint64(len(s)) {
		return len(s)
	}
	plain := asciiPrefix(s[:n])
	n -= uint64(plain)
	for at := range s[plain:] {
		if n == 0 {
			return plain + at
		}
		n--
	}
	return len(s)
}

// asciiPrefix counts the bytes before the first that is not ASCII.
func asciiPrefix(s string) (n int) {
	for n+8 <= len(s) && binary.LittleEndian.Uint64([]byte(s[n:n+8]))&0x8080808080808080 == 0 {
		n += 8
	}
	for n < len(s) && s[n] < utf8.RuneSelf {
		n++
	}
	return n
}

func replace(r *fn.Row) error {
	dst, rest, old, with := r.Buffer(0), r.Arg(0).Span, r.Arg(1).Span, r.Arg(2).Span
	for old != "" && len(dst) <= value.MaxSize {
		before, after, found := strings.Cut(rest, old)
		if !found {
			break
		}
		dst, rest = append(append(dst, before...), with...), after
	}
	return r.SetSpan(0, append(dst, rest...))
}
