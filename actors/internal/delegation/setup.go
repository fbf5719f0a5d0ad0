package delegation

import (
	"io/fs"

	"github.com/pdrun/pdrun/actors/internal/wire"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// EncodeSetup gives what a worker needs to read a workload as the coordinator did. The declarations lose their functions.
func EncodeSetup(w *plan.Plan, libs []string, strict bool) *wire.Setup {
	m := &wire.Setup{
		File: []byte(w.File), Source: []byte(w.Source), Included: encodePairs(w.Included), Overrides: encodePairs(w.Overrides),
		Libs: wire.Each(libs, encodeText), Strict: strict,
	}
	for adapter, d := range w.Declarations {
		m.Declarations = append(m.Declarations, &wire.Declaration{
			Adapter: []byte(adapter), Settings: wire.Each(d.Settings, encodeText), Aliases: encodePairs(d.Aliases),
			Fields: wire.Each(d.Fields, encodeField), BorrowsArgs: d.BorrowsArgs, WhyLocal: []byte(d.WhyLocal),
		})
	}
	return m
}

// DecodeSetup gives the options to load a setup's workload with, and those of its runtime. The first read only what the
// coordinator has read, and never a file of the worker's own.
func DecodeSetup(m *wire.Setup) (reading workload.Options, running []kernel.Option) {
	included := decodePairs(m.Included)
	reading = workload.Options{
		Overrides: decodePairs(m.Overrides), Declarations: map[string]plan.Declaration{},
		ReadFile: func(path string) ([]byte, error) {
			if text, sent := included[path]; sent {
				return []byte(text), nil
			}
			return nil, fs.ErrNotExist
		},
	}
	for _, d := range m.Declarations {
		reading.Declarations[string(d.Adapter)] = plan.Declaration{
			Settings: wire.Each(d.Settings, decodeText), Aliases: decodePairs(d.Aliases),
			Fields: wire.Each(d.Fields, decodeField), BorrowsArgs: d.BorrowsArgs, WhyLocal: string(d.WhyLocal),
		}
	}
	for _, dir := range m.Libs {
		running = append(running, kernel.WithLib(string(dir)))
	}
	if m.Strict {
		running = append(running, kernel.WithStrict())
	}
	return reading, running
}

func encodeField(f plan.FieldDeclaration) *wire.Field {
	m := &wire.Field{Name: []byte(f.Name), Alone: f.Alone, Batch: f.Batch, Columns: f.Columns, Steps: f.Steps}
	if d := f.SQL; d != nil {
		m.Sql = &wire.Dialect{
			LineComment: []byte(d.LineComment), SpacedDashes: d.SpacedDashes, NestedComments: d.NestedComments, Backticks: d.Backticks,
			Backslashes: d.Backslashes, EscapeStrings: d.EscapeStrings, Continuations: d.Continuations, Dollars: d.Dollars,
			PlainQuotes: d.PlainQuotes, CodeComments: d.CodeComments, ImplicitCommits: d.ImplicitCommits,
		}
	}
	return m
}

func decodeField(m *wire.Field) plan.FieldDeclaration {
	f := plan.FieldDeclaration{Name: string(m.Name), Alone: m.Alone, Batch: m.Batch, Columns: m.Columns, Steps: m.Steps}
	if d := m.Sql; d != nil {
		f.SQL = &sqllex.Dialect{
			LineComment: string(d.LineComment), SpacedDashes: d.SpacedDashes, NestedComments: d.NestedComments, Backticks: d.Backticks,
			Backslashes: d.Backslashes, EscapeStrings: d.EscapeStrings, Continuations: d.Continuations, Dollars: d.Dollars,
			PlainQuotes: d.PlainQuotes, CodeComments: d.CodeComments, ImplicitCommits: d.ImplicitCommits,
		}
	}
	return f
}

func encodePairs(texts map[string]string) (pairs []*wire.Pair) {
	for key, value := range texts {
		pairs = append(pairs, &wire.Pair{Key: []byte(key), Value: []byte(value)})
	}
	return pairs
}

func decodePairs(pairs []*wire.Pair) map[string]string {
	texts := map[string]string{}
	for _, p := range pairs {
		texts[string(p.Key)] = string(p.Value)
	}
	return texts
}

func encodeText(text string) []byte { return []byte(text) }

func decodeText(data []byte) string { return string(data) }
