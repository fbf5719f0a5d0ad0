// Package binary holds the functions that make and encode bytes.
package binary

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Bytes", Decls: slices.Concat(buffers(), digests(), codecs())}
}

func buffers() []fn.Decl {
	return []fn.Decl{
		{
			Name: "bytes_from_hash", Sig: "(input: u64, const size: u64 = 8) -> bytes",
			Doc:   "Makes size bytes from the hashes of input, input + 1 and so on, each in little-endian order.",
			Build: bytesFromHash,
		},
		{
			Name: "u64_to_bytes", Sig: "(input: u64) -> bytes", Body: fn.Text1(binary.LittleEndian.AppendUint64),
			Doc: "Gives the eight bytes of an integer, lowest first.",
		},
		{
			Name: "byte_slice", Sig: "(input: bytes, const offset: u64 = 0, const length: u64 = 8) -> bytes", Build: byteSlice,
			Doc: "Takes up to length bytes from the offset on.",
		},
		{
			Name: "byte_image_extract", Sig: "(input: u64, const image_size: u64, const slice_size: u64, const seed: u64) -> bytes",
			Doc:   "Cuts slice_size bytes out of a fixed random buffer, at a place that the input chooses.",
			Build: imageExtract,
		},
		{
			Name: "random_bytes", Sig: "(const size: u64 = 8) -> bytes", Traits: fn.Volatile, Build: randomBytes,
			Doc: "Makes size bytes that differ on every run, and are not fit for secrets.",
		},
	}
}

func digests() []fn.Decl {
	return []fn.Decl{
		{
			Name: "md5", Sig: "(input: bytes) -> bytes", Doc: "Gives the 16 bytes of the MD5 digest.",
			Body: fn.Text1(func(dst []byte, data string) []byte {
				sum := md5.Sum(value.Raw(data))
				return append(dst, sum[:]...)
			}),
		},
		{
			Name: "sha256", Sig: "(input: bytes) -> bytes", Doc: "Gives the 32 bytes of the SHA-256 digest.",
			Body: fn.Text1(func(dst []byte, data string) []byte {
				sum := sha256.Sum256(value.Raw(data))
				return append(dst, sum[:]...)
			}),
		},
	}
}

func checkedSize(size uint64) (int, error) {
	if size > value.MaxSize {
		return 0, fmt.Errorf("size %d: %w", size, value.ErrTooLarge)
	}
	return int(size), nil
}

func appendHashes(dst []byte, seed uint64, size int) []byte {
	end := len(dst) + size
	for dst = slices.Grow(dst, size+7); len(dst) < end; seed++ {
		dst = binary.LittleEndian.AppendUint64(dst, simd.HashWord(seed))
	}
	return dst[:end]
}

func bytesFromHash(c *fn.Call) (fn.Body, error) {
	size, err := checkedSize(c.U64(0))
	return fn.Text1(func(dst []byte, seed uint64) []byte { return appendHashes(dst, seed, size) }), err
}

func randomBytes(c *fn.Call) (fn.Body, error) {
	size, err := checkedSize(c.U64(0))
	return fn.General(func(r *fn.Row) error { return r.SetSpan(0, appendHashes(r.Buffer(0), rand.Uint64(), size)) }), err
}

func byteSlice(c *fn.Call) (fn.Body, error) {
	offset, length := c.U64(0), c.U64(1)
	return fn.Text1(func(dst []byte, data string) []byte {
		data = data[min(offset, uint64(len(data))):]
		return append(dst, data[:min(length, uint64(len(data)))]...)
	}), nil
}

// imageExtract gives views of one buffer, so it copies nothing.
func imageExtract(c *fn.Call) (fn.Body, error) {
	size, err := checkedSize(c.U64(0))
	if err != nil {
		return fn.Body{}, err
	}
	length := c.U64(1)
	if length > c.U64(0) {
		return fn.Body{}, fmt.Errorf("a slice of %d does not fit an image of %d", length, size)
	}
	image := appendHashes(make([]byte, 0, size+value.Pad+7), c.U64(2), size)
	starts := simd.NewDivisor(c.U64(0) - length + 1)
	body := fn.Body{Bind: func(in, out []fn.Slot) fn.Step {
		return func(f *fn.Frame) error {
			f.Spans[out[0]] = value.View(image[starts.Mod(f.Words[in[0]]):][:length])
			return nil
		}
	}}
	return body.Tuned(func(out *value.Column, in []*value.Column) error {
		for i := range out.Words {
			out.Words[i] = value.SpanAt(int(starts.Mod(in[0].Words[i])), int(length))
		}
		out.Bytes = image
		return nil
	}).Sized(len(image)), nil
}
