package textplan

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

const benchRows = 512

type table struct {
	name string
	cols []*value.Column
}

func tables() []table {
	r := rand.New(rand.NewPCG(4, 4))
	column := func(next func() value.Value) *value.Column {
		col := value.NewColumn(next().Type, benchRows)
		for range benchRows {
			col.Push(next())
		}
		return col
	}
	below := func(n uint64) *value.Column { return column(func() value.Value { return value.OfU64(r.Uint64N(n)) }) }
	text := func(format string, n int) *value.Column {
		return column(func() value.Value { return value.OfStr(fmt.Sprintf(format, r.Uint64()>>r.IntN(n)>>24)) })
	}
	plans, dict := value.NewColumn(value.Str, benchRows), value.NewDictionary([]string{"free", "plus", "team"})
	for range benchRows {
		plans.Words, plans.Bytes = append(plans.Words, pick(r, dict.Spans...)), dict.Bytes
	}
	return []table{
		{"ladder", []*value.Column{below(1e7), below(64), below(8), below(1<<64 - 1)}},
		{"users", []*value.Column{
			below(1e7), text("123e4567-e89b-42d3-a456-%012x", 1), text("%x", 20), text("%x42@example.com", 20), below(80),
			plans, column(func() value.Value { return value.OfBool(r.IntN(7) > 0) }), text("2024-01-01T0%012x", 1),
		}},
		{"prices", []*value.Column{column(func() value.Value { return value.OfF64(float64(r.IntN(1e5)) / 100) })}},
		{"documents", []*value.Column{column(func() value.Value {
			const doc = `{"id":"item:%d","title":"abcdefghijklmnop","rating":4.5,"in_stock":true,"size":{"w":10,"h":20},"tags":["new","indoor"]}`
			return value.Value{Type: value.JSON, Span: fmt.Sprintf(doc, r.IntN(1e6))}
		})}},
	}
}

func (t table) plan(form Form) *Plan {
	var pieces []Piece
	open, end := "", "\n"
	if form == JSON {
		open, end = "{", "}\n"
	}
	for i := range t.cols {
		if form == JSON {
			open += fmt.Sprintf(`"column_%d":`, i)
		}
		pieces, open = append(pieces, Piece{Literal: open}, Piece{Arg: i, Form: form}), ","
	}
	return New(append(pieces, Piece{Literal: end}), typesOf(t.cols))
}

func TestNothingIsAllocatedAfterTheFirstBatch(t *testing.T) {
	for _, table := range tables() {
		for form := Display; form <= Escaped; form++ {
			for _, rows := range []int{1, benchRows} {
				plan := table.plan(form)
				w, body, out, dst := plan.NewWriter(), plan.Body(), resultColumn(rows), []byte(nil)
				tuned, loop := body.NewColumns(), body.Loop(len(table.cols), 1)
				var err error
				assert.Zero(t, testing.AllocsPerRun(2, func() {
					dst = w.AppendRows(dst[:0], table.cols, rows)
					if err = tuned(out, table.cols); err == nil {
						err = loop(out, table.cols)
					}
				}), "%s, form %d, %d rows", table.name, form, rows)
				assert.NoError(t, err)
			}
		}
	}
}

func BenchmarkAppendRows(b *testing.B) {
	for _, table := range tables() {
		for _, form := range []Form{CSV, JSON} {
			for _, rows := range []int{benchRows, batchRows, 1} {
				name := map[Form]string{CSV: "csv", JSON: "jsonl"}[form]
				b.Run(fmt.Sprintf("%s/%s/rows=%d", table.name, name, rows), func(b *testing.B) {
					w, dst := table.plan(form).NewWriter(), []byte(nil)
					for b.Loop() {
						dst = w.AppendRows(dst[:0], table.cols, rows)
					}
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
				})
			}
		}
	}
}

// BenchmarkLadderByStrconv is the baseline for BenchmarkAppendRows/ladder/csv.
func BenchmarkLadderByStrconv(b *testing.B) {
	cols, dst := tables()[0].cols, []byte(nil)
	for b.Loop() {
		dst = dst[:0]
		for row := range benchRows {
			for _, col := range cols {
				dst = append(strconv.AppendUint(dst, col.Words[row], 10), ',')
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*benchRows), "ns/row")
}
