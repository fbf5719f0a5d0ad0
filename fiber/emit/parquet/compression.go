package parquet

import (
	"fmt"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
)

// Compression is how pages are compressed. A column that would hardly shrink is left as it is.
type Compression uint8

const (
	// Snappy is quick, and the default.
	Snappy Compression = iota
	// Zstd gives smaller files, and takes longer.
	Zstd
	// Uncompressed leaves all pages as they are.
	Uncompressed
)

// codec appends the compressed form of a page to dst.
type codec struct {
	id     format.CompressionCodec
	append func(dst, page []byte) []byte
}

func (c Compression) codec() (codec, error) {
	switch c {
	case Snappy:
		return codec{format.Snappy, appendSnappy}, nil
	case Zstd:
		return codec{format.Zstd, appendZstd}, nil
	case Uncompressed:
		return codec{id: format.Uncompressed}, nil
	default:
		return codec{}, fmt.Errorf("there is no Parquet compression %d", c)
	}
}

func appendSnappy(dst, page []byte) []byte {
	dst = slices.Grow(dst, s2.MaxEncodedLen(len(page)))
	return dst[:len(dst)+len(s2.EncodeSnappy(dst[len(dst):cap(dst)], page))]
}

// idleZstd has the encoders that no fiber is using. They are large, and a folder has many files.
var idleZstd = sync.Pool{New: func() any {
	// Only an option that is out of range fails.
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20), zstd.WithEncoderCRC(false))
	return e
}}

func appendZstd(dst, page []byte) []byte {
	e := idleZstd.Get().(*zstd.Encoder)
	defer idleZstd.Put(e)
	return e.EncodeAll(page, dst)
}

// sampleBytes is the size of each of a chunk's three samples.
const sampleBytes = 16 << 10

// shrinks reports whether samples from the start, the middle and the end of a chunk lose a tenth of their size.
func (c codec) shrinks(data []byte, s *scratch) bool {
	if c.append == nil {
		return false
	}
	size := min(sampleBytes, len(data))
	starts := slices.Compact([]int{0, (len(data) - size) / 2, len(data) - size})
	s.packed = s.packed[:0]
	for _, at := range starts {
		s.packed = c.append(s.packed, data[at:at+size])
	}
	return 10*len(s.packed) < 9*size*len(starts)
}
