package vectordata

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/external"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxRagged is the limit on the rows of a file whose rows differ in length, each of which takes a word.
const maxRagged = value.MaxSize / 8

// Shape is the layout of a facet's file. In a file of vectors, each row is its length as an i32 and then its elements.
type Shape struct {
	// Count is the number of rows within the window. Dim is the length of each, or 0 if they differ.
	Count, Dim uint64

	facet Facet
	from  *external.Record
	path  string
	elem  value.Type
	// size is the bytes of the file, and prefix those before a row's elements.
	size, prefix uint64
	// starts has the offset of each row, if their lengths differ.
	starts []uint64
	window []interval
	// bases bounds the ordinals in a row, unless it is 0.
	bases uint64
}

var (
	extension = regexp.MustCompile(`^\.(?:([fiu]\d+)|([fimbs])(?:v?vecs?)|([fiu]\d+)v?vecs?)$`)
	elements  = map[string]value.Type{
		"f": value.F32, "f32": value.F32, "m": value.F16, "f16": value.F16, "i": value.I32, "i32": value.I32, "b": value.U8,
		"u8": value.U8, "s": value.I16, "i16": value.I16, "i8": value.I8, "u16": value.U16, "u32": value.U32, "i64": value.I64,
	}
)

func (s *Shape) named(err error) error {
	if err == nil {
		return nil
	}
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", s.path, err)
}

// readFormat takes the type of the elements from the file's name, which must suit the facet.
func (s *Shape) readFormat() error {
	parts := extension.FindStringSubmatch(strings.ToLower(filepath.Ext(s.path)))
	known := parts != nil
	if known {
		if s.elem, known = elements[parts[1]+parts[2]+parts[3]]; parts[1] == "" {
			s.prefix = 4
		}
	}
	vectors := known && s.prefix > 0
	switch content := s.facet.Content(); {
	case content == Floats && (!vectors || s.elem != value.F32 && s.elem.Size() > 2):
		return fmt.Errorf("%s must be an .fvec, .mvec or .bvec file", s.facet)
	case content == Ordinals && (!vectors || s.elem != value.I32):
		return fmt.Errorf("%s must be an .ivec or .ivvec file", s.facet)
	case content == Labels && (!known || !s.elem.IsInteger()):
		return fmt.Errorf("%s must be whole numbers, as in a .u8, .i32 or .ivec file", s.facet)
	case content == Unread:
		return fmt.Errorf("pdrun does not read %s", s.facet)
	}
	return nil
}

func (s *Shape) stride() uint64 { return s.prefix + s.Dim*s.elemSize() }

func (s *Shape) elemSize() uint64 { return uint64(s.elem.Size()) } //nolint:gosec // It is at most 8.

// lengthAt reads the length that starts a row. A negative one comes out too large.
func lengthAt(contents string, offset uint64) uint64 {
	return value.FromLittleEndian(value.U32, contents[offset:]).Word
}

func (s *Shape) measure(v view) error {
	if err := s.readFormat(); err != nil {
		return err
	}
	rows, err := s.countRows()
	if err != nil {
		return err
	}
	if v.rows > 0 && v.rows != rows {
		return fmt.Errorf("the file has %d rows, and dataset.yaml says %d", rows, v.rows)
	}
	if v.window == nil {
		v.window = []interval{{0, toEnd}}
	}
	for _, part := range v.window {
		if part.end == toEnd {
			part.end = max(rows, part.start+1)
		}
		if part.end > rows {
			return fmt.Errorf("the file has %d rows, and its window in dataset.yaml needs %d", rows, part.end)
		}
		s.window, s.Count = append(s.window, part), s.Count+part.end-part.start
	}
	return nil
}

func (s *Shape) countRows() (rows uint64, err error) {
	var start string
	if s.size, start, err = s.from.Head(s.path); err != nil || s.size == 0 {
		return 0, cmp.Or(err, errors.New("the file is empty"))
	}
	if s.prefix > 0 && (s.facet == Results || s.facet.Content() == Ordinals && strings.Contains(strings.ToLower(filepath.Ext(s.path)), "vvec")) {
		err = s.walk(s.from)
		return uint64(len(s.starts)), err
	}
	if s.Dim = 1; s.prefix > 0 {
		if len(start) < 4 {
			return 0, errors.New("row 0 is cut short")
		}
		if s.Dim = lengthAt(start, 0); s.Dim == 0 || s.Dim > value.MaxSize/4 {
			return 0, fmt.Errorf("row 0 gives its dimension as %d, so this is not a file of vectors", int32(s.Dim)) //nolint:gosec // It is an i32.
		}
		if s.facet.Content() == Labels && s.Dim != 1 {
			return 0, fmt.Errorf("row 0 has %d numbers, and %s has one in a row", s.Dim, s.facet)
		}
	}
	if rows = s.size / s.stride(); s.size%s.stride() == 0 {
		return rows, nil
	}
	cut := fmt.Errorf("row %d is cut short", rows)
	if s.prefix == 0 {
		return 0, cut
	}
	return 0, cmp.Or(s.walk(s.from.Glance(s.path)), cut)
}

// open maps the file that was measured.
func (s *Shape) open(from *external.Record) (*external.Mapping, error) {
	file, err := from.Map(s.path)
	if err == nil && file.Size() != s.size {
		err = errors.New("the file changed while it was being opened")
	}
	return file, err
}

// walk goes from row to row, up to the first bad one. Where their lengths may differ, it notes where each starts.
func (s *Shape) walk(from *external.Record) error {
	file, err := s.open(from)
	if err != nil {
		return err
	}
	return file.Read(func(contents string) error {
		for row, offset := uint64(0), uint64(0); offset < s.size; row++ {
			length, err := s.lengthOf(contents, row, offset)
			if err != nil {
				return err
			}
			if s.Dim == 0 {
				if s.starts = append(s.starts, offset); row == maxRagged {
					return fmt.Errorf("the file passes the limit of %d rows", maxRagged)
				}
			}
			offset += s.prefix + length*s.elemSize()
		}
		return nil
	})
}

// lengthOf is the number of elements of the file's row at an offset, which it checks.
func (s *Shape) lengthOf(contents string, row, offset uint64) (uint64, error) {
	if s.prefix == 0 {
		return 1, nil
	}
	if s.size-offset >= s.prefix {
		length := lengthAt(contents, offset)
		if s.Dim > 0 && length != s.Dim || length > math.MaxInt32 {
			return 0, fmt.Errorf("row %d has dimension %d, and row 0 has %d", row, int32(length), lengthAt(contents, 0)) //nolint:gosec // It is an i32.
		}
		if length*s.elemSize() <= s.size-offset-s.prefix {
			return length, nil
		}
	}
	return 0, fmt.Errorf("row %d is cut short", row)
}
