package text

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// image is a constant text whose slices are handed out without copying.
type image struct {
	text []byte
	// offsets has the place of each character and of the end. It is nil for ASCII.
	offsets []uint32
	length  uint64
	starts  simd.Divisor
}

func charImageExtract(c *fn.Call) (fn.Body, error) {
	set, err := parseCharset(c.Str(0), maxCharacters)
	if err != nil {
		return fn.Body{}, err
	}
	m, err := newImage(set, c.U64(1), c.U64(2), c.U64(3))
	if err != nil {
		return fn.Body{}, err
	}
	body := fn.Body{Bind: func(in, out []fn.Slot) fn.Step {
		return func(f *fn.Frame) error {
			from, to := m.slice(f.Words[in[0]])
			f.Spans[out[0]] = value.View(m.text[from:to])
			return nil
		}
	}}
	return body.Tuned(func(out *value.Column, in []*value.Column) error {
		for i, x := range in[0].Words {
			from, to := m.slice(x)
			out.Words[i] = value.SpanAt(from, to-from)
		}
		out.Bytes = m.text
		return nil
	}).Sized(len(m.text) + 4*(len(m.offsets)+len(set))), nil
}

func newImage(set charset, size, length, seed uint64) (*image, error) {
	ascii := set.isASCII()
	switch {
	case len(set) == 0:
		return nil, errors.New("the character set is empty")
	case size == 0:
		return nil, errors.New("the image size must be at least 1")
	case size > value.MaxSize || !ascii && size > maxCharacters:
		return nil, fmt.Errorf("image size %d: %w", size, value.ErrTooLarge)
	case length > size:
		return nil, fmt.Errorf("a slice of %d does not fit an image of %d", length, size)
	}
	m := &image{text: make([]byte, 0, size+value.Pad), length: length, starts: simd.NewDivisor(size - length + 1)}
	if !ascii {
		m.offsets = make([]uint32, 1, size+1)
	}
	for i := range size {
		m.text = utf8.AppendRune(m.text, set[simd.HashWord(seed+i)%uint64(len(set))])
		if !ascii {
			m.offsets = append(m.offsets, uint32(len(m.text)))
		}
	}
	m.text = slices.Grow(m.text, value.Pad)
	return m, nil
}

func (m *image) slice(x uint64) (from, to int) {
	start := m.starts.Mod(x)
	if m.offsets == nil {
		return int(start), int(start + m.length)
	}
	return int(m.offsets[start]), int(m.offsets[start+m.length])
}
