package text

import (
	"math/bits"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Lists declares the functions on lists of text.
func Lists() fn.Family {
	return fn.Family{Name: "Lists of text", Decls: fn.Added([]fn.Decl{
		{
			Name: "list_of", Sig: "(items: str...) -> vec_str", Body: fn.General(listOf),
			Doc: "Makes a list of its arguments.",
		},
		{
			Name: "split", Sig: "(input: str, separator: str) -> vec_str", Body: fn.Text2(split),
			Doc: "Cuts text at each separator, or into characters if that is empty; empty text gives an empty list.",
		},
		{
			Name: "join", Sig: "(list: vec_str, separator: str) -> str", Body: fn.Text2(join),
			Doc: "Joins the items with the separator between them.",
		},
		{
			Name: "list_at", Sig: "(list: vec_str, index: u64) -> str", Traits: fn.GivesNone, Body: fn.General(listAt),
			Doc: "Gives the item at an index from 0, or None past the end.",
		},
		{
			Name: "list_contains", Sig: "(list: vec_str, item: str) -> bool", Truth: true, Body: fn.Map2(listContains),
			Doc: "Tells whether the list has that item.",
		},
		{
			Name: "list_sample", Sig: "(input: u64, list: vec_str, count: u64) -> vec_str", Body: fn.General(listSample),
			Doc: "Picks count items, or all if there are fewer, each with the same chance and none twice, and keeps their order.",
		},
	})}
}

// appendItem adds an item and a comma, which closeList takes off the last.
func appendItem(dst []byte, item string) []byte {
	return append(value.AppendJSON(dst, value.OfStr(item)), ',')
}

func closeList(dst []byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, ']')
}

func items(list string) (n int) {
	for range jsontext.Elements(list) {
		n++
	}
	return n
}

func listOf(r *fn.Row) error {
	dst := append(r.Buffer(0), '[')
	for i := 0; i < r.Len() && len(dst) <= value.MaxSize; i++ {
		dst = appendItem(dst, r.Arg(i).Span)
	}
	return r.SetSpan(0, closeList(dst))
}

func split(dst []byte, text, separator string) []byte {
	if text == "" {
		return append(dst, "[]"...)
	}
	dst = append(dst, '[')
	for item := range strings.SplitSeq(text, separator) {
		if dst = appendItem(dst, item); len(dst) > value.MaxSize {
			break
		}
	}
	return closeList(dst)
}

func join(dst []byte, list, separator string) []byte {
	before := ""
	for item := range jsontext.Elements(list) {
		if dst, before = jsontext.AppendUnquoted(append(dst, before...), item), separator; len(dst) > value.MaxSize {
			break
		}
	}
	return dst
}

func listAt(r *fn.Row) error {
	index := r.Word(1)
	for item := range jsontext.Elements(r.Arg(0).Span) {
		if index == 0 {
			return r.SetSpan(0, jsontext.AppendUnquoted(r.Buffer(0), item))
		}
		index--
	}
	return r.Set(0, value.Value{})
}

func listContains(list, wanted string) bool {
	var buffer [64]byte
	for item := range jsontext.Elements(list) {
		if string(jsontext.AppendUnquoted(buffer[:0], item)) == wanted {
			return true
		}
	}
	return false
}

// listSample takes each item with the chance of the number still wanted in the number still left.
func listSample(r *fn.Row) error {
	state, list, wanted := simd.XXH3Word(r.Word(0)), r.Arg(1).Span, r.Word(2)
	dst, left := append(r.Buffer(0), '['), uint64(items(list))
	for item := range jsontext.Elements(list) {
		if draw, _ := bits.Mul64(simd.HashWord(state), left); draw < wanted {
			dst, wanted = append(append(dst, item...), ','), wanted-1
		}
		state, left = state+simd.Golden, left-1
	}
	return r.SetSpan(0, closeList(dst))
}
