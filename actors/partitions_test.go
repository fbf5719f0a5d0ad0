package actors_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

func TestPartitionsAreWrittenAsOneDocument(t *testing.T) {
	const src = "cursor c = range(0, 5) over '2,*'\nn := c.ordinal"
	r := start(t, nil)
	s := child(t, r.Root(), "main", src)
	prepare := func(opts ...kernel.Option) (*scopetree.Prepared, error) { return r.Root().Prepare(src, opts...) }
	cursor, count, err := s.Partitions()
	require.NoError(t, err)
	assert.Equal(t, "c", cursor)
	assert.EqualValues(t, 2, count)

	for want, rows := range map[string]actors.Rows{
		"n 0 1 2 3 4":          {ToEnd: true},
		"1 3 4":                {ToEnd: true, Start: 1, Headless: true},
		`[ {"n":0}, {"n":2} ]`: {Cycles: 1, Format: emit.JSON()},
	} {
		var out strings.Builder
		var told uint64
		rows.Progress = func(written uint64) { told = written }
		report, err := s.WritePartitions(t.Context(), &out, rows, prepare)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Join(strings.Fields(out.String()), " "))
		assert.Equal(t, report.Cycles, told)
		assert.Equal(t, 2, r.Live().Scopes)
	}
	for _, rows := range []actors.Rows{{Format: emit.Gzip(emit.CSV())}, {Shard: actors.Shard{Count: 2}}} {
		_, err := s.WritePartitions(t.Context(), io.Discard, rows, prepare)
		assert.ErrorIs(t, err, actors.ErrOnePartitionAtATime)
	}
}

func TestExtentIsWhatWriteWrites(t *testing.T) {
	const cursors = "cursor a = range(0, 12)\ncursor b = range(0, 20)\nn := cycle"
	for _, c := range []struct {
		src      string
		rows     actors.Rows
		first, n uint64
	}{
		{"n := cycle", actors.Rows{Start: 3, Cycles: 4, ToEnd: true}, 3, 4},
		{cursors, actors.Rows{Cycles: 4}, 0, 4},
		{cursors, actors.Rows{Start: 2, Cycles: 4, ToEnd: true}, 2, 10},
		{cursors, actors.Rows{Start: 2, ToEnd: true, Shard: actors.Shard{Index: 1, Count: 2}}, 7, 5},
		{cursors, actors.Rows{Start: 30, ToEnd: true}, 30, 0},
	} {
		s := child(t, start(t, nil).Root(), "main", c.src)
		first, n, known := s.Extent(c.rows)
		assert.True(t, known)
		assert.Equal(t, []uint64{c.first, c.n}, []uint64{first, n})
		report, err := s.Write(t.Context(), io.Discard, c.rows)
		require.NoError(t, err)
		assert.Equal(t, c.n, report.Cycles)
	}
}

func TestPartitionsGetEarlierWrites(t *testing.T) {
	const src = "extern m: u64 = 1\ncursor c = range(0, 3) over '2,*'\nn := c.ordinal * m"
	r := start(t, nil)
	s := child(t, r.Root(), "main", src)
	require.NoError(t, s.SetWire("m", 10))
	var out strings.Builder
	_, err := s.WritePartitions(t.Context(), &out, actors.Rows{ToEnd: true}, func(opts ...kernel.Option) (*scopetree.Prepared, error) {
		return r.Root().Prepare(src, opts...)
	})
	require.NoError(t, err)
	assert.Equal(t, "n\n0\n10\n20\n", out.String())
}
