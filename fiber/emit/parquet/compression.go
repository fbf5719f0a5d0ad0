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

// sampleBytes is the most that a sample takes from a page.
const sampleBytes = 16 << 10

// shrinks reports whether a chunk would lose a tenth of its size, judged by a sample from each third of its bytes.
func (c codec) shrinks(pages []endedPage, s *scratch) bool {
	if c.append == nil {
		return false
	}
	const samples = 3
	total := 0
	for _, p := range pages {
		total += len(p.body)
	}
	taken, end, left := 0, 0, 0 // Left sums what remains of each sample, in thousandths.
	for _, p := range pages {
		before := taken
		for end += len(p.body); taken < samples && total*(2*taken+1)/(2*samples) < end; {
			taken++
		}
		if taken > before {
			size := min(sampleBytes, len(p.body))
			s.packed = c.append(s.packed[:0], p.body[(len(p.body)-size)/2:][:size])
			left += (taken - before) * 1000 * len(s.packed) / size
		}
	}
	return left < 900*taken
}
