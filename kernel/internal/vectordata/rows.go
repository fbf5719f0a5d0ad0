package vectordata

import (
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/external"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// padding fills the end of a row of neighbours when there are too few.
const padding = -1

// Rows reads a facet. It is shared between goroutines.
type Rows struct {
	*Shape
	file  *external.Mapping
	wraps bool
}

// Rows maps the facet's file.
func (s *Shape) Rows() (*Rows, error) {
	file, err := s.open(s.from)
	return &Rows{s, file, !facets[s.facet].ofBase}, s.named(err)
}

// locate finds an index in the file. Queries and their answers are equally many, so they can wrap round together. A base
// vector's index is its identity, so another row would be wrong.
func (r *Rows) locate(index uint64) (row, offset uint64, err error) {
	if index >= r.Count {
		if !r.wraps {
			return 0, 0, fmt.Errorf("there is no row %d: the profile has %d, counted from 0", index, r.Count)
		}
		index %= r.Count
	}
	for _, part := range r.window {
		if row = part.start + index; row < part.end {
			break
		}
		index -= part.end - part.start
	}
	if r.starts != nil {
		return row, r.starts[row], nil
	}
	return row, row * r.stride(), nil
}

// read calls use with the elements at an index, and their row in the file.
func (r *Rows) read(index uint64, use func(row uint64, elements string) error) error {
	row, offset, err := r.locate(index)
	if err != nil {
		return r.named(err)
	}
	return r.named(r.file.Read(func(contents string) error {
		length, err := r.lengthOf(contents, row, offset)
		if err != nil {
			return err
		}
		end := offset + r.prefix + length*r.elemSize()
		if end < r.size && r.Dim > 0 { // A row that lost or gained bytes shows only in the start of the next.
			if _, err := r.lengthOf(contents, row+1, end); err != nil {
				return err
			}
		}
		return use(row, contents[offset+r.prefix:end])
	}))
}

// AppendVector appends a row of Floats or Ordinals, as the span of a vec_f32 or vec_i32.
func (r *Rows) AppendVector(dst []byte, index uint64) ([]byte, error) {
	err := r.read(index, func(row uint64, elements string) error {
		if len(elements) > value.MaxSize {
			return fmt.Errorf("row %d: %w", row, value.ErrTooLarge)
		}
		switch r.elem {
		case value.I32:
			dst = append(dst, elements...)
			return r.checkOrdinals(row, value.Lanes[int32](elements))
		case value.F32:
			dst = append(dst, elements...)
		default:
			dst = appendWidened(dst, r.elem, elements)
		}
		return nil
	})
	return dst, err
}

// appendWidened converts elements of a type that f32 holds exactly.
func appendWidened(dst []byte, t value.Type, elements string) []byte {
	dst, lanes := value.AppendLanes[float32](dst, len(elements)/t.Size())
	for i := range lanes {
		if v := value.FromLittleEndian(t, elements[i*t.Size():]); t == value.F16 {
			lanes[i] = float32(v.Float())
		} else {
			lanes[i] = float32(int64(v.Word)) //nolint:gosec // A signed word is sign-extended.
		}
	}
	return dst
}

func (r *Rows) checkOrdinals(row uint64, ordinals []int32) error {
	for len(ordinals) > 0 && ordinals[len(ordinals)-1] == padding {
		ordinals = ordinals[:len(ordinals)-1]
	}
	for _, ordinal := range ordinals {
		if ordinal < 0 {
			return fmt.Errorf("row %d names base vector %d, and they are counted from 0", row, ordinal)
		}
		if r.bases > 0 && uint64(ordinal) >= r.bases {
			return fmt.Errorf("row %d names base vector %d, and the profile has %d, counted from 0", row, ordinal, r.bases)
		}
	}
	return nil
}

// Length is the number of elements in a row.
func (r *Rows) Length(index uint64) (length uint64, err error) {
	err = r.read(index, func(_ uint64, elements string) error {
		length = uint64(len(elements)) / r.elemSize()
		return nil
	})
	return length, err
}

// Label is a row of Labels.
func (r *Rows) Label(index uint64) (label int64, err error) {
	err = r.read(index, func(_ uint64, elements string) error {
		label = int64(value.FromLittleEndian(r.elem, elements).Word) //nolint:gosec // A signed word is sign-extended.
		return nil
	})
	return label, err
}
