// Package simd holds the kernels that work on whole columns of words.
//
// Each exists twice, as AVX2 assembly and as unrolled Go, both written by the module in gen. The assembly is used
// where the CPU has AVX2, unless the build tag purego is set.
//
// A kernel fills len(dst) rows. It may read and write on to the next multiple of [value.Stride], so every slice must
// have that capacity. dst may be one of the sources. A float is passed as its bits, and a truth is 1 or 0.
package simd

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg simd

import (
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Padded rounds a number of rows up to the capacity that kernels need.
func Padded(rows int) int { return (rows + value.Stride - 1) &^ (value.Stride - 1) }

// Unary makes a column form of a kernel with one source.
func Unary(kernel func(dst, src []uint64)) func(*value.Column, []*value.Column) error {
	return func(out *value.Column, in []*value.Column) error {
		kernel(out.Words, in[0].Words)
		return nil
	}
}

// Binary makes a column form of a kernel with two sources.
func Binary(kernel func(dst, a, b []uint64)) func(*value.Column, []*value.Column) error {
	return func(out *value.Column, in []*value.Column) error {
		kernel(out.Words, in[0].Words, in[1].Words)
		return nil
	}
}

// Commutative is Binary for a kernel whose sources may change places. When one is uniform it uses the kernel's constant
// form, which keeps that column out of the cache.
func Commutative(kernel func(dst, a, b []uint64), constant func(dst, a []uint64, k uint64)) func(*value.Column, []*value.Column) error {
	return func(out *value.Column, in []*value.Column) error {
		a, b := in[0], in[1]
		if a.Uniform {
			a, b = b, a
		}
		if b.Uniform && len(b.Words) > 0 {
			constant(out.Words, a.Words, b.Words[0])
		} else {
			kernel(out.Words, a.Words, b.Words)
		}
		return nil
	}
}

// With makes a column form of a kernel with one source and the constant k.
func With(kernel func(dst, src []uint64, k uint64), k uint64) func(*value.Column, []*value.Column) error {
	return func(out *value.Column, in []*value.Column) error {
		kernel(out.Words, in[0].Words, k)
		return nil
	}
}

// blocks views the first n words in groups of eight, so that an unrolled loop checks no bounds.
func blocks(words []uint64, n int) [][8]uint64 {
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*[8]uint64)(unsafe.Pointer(unsafe.SliceData(words[:n]))), n/8)
}
