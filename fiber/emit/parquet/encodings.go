package parquet

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
)

// scratch is the room that the columns of a block use in turn.
type scratch struct {
	// ints has a page's indices, or its 32-bit values.
	ints []int32
	// encoded has what parquet-go gave last. Its encoders do not append.
	encoded []byte
	packed  []byte
}

func (s *scratch) room(ints int) []int32 {
	s.ints = slices.Grow(s.ints[:0], ints)[:ints]
	return s.ints
}

func (s *scratch) appendLevels(dst, levels []uint8, highest uint8) (_ []byte, err error) {
	s.encoded, err = (&rle.Encoding{BitWidth: bits.Len8(highest)}).EncodeLevels(s.encoded, levels)
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(s.encoded))), s.encoded...), err
}

// appendIndices encodes indices into a dictionary of so many values.
func (s *scratch) appendIndices(dst []byte, indices []int32, count int) (_ []byte, err error) {
	width := max(bits.Len(uint(count-1)), 1)
	s.encoded, err = (&rle.Encoding{BitWidth: width}).EncodeInt32(s.encoded, indices)
	return append(append(dst, byte(width)), s.encoded...), err
}

// appendValues encodes values without a dictionary. Text is its lengths and then its bytes, and integers are the steps
// between them, where those take less room.
func (s *scratch) appendValues(dst []byte, c *column, v *values, within *bounds) (_ []byte, _ format.Encoding, err error) {
	var steps delta.BinaryPackedEncoding
	switch {
	case v.len() == 0:
	case c.physical == format.ByteArray:
		s.encoded, err = steps.EncodeInt32(s.encoded, v.lengths)
		return append(append(dst, s.encoded...), v.text...), format.DeltaLengthByteArray, err
	case c.isInteger() && bits.Len64(uint64(within.high-within.low)) <= 7*c.width: // No step overflows, on which readers differ.
		if c.width == 8 {
			s.encoded, err = steps.EncodeInt64(s.encoded, unsafe.Slice((*int64)(unsafe.Pointer(&v.words[0])), len(v.words)))
		} else {
			narrow := s.room(len(v.words))
			for i, w := range v.words {
				narrow[i] = int32(w)
			}
			s.encoded, err = steps.EncodeInt32(s.encoded, narrow)
		}
		if err != nil || len(s.encoded) < c.width*len(v.words) {
			return append(dst, s.encoded...), format.DeltaBinaryPacked, err
		}
	}
	return appendPlain(dst, c, v), format.Plain, nil
}

func appendPlain(dst []byte, c *column, v *values) []byte {
	switch {
	case c.physical == format.Boolean:
		for eight := range slices.Chunk(v.words, 8) {
			var packed byte
			for i, w := range eight {
				packed |= byte(min(w, 1)) << (i & 7)
			}
			dst = append(dst, packed)
		}
	case c.physical == format.ByteArray:
		rest := v.text
		for _, size := range v.lengths {
			dst, rest = append(binary.LittleEndian.AppendUint32(dst, uint32(size)), rest[:size]...), rest[size:]
		}
	case c.elem.IsWord(): // Each store is 8 bytes wide, and the next value covers what is too much.
		size := c.width * len(v.words)
		dst = slices.Grow(dst, size+8)
		room := dst[len(dst):cap(dst)]
		for i, w := range v.words {
			binary.LittleEndian.PutUint64(room[i*c.width:], w)
		}
		dst = dst[:len(dst)+size]
	default:
		dst = append(dst, v.text...)
	}
	return dst
}
