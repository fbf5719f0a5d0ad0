package core

import (
	"cmp"
	"errors"
	"slices"

	"github.com/pdrun/pdrun/cellbus"

	"github.com/pdrun/pdrun/kernel/internal/columns"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxBatch is the bytes past which a batch takes no more rows.
const maxBatch = 512 << 10

// Batch is kernel.Batch.
type Batch struct {
	state *State
	ports []*port
	// columns are where the last Fill put each wire: in the runner, or in rowColumns.
	columns, rowColumns []*value.Column
	rows                int

	generation int
	planned    bool
	runner     *columns.Runner
	// paths, in a batch of a per table, has a list for each coordinate, and nested then takes the place of the runner.
	paths  [][]uint64
	path   []uint64
	nested *columns.Nested
	// limit is the most rows to ask of the runner, which falls when they turn out large.
	limit int
	// all has the index of every column, and byRow of those that the runner cannot evaluate.
	all, byRow []int
	// unnamed has, by column, the link to each outer wire that the program does not name.
	unnamed []*link
	// eachFill reads the cells, and eachRow what is volatile.
	eachFill, eachRow jointRead
}

// NewBatch makes a batch with a column for each of the named wires.
func (s *State) NewBatch(names ...string) (*Batch, error) {
	ports, unnamed := make([]*port, len(names)), make([]*link, len(names))
	for i, name := range names {
		var err error
		if ports[i], err = s.program.visiblePort(s.wiring.outer, name); err == nil && ports[i].unnamedIn != nil {
			unnamed[i], err = s.linkUnnamed(ports[i].Wire)
		}
		if err != nil {
			return nil, err
		}
	}
	return s.newBatch(ports, unnamed), nil
}

func (s *State) newBatch(ports []*port, unnamed []*link) *Batch {
	b := &Batch{state: s, limit: columns.MaxRows, ports: ports, unnamed: unnamed}
	for i, p := range ports {
		b.rowColumns, b.all = append(b.rowColumns, value.NewColumn(p.Type, 1)), append(b.all, i)
	}
	b.columns = slices.Clone(b.rowColumns)
	b.rewire()
	return b
}

// linkUnnamed makes the link to an outer wire that the program does not name. It has no cell if the wire is constant.
func (s *State) linkUnnamed(w Wire) (*link, error) {
	source, err := s.outerSource(w.Name)
	l := &link{input: input{node: &graph.Node{Kind: graph.Outer, Wire: w.Name, Types: []value.Type{w.Type}}, Source: source}, unnamed: true}
	if source.wireCell != nil {
		l.watch = cellbus.NewWatch(signalsOf(source.wireCell.beneath)...)
	}
	return l, err
}

// rewire sorts the cells into those that are read once for each Fill, and the volatile ones that each row reads.
func (b *Batch) rewire() {
	s := b.state
	b.generation, b.runner, b.nested, b.planned = s.generation, nil, nil, s.program.engine == Interpreter
	var refs []graph.Ref
	var links []*link
	for i, l := range b.unnamed {
		if l == nil {
			refs = append(refs, b.ports[i].ref)
		} else if l.wireCell != nil {
			links = append(links, l)
		}
	}
	links = append(links, s.linksOf(refs...)...)
	steady := slices.DeleteFunc(slices.Clone(links), func(l *link) bool { return l.wireCell.volatile })
	volatile := slices.DeleteFunc(slices.Clone(links), func(l *link) bool { return !l.wireCell.volatile })
	if cells, _ := writtenBeneath(volatile); len(cells) > 0 {
		// A volatile outer wire sees the newest value of these cells, and the rest of its row must agree with it.
		steady, volatile, b.planned = nil, links, true
	}
	b.eachFill, b.eachRow = newJointRead(probeOf(steady, false)), newJointRead(probeOf(volatile, s.expires(refs)))
}

// plan sorts the wires into those for the runner and the rest. It waits until several rows are asked for at once.
func (b *Batch) plan() {
	s := b.state
	obstacles := columns.Obstacles(s.program.graph, func(n *graph.Node) bool { return s.links[n] != nil && s.links[n].wireCell.volatile })
	var pure []graph.Ref
	b.planned, b.byRow = true, nil
	for i, p := range b.ports {
		if b.unnamed[i] == nil && obstacles[p.ref.Node.ID] == nil {
			pure = append(pure, p.ref)
		} else {
			b.byRow = append(b.byRow, i)
		}
	}
	switch {
	case len(pure) == 0:
	case b.paths != nil:
		b.nested = columns.NewNested(pure, s.program.graph.Coordinates[:len(b.paths)], s.wiring.late.Body)
		b.limit = b.nested.Rows
	default:
		b.runner = columns.New(pure, s.wiring.late.Body)
		b.limit = b.runner.Rows
	}
}

// Fill evaluates in columns the wires that allow it, and then the others row by row.
func (b *Batch) Fill(start uint64, rows int) (int, error) {
	if len(b.state.program.graph.Children) > 0 {
		return 0, errPerTable
	}
	return b.fill(start, rows)
}

// fill is Fill from a cycle, or from a place in the paths.
func (b *Batch) fill(start uint64, rows int) (int, error) {
	b.rows = 0
	copy(b.columns, b.rowColumns)
	if b.generation != b.state.generation {
		b.rewire()
	}
	if rows > 1 && !b.planned {
		b.plan()
	}
	rows = max(min(rows, b.limit), 0)
	if err := b.state.read(b.eachFill); err != nil {
		return 0, err
	}
	set := b.all
	if (b.runner != nil || b.nested != nil) && rows > 1 && b.fillColumns(start, rows) {
		set, rows = b.byRow, b.fitting(rows)
	}
	err := b.fillRows(set, start, rows)
	return b.rows, err
}

// fillColumns reports whether it worked. If not, going row by row finds the cycle at fault, if there is one.
func (b *Batch) fillColumns(start uint64, rows int) bool {
	var err error
	var column func(graph.Ref) *value.Column
	if b.nested != nil {
		column, err = b.nested.Column, b.runNested(start, rows)
	} else {
		column, err = b.runner.Column, b.runner.Fill(&b.state.walker, start, rows)
	}
	if err != nil {
		if errors.Is(err, value.ErrArenaFull) {
			b.limit = max(rows/4, 1)
		}
		return false
	}
	for i, p := range b.ports {
		b.columns[i] = cmp.Or(column(p.ref), b.columns[i])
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

func (b *Batch) fillRows(set []int, start uint64, rows int) error {
	if len(set) == 0 {
		if b.rows = rows; rows > 0 { // The state ends where going row by row would leave it.
			b.moveTo(start + uint64(rows-1))
		}
		return nil
	}
	for _, i := range set {
		b.columns[i].Reset()
	}
	s := b.state
	for size := 0; b.rows < rows && size < maxBatch; b.rows++ {
		b.moveTo(start + uint64(b.rows))
		if err := s.read(b.eachRow); err != nil {
			return err
		}
		for _, i := range set {
			var v value.Value
			if l := b.unnamed[i]; l != nil {
				v = l.value
			} else {
				if err := s.walker.Eval(b.ports[i].ref.Node); err != nil {
					return b.atRow(start+uint64(b.rows), err)
				}
				v = s.walker.Get(b.ports[i].slot)
			}
			b.columns[i].Push(v)
			size += 8 + len(v.Span)
		}
	}
	return nil
}

func (b *Batch) moveTo(row uint64) {
	if b.paths == nil {
		b.state.SetCycle(row)
	} else {
		b.state.SetInputs(b.pathOf(row)...)
	}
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

// Columns has the values of the last Fill. Only the first Len rows of each count.
func (b *Batch) Columns() []*value.Column { return b.columns }

// Within calls f while the batch holds only the rows from first up to end. F must not call Fill.
func (b *Batch) Within(first, end int, f func() error) error {
	whole, rows := b.columns, b.rows
	defer func() { b.columns, b.rows = whole, rows }()
	if b.rows = end - first; first > 0 {
		b.columns = make([]*value.Column, len(whole))
		for i, c := range whole {
			part := *c
			// The words are copied, since vector code reads whole strides.
			part.Words = value.NewColumn(c.Type, b.rows).Words[:b.rows]
			copy(part.Words, c.Words[first:end])
			if len(c.None) > 0 {
				part.None = c.None[first:end]
			}
			b.columns[i] = &part
		}
	}
	return f()
}
