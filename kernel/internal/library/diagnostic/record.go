package diagnostic

import (
	"log/slog"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/textplan"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func recorders() []fn.Decl {
	return []fn.Decl{{
		Name: "emit_row", Sig: "(const format: str, const names: str, values: any...) -> u64", Traits: fn.SideEffect,
		Doc:   "Emits the values as an event holding one map, csv, jsonl or text row, and gives their number.",
		Build: emitRow,
	}, {
		Name: "fft_analyze", Sig: `(signal: f64, const filename: str = "fft.jsonl", const window_size: u64 = 256) -> u64`,
		Doc:    "Writes the spectrum of each full window of samples to a file as a JSON line, and gives how many were waiting.",
		Traits: fn.Volatile | fn.SideEffect, Build: analyze,
	}}
}

func emitRow(c *fn.Call) (fn.Body, error) {
	row, wire := textplan.New(rowPieces(c.Str(0), strings.Split(c.Str(1), ","), len(c.Wires)), c.Wires).Body(), c.Wire
	emit := fn.General(func(r *fn.Row) error {
		if listens(r, slog.LevelInfo) {
			send(r, slog.LevelInfo, "emit_row", wire, slog.String("row", strings.Clone(r.Arg(0).Span)))
		}
		return nil
	})
	return fn.Body{Bind: func(in, out []fn.Slot) fn.Step {
		// The result's slot holds the row's text until the count replaces it.
		write, tell := row.Bind(in, out), emit.Bind(out, nil)
		return func(f *fn.Frame) error {
			f.Types[out[0]] = value.Str
			err := write(f)
			if err == nil {
				err = tell(f)
			}
			f.Put(out[0], value.OfU64(uint64(len(in))))
			return err
		}
	}}, nil
}

// rowPieces lays out a row. As in Polydat, an unknown format means map, and a format with names leaves out the values
// that have none.
func rowPieces(format string, names []string, values int) []textplan.Piece {
	opening, separator, closing, form := "", " ", "", textplan.Display
	label := func(i int) string { return strings.TrimSpace(names[i]) + "=" }
	switch format {
	case "csv":
		separator, form, label = ",", textplan.CSV, func(int) string { return "" }
	case "text":
		separator, label = "\n", func(int) string { return "" }
	case "jsonl":
		opening, separator, closing, form, values = "{", ",", "}", textplan.JSON, min(values, len(names))
		label = func(i int) string { return jsontext.Quote(strings.TrimSpace(names[i])) + ":" }
	default:
		values = min(values, len(names))
	}
	return textplan.List(opening, separator, closing, form, values, label)
}
