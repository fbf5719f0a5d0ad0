// Package registers holds the functions on 16-byte registers and their lanes.
package registers

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const (
	size     = 16
	f32Lanes = 4
)

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Registers", Decls: slices.Concat(
		lanewise[int8, uint64](value.RegI8, value.U64),
		lanewise[int16, uint64](value.RegI16, value.U64),
		lanewise[int32, uint64](value.RegI32, value.U64),
		lanewise[int64, uint64](value.RegI64, value.U64),
		lanewise[float32, float64](value.RegF32, value.F64),
		lanewise[float64, float64](value.RegF64, value.F64),
		[]fn.Decl{
			laneReader[int16, int64](value.RegI16, value.I16),
			laneReader[int64, int64](value.RegI64, value.I64),
			laneReader[float32, float64](value.RegF32, value.F64),
			{
				Name: "reg_with_lane_f32", Sig: "(r: reg_f32x4, i: u64, v: f64) -> reg_f32x4", Body: fn.General(withLane),
				Doc: "Replaces lane i with v.",
			},
			{
				Name: "reg_dot_f32", Sig: "(a: reg_f32x4, b: reg_f32x4) -> f64", Body: fn.Map2(dot),
				Doc: "Sums the products of the lanes, in f32.",
			},
			{
				Name: "reg_gather_f32", Sig: "(v: vec_f32, offset: u64) -> reg_f32x4", Body: fn.TryText2(gather),
				Doc: "Loads the four elements that begin at the offset, all of which must exist.",
			},
			{
				Name: "vec_to_reg_f32", Sig: "(v: vec_f32) -> reg_f32x4", Body: fn.TryText1(fromVector),
				Doc: "Makes a register of a vector of exactly four elements.",
			},
			{
				Name: "reg_to_vec_f32", Sig: "(r: reg_f32x4) -> vec_f32", Doc: "Makes a vector of the four lanes.",
				Body: fn.Text1(func(dst []byte, r string) []byte { return append(dst, r...) }),
			},
			{
				Name: "reg_shuffle_bytes", Sig: "(x: reg128, const mask: u64...) -> reg128", Build: shuffle,
				Doc: "Rearranges the bytes: each of the 16 constants names the byte of x that goes in its place.",
			},
		},
	)}
}

// lanewise declares the arithmetic of the register type t, whose lanes are T. K and scalar are what fills them.
func lanewise[T value.Lane, K uint64 | float64](t, scalar value.Type) []fn.Decl {
	lanes, suffix := size/t.Elem().Size(), t.Elem().String()
	operation := func(name, doc string, apply func(out, x, y []T)) fn.Decl {
		return fn.Decl{
			Name: name + suffix, Sig: fmt.Sprintf("(a: %[1]s, b: %[1]s) -> %[1]s", t), Doc: doc + ", lane by lane, in " + suffix + ".",
			Body: fn.Text2(func(dst []byte, a, b string) []byte {
				dst, out := value.AppendLanes[T](dst, lanes)
				apply(out, value.Lanes[T](a), value.Lanes[T](b))
				return dst
			}),
		}
	}
	splat := func(dst []byte, k K) []byte {
		dst, out := value.AppendLanes[T](dst, lanes)
		for i := range out {
			out[i] = T(k)
		}
		return dst
	}
	return []fn.Decl{
		{
			Name: "reg_splat_" + suffix, Sig: fmt.Sprintf("(k: %s) -> %s", scalar, t), Body: fn.Text1(splat),
			Doc: "Fills every lane with k, as an " + suffix + ".",
		},
		operation("reg_add_", "Adds b to a", add[T]),
		operation("reg_sub_", "Subtracts b from a", subtract[T]),
		operation("reg_mul_", "Multiplies a by b", multiply[T]),
	}
}

func add[T value.Lane](out, x, y []T) {
	for i := range out {
		out[i] = x[i] + y[i]
	}
}

func subtract[T value.Lane](out, x, y []T) {
	for i := range out {
		out[i] = x[i] - y[i]
	}
}

func multiply[T value.Lane](out, x, y []T) {
	for i := range out {
		out[i] = x[i] * y[i]
	}
}

func laneReader[T value.Lane, R int64 | float64](t, result value.Type) fn.Decl {
	return fn.Decl{
		Name: "reg_lane_" + t.Elem().String(), Sig: fmt.Sprintf("(r: %s, i: u64) -> %s", t, result),
		Doc: "Gives lane i, counting from 0; it must exist.",
		Body: fn.Try2(func(r string, i uint64) (R, error) {
			lanes := value.Lanes[T](r)
			if i >= uint64(len(lanes)) {
				return 0, noLane(i, len(lanes))
			}
			return R(lanes[i]), nil
		}),
	}
}

func noLane(i uint64, lanes int) error {
	return fmt.Errorf("there is no lane %d: the register has lanes 0 to %d", i, lanes-1)
}

func withLane(r *fn.Row) error {
	i := r.Word(1)
	if i >= f32Lanes {
		return noLane(i, f32Lanes)
	}
	dst, lanes := value.AppendLanes[float32](r.Buffer(0), f32Lanes)
	copy(dst, r.Arg(0).Span)
	lanes[i] = float32(math.Float64frombits(r.Word(2)))
	return r.SetSpan(0, dst)
}

func dot(a, b string) float64 {
	x, y := value.Lanes[float32](a), value.Lanes[float32](b)
	return float64((float32(x[0]*y[0]) + float32(x[1]*y[1])) + (float32(x[2]*y[2]) + float32(x[3]*y[3])))
}

func gather(dst []byte, v string, offset uint64) ([]byte, error) {
	if n := uint64(len(v) / 4); n < f32Lanes || offset > n-f32Lanes {
		return nil, fmt.Errorf("a vector of %d elements does not have four from offset %d", n, offset)
	}
	return append(dst, v[4*offset:][:size]...), nil
}

func fromVector(dst []byte, v string) ([]byte, error) {
	if len(v) != size {
		return nil, fmt.Errorf("the vector must have 4 elements, and has %d", len(v)/4)
	}
	return append(dst, v...), nil
}

func shuffle(c *fn.Call) (fn.Body, error) {
	var mask [size]uint8
	if len(c.Consts) != size || slices.ContainsFunc(c.Consts, func(v value.Value) bool { return v.Word >= size }) {
		return fn.Body{}, errors.New("the mask must be 16 numbers, each from 0 to 15")
	}
	for i := range mask {
		mask[i] = uint8(c.U64(i))
	}
	return fn.Text1(func(dst []byte, x string) []byte {
		for _, from := range mask {
			dst = append(dst, x[from])
		}
		return dst
	}), nil
}
