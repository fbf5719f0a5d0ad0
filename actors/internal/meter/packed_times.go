package meter

import (
	"encoding/binary"
	"time"
)

// packedTimes holds the same as a [histogram], in about two bytes for each bin that is not empty. Each op of a phase
// keeps its times so. The zero value is empty.
//
// The methods borrow an empty histogram to work in, and leave it empty.
type packedTimes struct {
	// pairs is a list of varints: the step from the bin before, and then the bin's count. Adding appends to it, so a bin
	// may stand in it many times, until it is compacted.
	pairs []byte
	// last is the bin of the last pair, and compacted the length of the list after it was last compacted.
	last      bin
	compacted int32

	max time.Duration
	sum float64
}

// add compacts the list only once it has grown by half, so that its cost follows the size of s alone.
func (p *packedTimes) add(s samples, scratch *histogram) {
	p.append(s)
	if len(p.pairs) > int(p.compacted)*3/2+32 {
		all := p.samples(scratch)
		p.reset()
		p.append(all)
		p.compacted = int32(len(p.pairs))
	}
}

func (p *packedTimes) append(s samples) {
	for i, micros := range s.Micros {
		b := binOf(micros)
		p.pairs = binary.AppendVarint(p.pairs, int64(b)-int64(p.last))
		p.pairs = binary.AppendUvarint(p.pairs, uint64(s.Counts[i]))
		p.last = b
	}
	p.max, p.sum = max(p.max, s.Max), p.sum+s.Sum
}

// samples gives the contents. They are valid until scratch is used again.
func (p *packedTimes) samples(scratch *histogram) samples {
	var at int64
	for rest := p.pairs; len(rest) > 0; {
		step, stepBytes := binary.Varint(rest)
		count, countBytes := binary.Uvarint(rest[stepBytes:])
		at, rest = at+step, rest[stepBytes+countBytes:]
		scratch.count(bin(at), count)
	}
	scratch.max, scratch.sum = p.max, p.sum
	return scratch.take()
}

func (p *packedTimes) reset() { *p = packedTimes{pairs: p.pairs[:0]} }
