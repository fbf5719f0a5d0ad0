package vectors

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

type integer interface{ int32 | int64 }

func access(t value.Type) []fn.Decl {
	widened := value.I64
	if t.Elem().IsFloat() {
		widened = value.F64
	}
	length := func(v string) uint64 { return uint64(value.Value{Type: t, Span: v}.Len()) }
	at := func(v string, i uint64) uint64 {
		if i >= length(v) {
			return 0
		}
		elem := value.Value{Type: t, Span: v}.At(int(i))
		if widened == value.F64 {
			elem = value.OfF64(elem.Float())
		}
		return elem.Word
	}
	return forType(t, []fn.Decl{
		{Name: "vec_len", Sig: "(v: vec) -> u64", Body: fn.Map1(length), Doc: "Counts the elements."},
		{
			Name: "vec_at", Sig: "(v: vec, i: u64) -> " + widened.String(), Body: fn.Map2(at),
			Doc: "Gives element i, counting from 0, or 0 past the end.",
		},
		{
			Name: "vec_eq", Sig: "(a: vec, b: vec) -> bool", Body: fn.Map2(func(a, b string) bool { return a == b }),
			Doc: "Says whether the vectors have the same length and the same bits in every element.",
		},
	})
}

func lists[T integer](t value.Type) []fn.Decl {
	const searchSig, setSig = "(v: vec, x: i64) -> u64", "(a: vec, b: vec) -> u64"
	return forType(t, []fn.Decl{
		{Name: "vec_min", Sig: "(v: vec) -> i64", Body: extreme(slices.Min[[]T]), Doc: "Gives the least element, or 0 if there is none."},
		{Name: "vec_max", Sig: "(v: vec) -> i64", Body: extreme(slices.Max[[]T]), Doc: "Gives the greatest element, or 0 if there is none."},
		{Name: "vec_contains", Truth: true, Sig: searchSig, Body: fn.Map2(contains[T]), Doc: "Gives 1 if x is an element, else 0."},
		{Name: "vec_position", Sig: searchSig, Body: fn.Map2(position[T]), Doc: "Finds the first x, or gives the length if there is none."},
		{Name: "vec_count_below", Sig: searchSig, Body: fn.Map2(countBelow[T]), Doc: "Counts the elements that are less than x."},
		{
			Name: "vec_intersect_count", Sig: setSig, Doc: "Counts the distinct values that the two vectors share.",
			Body: fn.Map2(func(a, b string) uint64 { shared, _ := overlap[T](a, b); return shared }),
		},
		{
			Name: "vec_set_eq", Truth: true, Sig: setSig, Doc: "Gives 1 if the vectors hold the same values, whatever their order and repeats, else 0.",
			Body: fn.Map2(func(a, b string) uint64 { _, same := overlap[T](a, b); return value.Bit(same) }),
		},
	})
}

func extreme[T integer](of func([]T) T) fn.Body {
	return fn.Map1(func(v string) int64 {
		if v == "" {
			return 0
		}
		return int64(of(value.Lanes[T](v)))
	})
}

func position[T integer](v string, x int64) uint64 {
	elems := value.Lanes[T](v)
	for i, e := range elems {
		if int64(e) == x {
			return uint64(i)
		}
	}
	return uint64(len(elems))
}

func contains[T integer](v string, x int64) uint64 {
	return value.Bit(position[T](v, x) < uint64(len(value.Lanes[T](v))))
}

func countBelow[T integer](v string, x int64) (count uint64) {
	for _, e := range value.Lanes[T](v) {
		count += value.Bit(int64(e) < x)
	}
	return count
}

// overlap compares two vectors as sets.
func overlap[T integer](a, b string) (shared uint64, same bool) {
	var roomA, roomB [128]T // Lists of neighbors are mostly shorter, and then stay off the heap.
	x, y := distinct(roomA[:0], a), distinct(roomB[:0], b)
	for _, e := range x {
		_, found := slices.BinarySearch(y, e)
		shared += value.Bit(found)
	}
	return shared, slices.Equal(x, y)
}

func distinct[T integer](room []T, v string) []T {
	room = append(room, value.Lanes[T](v)...)
	slices.Sort(room)
	return slices.Compact(room)
}
