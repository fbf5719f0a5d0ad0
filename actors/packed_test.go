package actors_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber"
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
)

func gunzip(t *testing.T, data string) string {
	t.Helper()
	r, err := gzip.NewReader(strings.NewReader(data))
	require.NoError(t, err)
	text, err := io.ReadAll(r)
	require.NoError(t, err)
	return string(text)
}

func unzstd(t *testing.T, data string) string {
	t.Helper()
	require.NotEmpty(t, data)
	r, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	require.NoError(t, err)
	defer r.Close()
	text, err := r.DecodeAll([]byte(data), nil)
	require.NoError(t, err)
	return string(text)
}

const twoTraversals = "for a in 0..7 {\ncursor c = range(0, a * 3)\nx := a * 100 + c.ordinal\n}\nfor b in 0..40 where {b} % 3 == 0 { y := b }"

func TestShardsConcatenateToTheWhole(t *testing.T) {
	for _, src := range []string{"n := cycle", twoTraversals} {
		s := child(t, start(t, nil).Root(), "s", src)
		for _, cycles := range []uint64{0, 2, 1003} {
			rows := actors.Rows{Start: 5, Cycles: cycles, Fibers: 2}
			whole := written(t, s, rows)
			for _, count := range []uint64{1, 3, 90} {
				var text, packed strings.Builder
				for i := range count {
					rows.Shard, rows.Format = fiber.Shard{Index: i, Count: count}, emit.CSV()
					text.WriteString(written(t, s, rows))
					if rows.Format = emit.Gzip(emit.CSV()); count < 4 {
						packed.WriteString(written(t, s, rows))
					}
				}
				require.Equal(t, whole, text.String())
				if count < 4 {
					require.Equal(t, whole, gunzip(t, packed.String()))
				}
			}
		}
		_, err := s.Write(t.Context(), io.Discard, actors.Rows{Shard: fiber.Shard{Index: 2, Count: 2}})
		require.ErrorContains(t, err, "no shard 2 of 2")
	}
}

func TestCompressedBytesDoNotDependOnTheFibers(t *testing.T) {
	s := child(t, start(t, nil).Root(), "s", "n := zero_pad_u64(cycle, 200)")
	for name, c := range map[string]struct {
		format emit.Format
		open   func(*testing.T, string) string
	}{"gzip": {emit.Gzip(emit.JSONL()), gunzip}, "zstd": {emit.Zstd(emit.JSONL()), unzstd}} {
		for _, cycles := range []uint64{0, 12_003} {
			one := written(t, s, actors.Rows{Cycles: cycles, Fibers: 1, Format: c.format})
			assert.Zero(t, strings.Compare(one, written(t, s, actors.Rows{Cycles: cycles, Fibers: 5, Chunk: 7, Format: c.format})), name)
			assert.Zero(t, strings.Compare(written(t, s, actors.Rows{Cycles: cycles, Format: emit.JSONL()}), c.open(t, one)), name)
		}
	}
}

func TestACompressedFileIsWholeHoweverTheRunEnds(t *testing.T) {
	s := child(t, start(t, nil).Root(), "s", "n := in_range(cycle, 0, 999)\nm := cycle")
	var out bytes.Buffer
	_, err := s.Write(t.Context(), &out, actors.Rows{Cycles: 1 << 40, Columns: []string{"n"}, Format: emit.Gzip(emit.CSV())})
	require.ErrorContains(t, err, "cycle 1000")
	assert.Equal(t, numbers(1000), gunzip(t, out.String()))

	out.Reset()
	ctx, cancel := context.WithCancel(t.Context())
	report, err := s.Write(ctx, &out, actors.Rows{Cycles: 1 << 40, Columns: []string{"m"}, Format: emit.Gzip(emit.CSV()), Progress: func(uint64) { cancel() }})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, "m"+numbers(report.Cycles)[1:], gunzip(t, out.String()))
}

func TestOnlyTextIsCompressed(t *testing.T) {
	r, err := actors.Start(nil)
	require.NoError(t, err)
	defer r.Close()
	s, err := r.Root().Child("main", "x := cycle")
	require.NoError(t, err)
	var out bytes.Buffer
	_, err = s.Write(context.Background(), &out, actors.Rows{Cycles: 1, Format: emit.Gzip(emit.Zstd(emit.CSV()))})
	assert.ErrorContains(t, err, "only a text format")
	assert.Zero(t, out.Len())
}

// sizes records the size of each write.
type sizes struct {
	bytes.Buffer
	each []int
}

func (s *sizes) Write(p []byte) (int, error) {
	s.each = append(s.each, len(p))
	return s.Buffer.Write(p)
}

func TestLongRowsAfterShortOnesEndTheirBlocksAlike(t *testing.T) {
	const binding = "x := if(cycle < 256, 'a', zero_pad_u64(cycle, 3000))"
	for _, src := range []string{binding + "\nextern absent: str\ny := absent", "for k in 1,2 {\ncursor c = range(0, 1500)\n" + binding + "\n}"} {
		var first *sizes
		for i, engine := range []kernel.Engine{kernel.Interpreter, kernel.Closure, kernel.Native} {
			s, out := child(t, start(t, nil).Root(), "s", src, kernel.WithEngine(engine)), new(sizes)
			_, err := s.Write(t.Context(), out, actors.Rows{Cycles: 2500, Fibers: 1 + 2*i, Chunk: 7 * i, Format: emit.Zstd(emit.JSON())})
			require.NoError(t, err)
			if first != nil {
				assert.True(t, bytes.Equal(first.Bytes(), out.Bytes()), engine)
				continue
			}
			first = out
			assert.Zero(t, strings.Compare(written(t, s, actors.Rows{Cycles: 2500, Format: emit.JSON()}), unzstd(t, out.String())))
			for rest := out.String(); rest != ""; rest, out.each = rest[out.each[0]:], out.each[1:] {
				assert.Less(t, len(unzstd(t, rest[:out.each[0]])), 2<<20+100<<10, "a frame")
			}
		}
	}
}

func TestAnArrayIsClosedAfterAnInterrupt(t *testing.T) {
	s := child(t, start(t, nil).Root(), "s", "n := cycle")
	for _, format := range []emit.Format{emit.JSON(), emit.Gzip(emit.JSON())} {
		var out bytes.Buffer
		ctx, cancel := context.WithCancel(t.Context())
		report, err := s.Write(ctx, &out, actors.Rows{Cycles: 1 << 40, Format: format, Progress: func(uint64) { cancel() }})
		require.ErrorIs(t, err, context.Canceled)
		text := out.String()
		if !emit.IsText(format) {
			text = gunzip(t, text)
		}
		var rows []json.RawMessage
		require.NoError(t, json.Unmarshal([]byte(text), &rows))
		assert.Len(t, rows, int(report.Cycles))
	}
}
