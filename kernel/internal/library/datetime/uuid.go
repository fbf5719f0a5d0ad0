package datetime

import (
	"encoding/binary"
	"errors"

	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

var errBefore1970 = errors.New("a version 7 UUID cannot hold a time before 1970")

// uuidV7 fills the 74 free bits of RFC 9562 with the microsecond and a permutation of the input, so nothing is lost.
func uuidV7(dst []byte, t int64, input uint64) ([]byte, error) {
	if t < 0 {
		return dst, errBefore1970
	}
	micros := uint64(t)
	mixed := simd.HashWord(input + simd.XXH3Word(micros))
	dst = binary.BigEndian.AppendUint64(dst, micros/1000<<16|7<<12|micros%1000<<2|mixed>>62)
	return binary.BigEndian.AppendUint64(dst, 2<<62|mixed&(1<<62-1)), nil
}

func uuidsV7(out *value.Column, in []*value.Column) (err error) {
	arena := out.Arena()
	for i := range out.Words {
		out.Words[i] = value.SpanAt(len(arena), value.UUIDSize)
		if arena, err = uuidV7(arena, int64(in[0].Words[i]), in[1].Words[i]); err != nil {
			return err
		}
	}
	out.SetArena(arena)
	return nil
}
