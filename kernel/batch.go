package kernel

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/columns"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/host"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxBatch is the bytes past which a batch takes no more rows.
const maxBatch = 512 << 10

// Batch holds the values of some wires for consecutive cycles, in typed columns. It belongs to its state, whose
// coordinates it moves to the last cycle that it fills.
//
// A wire that is pure in the coordinates is evaluated a column at a time, and reads externs and outer wires once for
// each Fill. One that reaches a shared cell, a volatile node or a side effect is evaluated row by row.
type Batch struct {
	state *PolydatState
	ports []*port
	// columns are where the last Fill put each wire: in the runner, or in rowColumns.
	columns, rowColumns []*value.Column
	rows                int

	generation int
	planned    bool
	runner     *columns.Runner
	uniforms   *probe
	// limit is the most rows to ask of the runner, which falls when they turn out large.
	limit int
	// impure are the wires that the runner cannot evaluate.
	all, impure rowSet
}

// rowSet is some of a batch's wires, read together for each cycle.
type rowSet struct {
	indexes []int
	refs    []graph.Ref
	probe   *probe
}

// NewBatch makes a batch with a column for each of the named wires.
func (s *PolydatState) NewBatch(names ...string) (*Batch, error) {
	b := &Batch{state: s, limit: columns.MaxRows}
	for i, name := range names {
		p := s.program.port(name)
		if p == nil {
			return nil, unknownWire(name, namesOf(s.program))
		}
		b.ports, b.rowColumns = append(b.ports, p), append(b.rowColumns, value.NewColumn(p.Type, 1))
		b.all.indexes, b.all.refs = append(b.all.indexes, i), append(b.all.refs, p.ref)
	}
	b.columns = slices.Clone(b.rowColumns)
	b.rewire()
	return b, nil
}

func (b *Batch) rewire() {
	b.generation, b.all.probe = b.state.generation, b.state.newProbe(b.all.refs...)
	b.runner, b.planned = nil, b.state.program.engine == Interpreter
}

// plan sorts the wires into those for the runner and the rest. It waits until several rows are asked for at once.
func (b *Batch) plan() {
	s := b.state
	obstacles := columns.Obstacles(s.program.graph, func(n *graph.Node) bool { return s.links[n] != nil && s.links[n].feed.perRow })
	var pure []graph.Ref
	b.planned, b.impure = true, rowSet{}
	for i, p := range b.ports {
		if obstacles[p.ref.Node.ID] == nil {
			pure = append(pure, p.ref)
		} else {
			b.impure.indexes, b.impure.refs = append(b.impure.indexes, i), append(b.impure.refs, p.ref)
		}
	}
	if len(pure) > 0 {
		b.runner = columns.New(pure, s.wiring.late.Body)
		b.limit, b.uniforms, b.impure.probe = b.runner.Rows, s.newProbe(b.runner.Uniforms...), s.newProbe(b.impure.refs...)
	}
}

// Fill evaluates up to rows cycles from start, with every coordinate set to the cycle, and says how many it did: at
// least one, and at most 512. If a cycle fails, the batch holds the rows before it.
func (b *Batch) Fill(start uint64, rows int) (int, error) {
	b.rows = 0
	copy(b.columns, b.rowColumns)
	if b.generation != b.state.generation {
		b.rewire()
	}
	if rows > 1 && !b.planned {
		b.plan()
	}
	rows = max(min(rows, b.limit), 0)
	set := &b.all
	if b.runner != nil && rows > 1 && b.fillColumns(start, rows) {
		set, rows = &b.impure, b.fitting(rows)
	}
	err := b.fillRows(set, start, rows)
	return b.rows, err
}

// fillColumns reports whether it worked. If not, going row by row finds the cycle at fault, if there is one.
func (b *Batch) fillColumns(start uint64, rows int) bool {
	s := b.state
	if s.sync(b.uniforms) != nil {
		return false
	}
	if err := b.runner.Fill(&s.walker, start, rows); err != nil {
		if errors.Is(err, value.ErrArenaFull) {
			b.limit = max(rows/4, 1)
		}
		return false
	}
	for i, p := range b.ports {
		b.columns[i] = cmp.Or(b.runner.Column(p.ref), b.columns[i])
	}
	return true
}

// fitting is how many of the runner's rows stay within maxBatch. A constant or a dictionary takes no room in a column,
// but does in the text that is made from it.
func (b *Batch) fitting(rows int) int {
	size := 0
	for _, c := range b.columns {
		size += c.Size()
	}
	if size > maxBatch {
		b.limit = max(rows*maxBatch/size, 1)
	}
	return min(rows, b.limit)
}

func (b *Batch) fillRows(set *rowSet, start uint64, rows int) error {
	if len(set.indexes) == 0 {
		if b.rows = rows; rows > 0 { // The state ends where going row by row would leave it.
			b.state.SetCycle(start + uint64(rows-1))
		}
		return nil
	}
	for _, i := range set.indexes {
		b.columns[i].Reset()
	}
	s := b.state
	for size := 0; b.rows < rows && size < maxBatch; b.rows++ {
		s.SetCycle(start + uint64(b.rows))
		if err := s.sync(set.probe); err != nil {
			return err
		}
		for _, i := range set.indexes {
			if err := s.eval(b.ports[i].ref); err != nil {
				return err
			}
			v := s.walker.Get(b.ports[i].slot)
			b.columns[i].Push(v)
			size += 8 + len(v.Span)
		}
	}
	return nil
}

// Len is the number of rows that the last Fill gave.
func (b *Batch) Len() int { return b.rows }

// Wires describes the columns.
func (b *Batch) Wires() []Wire {
	wires := make([]Wire, len(b.ports))
	for i, p := range b.ports {
		wires[i] = p.Wire
	}
	return wires
}

// Value is one cell. It stays valid after the next Fill. A handle comes without its resource.
func (b *Batch) Value(column, row int) Value {
	v := b.columns[column].Value(row)
	v.Span = strings.Clone(v.Span)
	return host.Wrap(v)
}

// IsNone reports whether a cell is None. The typed views show such a cell as zero or empty.
func (b *Batch) IsNone(column, row int) bool { return b.columns[column].Value(row).IsNone() }

// Uint64s views a column of an unsigned type up to u64, or of bool as 0 and 1, and is nil for another type. Like all
// views, it copies nothing, must not be changed, and is good until the next Fill.
func (b *Batch) Uint64s(column int) []uint64 {
	return view[uint64](b, column, func(t Type) bool { return t.IsUnsigned() || t == Bool })
}

// Int64s views a column of a signed type up to i64, and is nil for another type.
func (b *Batch) Int64s(column int) []int64 { return view[int64](b, column, Type.IsSigned) }

// Float64s views a column of f64, and is nil for another type.
func (b *Batch) Float64s(column int) []float64 {
	return view[float64](b, column, func(t Type) bool { return t == F64 })
}

// Bits views a column of any number up to 64 bits, or of bool, and is nil for another type. A signed integer is
// sign-extended, and a float is its IEEE 754 bits, at its own width.
func (b *Batch) Bits(column int) []uint64 { return view[uint64](b, column, Type.IsWord) }

// Nones views which cells of a column are None. It may be nil if none is.
func (b *Batch) Nones(column int) []bool {
	if c := b.columns[column]; len(c.None) > 0 {
		return c.None[:b.rows]
	}
	return nil
}

// Bytes views one cell of a str, bytes or json column, or a vector's little-endian elements. It is nil for a number.
func (b *Batch) Bytes(column, row int) []byte {
	c := b.columns[column]
	if len(c.None) == 0 && !c.Type.IsWord() && c.Type != value.Dyn {
		return value.Raw(c.Span(row))
	}
	return value.Raw(c.Value(row).Span)
}

func view[T uint64 | int64 | float64](b *Batch, column int, fits func(Type) bool) []T {
	c := b.columns[column]
	if !c.Type.IsWord() || !fits(c.Type) {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(c.Words))), b.rows)
}
