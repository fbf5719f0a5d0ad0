package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// A page ends at so many rows, or with the row that brings its text or lists to so many bytes. It so stays in the CPU's
// cache until it is encoded, and where it ends does not depend on where batches end.
const pageRows, pageBytes = 8 << 10, 60 << 10

// values holds either words, or the bytes of all values and the length of each.
type values struct {
	words   []uint64
	text    []byte
	lengths []int32
}

func (v *values) len() int { return len(v.words) + len(v.lengths) }

func (v *values) reset() { v.words, v.text, v.lengths = v.words[:0], v.text[:0], v.lengths[:0] }

func (v *values) addText(text []byte) {
	v.text, v.lengths = append(v.text, text...), append(v.lengths, int32(len(text)))
}

// padded is the text, and enough further bytes that a word can be read at the start of any value.
func (v *values) padded() []byte {
	v.text = slices.Grow(v.text, 8)
	return v.text[:len(v.text)+8]
}

// page is some rows of one column, not yet encoded. None and an empty list have levels, but no value.
type page struct {
	*column
	values
	rows                     int
	definitions, repetitions []uint8
}

func (p *page) reset() {
	p.values.reset()
	p.rows, p.definitions, p.repetitions = 0, p.definitions[:0], p.repetitions[:0]
}

func (p *page) isFull() bool {
	return p.rows == pageRows || len(p.text)+8*len(p.repetitions) >= pageBytes
}

// take copies the rows of a batch from first on, until the page is full, and gives the row after them.
func (p *page) take(b *kernel.Batch, at, first int) (end int) {
	end = min(b.Len(), first+pageRows-p.rows)
	nones := b.Nones(at)
	if nones != nil {
		nones = nones[first:end]
	}
	switch t := p.Type; {
	case isList(t):
		for end = first; end < b.Len() && !p.isFull(); end, p.rows = end+1, p.rows+1 {
			p.addList(b.Bytes(at, end), b.IsNone(at, end))
		}
		return end
	case t.IsWord():
		p.takeWords(b.Bits(at)[first:end], nones)
	case t == kernel.Str || t == kernel.Bytes || t == kernel.JSON || isRaw(t):
		spans, arena := link.Spans(b, at)
		end = first + p.takeSpans(spans[first:end], arena, nones)
	default: // Parquet lacks the type, and gets its display form.
		last := end
		for end = first; end < last && !p.isFull(); end++ {
			if !b.IsNone(at, end) {
				p.addText([]byte(b.Value(at, end).String()))
			}
		}
	}
	if p.rows += end - first; p.Nullable {
		p.define(end-first, nones)
	}
	return end
}

func (p *page) define(rows int, nones []bool) {
	p.definitions = slices.Grow(p.definitions, rows)[:len(p.definitions)+rows]
	levels := p.definitions[len(p.definitions)-rows:]
	for row := range levels {
		if levels[row] = 1; nones != nil && nones[row] {
			levels[row] = 0
		}
	}
}

func (p *page) takeWords(words []uint64, nones []bool) {
	if nones == nil {
		p.words = append(p.words, words...)
		return
	}
	for row, none := range nones {
		if !none {
			p.words = append(p.words, words[row])
		}
	}
}

// shortText is the length up to which three moves of a fixed size are quicker than a call to copy.
const shortText = 48

// takeSpans gives the number of rows that it took.
func (p *page) takeSpans(spans []uint64, arena []byte, nones []bool) (rows int) {
	p.lengths = slices.Grow(p.lengths, len(spans))
	lengths, count := p.lengths[:cap(p.lengths)], len(p.lengths)
	text, end := p.text[:cap(p.text)], len(p.text)
	for ; rows < len(spans) && end < pageBytes; rows++ {
		if nones != nil && nones[rows] {
			continue
		}
		at, size := int(spans[rows]>>32), int(uint32(spans[rows]))
		if size <= shortText && end+shortText <= len(text) && at+shortText <= len(arena) {
			to, from := text[end:end+shortText:end+shortText], arena[at:at+shortText:at+shortText]
			*(*[16]byte)(to) = [16]byte(from)
			*(*[16]byte)(to[16:]) = [16]byte(from[16:])
			*(*[16]byte)(to[32:]) = [16]byte(from[32:])
		} else {
			text = append(text[:end], arena[at:][:size]...)
			text = text[:cap(text)]
		}
		lengths[count], count, end = int32(size), count+1, end+size
	}
	p.text, p.lengths = text[:end], lengths[:count]
	return rows
}

func (p *page) addList(list []byte, none bool) {
	before := p.len()
	if p.elem != kernel.Str {
		for size := p.elem.Size(); len(list) > 0; list = list[size:] {
			p.words = append(p.words, element(list, p.elem))
		}
	} else if len(list) > 0 {
		for item := range link.Texts(list) {
			p.addText(item)
		}
	}
	level := p.present + 1
	if none {
		level = 0
	} else if p.len() == before {
		level = p.present
	}
	for i := range max(p.len()-before, 1) {
		p.definitions, p.repetitions = append(p.definitions, level), append(p.repetitions, uint8(min(i, 1)))
	}
}

// element is the first of a vector's elements, as a word.
func element(b []byte, t kernel.Type) uint64 {
	switch t {
	case kernel.I8:
		return uint64(int8(b[0]))
	case kernel.I16:
		return uint64(int16(binary.LittleEndian.Uint16(b)))
	case kernel.I32:
		return uint64(int32(binary.LittleEndian.Uint32(b)))
	case kernel.F16:
		return uint64(binary.LittleEndian.Uint16(b))
	case kernel.F32:
		return uint64(binary.LittleEndian.Uint32(b))
	default:
		return binary.LittleEndian.Uint64(b)
	}
}
