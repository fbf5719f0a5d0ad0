package actors_test

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber"
	"github.com/pdrun/pdrun/kernel"
)

func written(t *testing.T, s *actors.Scope, rows actors.Rows) string {
	t.Helper()
	var out bytes.Buffer
	_, err := s.Write(t.Context(), &out, rows)
	require.NoError(t, err)
	return out.String()
}

func TestTraversalRows(t *testing.T) {
	for name, c := range map[string]struct {
		src  string
		rows actors.Rows
		want string
	}{
		"one header for each, and none for an empty one": {
			src:  "for k in 1,2 { x := k }\nfor k in 1..1 { y := k }\nfor k in 3..4 { z := k }",
			want: "x 1 2 z 3",
		},
		"outer wires are read at the start cycle": {
			src: "base := cycle * 10\nfor k in 1,2 { x := base + k + cycle }", rows: actors.Rows{Start: 7},
			want: "x 71 72",
		},
		"cycles caps an activation": {
			src:  "for p in partitions('*/2', 100) {\ncursor c = range(0, 100) over p\nx := c.ordinal\n}",
			rows: actors.Rows{Cycles: 2}, want: "x 0 1 50 51",
		},
		"without cycles, an activation runs to the end of its cursor": {
			src:  "for k in 1..2 {\ncursor c = range(0, 12)\nx := c.ordinal\n}",
			want: "x 0 1 2 3 4 5 6 7 8 9 10 11",
		},
		"a shard is a part of whole activations": {
			src:  "for k in 1,2 {\ncursor c = range(0, 12)\nx := k * 100 + c.ordinal\n}",
			rows: actors.Rows{Shard: fiber.Shard{Index: 1, Count: 4}}, want: "106 107 108 109 110 111",
		},
		"all cursors move, and the shortest ends the activation": {
			src:  "for k in 1..2 {\ncursor a = range(0, 5)\ncursor b = range(20, 22)\nx := '{a.ordinal}-{b.ordinal}'\n}",
			rows: actors.Rows{Cycles: 9}, want: "x 0-0 1-1",
		},
		"a partition is scaled to the cursor": {
			src:  "for p in partitions('33,*', 70) {\ncursor c = range(0, 1003) over p\nx := c.cursor.end_ordinal\n}",
			rows: actors.Rows{Cycles: 1}, want: "x 473 1003",
		},
		"nested traversals follow their activation": {
			src:  "for a in 1,2 {\nx := a\nfor b in 0..{a} { y := x * 10 + b }\n}",
			want: "x 1 y 10 x 2 y 20 21",
		},
		"an outer element is a column of a nested body": {
			src: "for a in 1,2 {\nfor b in 5,6 { y := b }\n}", rows: actors.Rows{Columns: []string{"a", "y"}},
			want: "a,y 1,5 1,6 2,5 2,6",
		},
		"an element fills a constant position": {
			src:  "for m in 2,3,3 {\ncursor c = range(0, 4)\nx := mod(cycle, m)\n}",
			rows: actors.Rows{Cycles: 4}, want: "x 0 1 0 1 0 1 2 0 0 1 2 0",
		},
		"a source takes a wire in a constant position": {
			src:  "extern total: u64 = 10\nfor n in 2,4, p in partitions('*/2', {total} * {n}) { x := end_of(p) }",
			want: "x 10 20 20 40",
		},
		"each activation has its own cells": {
			src:  "for k in 1,2 {\nshared n := k\ncursor c = range(0, 2)\nx := n + cycle\n}",
			rows: actors.Rows{Cycles: 2, Columns: []string{"x"}}, want: "x 1 2 2 3",
		},
		"a body reads a snapshot of a shared wire": {
			src: "shared n := 5\nfor k in 1,2 { m := n + k }", want: "m 6 7",
		},
	} {
		for _, engine := range []kernel.Engine{kernel.Interpreter, kernel.Closure, kernel.Native} {
			s := child(t, start(t, nil).Root(), "s", c.src, kernel.WithEngine(engine))
			c.rows.Fibers = 1
			assert.Equal(t, c.want, strings.Join(strings.Fields(written(t, s, c.rows)), " "), name)
		}
	}
}

func TestActivationsKeepTheirOrderOnAnyFibers(t *testing.T) {
	const n = 60_000
	for _, src := range []string{
		fmt.Sprintf("for k in 0..%d { n := k }", n),
		fmt.Sprintf("for p in partitions('1,2,50%%,*', %d) {\ncursor c = range(0, %[1]d) over p\nn := c.ordinal\n}", n),
		"for a in 0..200 {\nfor b in 0..300 { n := a * 300 + b }\n}",
	} {
		s := child(t, start(t, nil).Root(), "s", src)
		for _, rows := range []actors.Rows{{Cycles: n, Fibers: 1}, {Cycles: n, Fibers: 5, Chunk: 777}} {
			require.Zero(t, strings.Compare(numbers(n), written(t, s, rows)), src)
		}
	}
}

func TestAnActivationThatCannotBeBuiltNamesItsTuple(t *testing.T) {
	for _, body := range []string{"const c := in_range(k, 0, 2)\nn := k", "cursor c = range(0, in_range(k, 0, 2) * 0 + 1)\nn := k"} {
		s := child(t, start(t, nil).Root(), "s", "for tag in 'a' {\nfor k in 0..9 {\n"+body+"\n}\n}")
		var out bytes.Buffer
		_, err := s.Write(t.Context(), &out, actors.Rows{Columns: []string{"n"}, Fibers: 3, Chunk: 1})
		require.ErrorContains(t, err, "activation (tag=a, k=3)")
		assert.Equal(t, numbers(3), out.String())
	}
}

func TestAHugeSpaceStartsAtOnceAndStopsWhenCancelled(t *testing.T) {
	for _, where := range []string{"", "where {a} == 0 && {b} < 600"} {
		s := child(t, start(t, nil).Root(), "s", "for a in 0..1000000, b in 0..1000000 "+where+" { n := b }")
		ctx, cancel := context.WithCancel(t.Context())
		var out bytes.Buffer
		report, err := s.Write(ctx, &out, actors.Rows{Fibers: 2, Progress: func(uint64) { cancel() }})
		require.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, numbers(report.Cycles), out.String())
	}
}

func TestTraversalRowsSurvivePanics(t *testing.T) {
	var tries [1000]atomic.Int32
	flaky := kernel.WithFunc("flaky", func(c uint64) uint64 {
		if c%10 == 7 && tries[c].Add(1) <= 2 {
			panic("flaky")
		}
		return c
	})
	s := child(t, start(t, nil).Root(), "s", "for k in 0..1000 { n := flaky(k) }", flaky)
	assert.Equal(t, numbers(1000), written(t, s, actors.Rows{Fibers: 3, Chunk: 64}))
}
