package library

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const maxRows = 70

// TestColumnFormsMatchScalarBodies holds every column form to the generic loop over its scalar body.
func TestColumnFormsMatchScalarBodies(t *testing.T) {
	all := allSamples()
	for _, d := range allDecls() {
		if d.Traits&fn.Impure != 0 { // These never run on columns.
			continue
		}
		t.Run(d.Name, func(t *testing.T) {
			calls := all[d.Name]
			if len(calls) == 0 {
				require.Nil(t, d.Build, "add samples for %s%s to its family's file", d.Name, d.Sig)
				calls = []sample{{}}
			}
			for _, s := range calls {
				wires, results := ports(t, &d, s)
				body, err := d.Make(&fn.Call{Consts: s.consts, Wires: wires})
				if s.refusal != "" {
					require.ErrorContains(t, err, s.refusal)
					continue
				}
				require.NoError(t, err)
				if body.NewColumns != nil {
					compareForms(t, body, s, wires, results)
				}
			}
		})
	}
}

func ports(t *testing.T, d *fn.Decl, s sample) (wires, results []value.Type) {
	t.Helper()
	sig := d.Signature()
	wires, results = s.wires, sig.Results
	for _, p := range sig.Params {
		if s.wires == nil && !p.Const && !p.Variadic {
			require.NotEqual(t, fn.Any, p.Type, "add a sample that gives the type of %s", p.Name)
			wires = append(wires, p.Type)
		}
	}
	if d.Shape != nil {
		var err error
		wires, results, err = d.Shape(wires, len(s.consts))
		require.NoError(t, err)
	} else if results[0] == fn.Any {
		results[0] = wires[0]
	}
	return wires, results
}

func compareForms(t *testing.T, body fn.Body, s sample, wires, results []value.Type) {
	t.Helper()
	r := rand.New(rand.NewPCG(1, 2))
	loop, form := body.Loop(len(wires), len(results)), body.NewColumns()
	in, want, got := newColumns(wires), newColumns(results), newColumns(results)
	for range 30 {
		rows := 1 + r.IntN(maxRows)
		for _, c := range in {
			fill(r, c, rows, s.below)
		}
		for _, c := range slices.Concat(want, got) {
			c.Words = c.Words[:rows]
		}
		args := contents(in)
		wantErr, gotErr := loop(want, in), form(got, in)
		require.Equal(t, args, contents(in), "the arguments were changed")
		require.Equal(t, wantErr == nil, gotErr == nil, "scalar: %v; columns: %v", wantErr, gotErr)
		if wantErr == nil {
			require.Equal(t, contents(want), contents(got), "constants %v, arguments %v", s.consts, args)
		}
	}
}

func newColumns(types []value.Type) (columns []*value.Column) {
	for _, t := range types {
		columns = append(columns, value.NewColumn(t, maxRows))
	}
	return columns
}

// contents lists the values, with every NaN made the same.
func contents(columns []*value.Column) (values []value.Value) {
	for _, c := range columns {
		for i := range c.Words {
			v := c.Value(i)
			if v.Span = string([]byte(v.Span)); v.Type == value.F64 && math.IsNaN(v.F64()) {
				v = value.OfF64(math.NaN())
			}
			values = append(values, v)
		}
	}
	return values
}

// fill makes a third of the columns uniform. The rows past the end keep what earlier batches left there.
func fill(r *rand.Rand, c *value.Column, rows int, below uint64) {
	if r.IntN(3) == 0 {
		c.Repeat(randomValue(r, c.Type, below), rows)
		return
	}
	c.Reset()
	for range rows {
		c.Push(randomValue(r, c.Type, below))
	}
}

func anyOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomValue(r *rand.Rand, t value.Type, below uint64) value.Value {
	switch {
	case t == value.F64:
		edge := anyOf(r, 0, 0.5, 0.5-0x1p-54, 1, 2.5, 0x1p52-0.5, 0x1p52+1, 0x1p63, 0x1p64, math.Inf(1), math.NaN())
		return value.OfF64(anyOf(r, edge, -edge, r.Float64(), r.NormFloat64()*1e3, math.Float64frombits(r.Uint64())))
	case t == value.Bool:
		return value.OfBool(r.IntN(2) == 0)
	case t.IsWord():
		w := anyOf(r, r.Uint64(), r.Uint64()>>r.IntN(64), 1<<r.IntN(65)+r.Uint64N(3)-1, r.Uint64N(3))
		if below != 0 {
			w %= below
		}
		return value.FromLittleEndian(t, string(binary.LittleEndian.AppendUint64(nil, w)))
	case t == value.JSON:
		return value.Value{Type: t, Span: anyOf(r, `{}`, `{"a":1}`, `{"a":"x","b":[1.5]}`, `[1,2]`, `null`)}
	case t == value.Str:
		return value.OfStr(anyOf(r, "", "a", "abc", "é\"\n", "a text longer than the thirty-two bytes of one register"))
	}
	size := 16
	if t == value.Bytes || t.IsVector() {
		size = r.IntN(12) * max(t.Elem().Size(), 1)
	}
	span := make([]byte, size)
	for i := range span {
		span[i] = byte(r.IntN(0x70)) // No float lane is then a NaN.
	}
	return value.Value{Type: t, Span: string(span)}
}
