package kernel_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// rowSide is one of two like worlds: one is read through a row, and the other by pulls on the interpreter.
type rowSide struct {
	parent  rowOuter
	program *kernel.Program
	state   *kernel.PolydatState
	ticks   uint64
}

// rowOuter is one scope around a program, which gives each of its wires as a cell.
type rowOuter struct {
	link.Instance
	program *kernel.Program
}

func (o rowOuter) Programs() []*kernel.Program { return []*kernel.Program{o.program} }

func (o rowOuter) Lookup(name string) (kernel.Wire, *kernel.Program) {
	if w, ok := o.program.Wire(name); ok && w.Kind != kernel.Coordinate {
		return w, o.program
	}
	return kernel.Wire{}, nil
}

func (o rowOuter) Materialize(name string) (link.Source, error) {
	if _, owner := o.Lookup(name); owner == nil {
		return link.Source{}, nil
	}
	return o.Cell(name)
}

const rowParent = `
	shared level := 5
	extern gap: u64 = 2
	twice := level * 2
	risky := div_wire(100, level)
	unnamed := level + gap
	volatile beat := tick()`

// rowExtras are bindings that the random programs lack: outer wires, a volatile call, a side effect and many nodes.
var rowExtras = []string{
	"x0 := hash(cycle + level)", "x1 := twice + gap + cycle", "x2 := risky + cycle", "x3 := tick() + cycle", "x4 := beat + 1",
	"x5 := bump(cycle)", "x6 := " + strings.Repeat("hash(", 70) + "cycle" + strings.Repeat(")", 70),
}

func newRowSide(t *testing.T, source string, engine kernel.Engine) *rowSide {
	s := &rowSide{}
	options := []kernel.Option{
		kernel.WithEngine(engine), kernel.WithFunc("tick", func() uint64 { s.ticks++; return s.ticks }, kernel.Volatile),
		kernel.WithFunc("bump", func(x uint64) uint64 { s.ticks++; assert.NoError(t, s.parent.SetWire("level", s.ticks)); return x }, kernel.SideEffect),
	}
	var err error
	s.parent.program, err = kernel.Compile(rowParent, options...)
	require.NoError(t, err)
	s.parent.Instance, err = link.Start(s.parent.program, cellbus.NewBus(), nil, nil)
	require.NoError(t, err)
	s.program, err = kernel.Compile(source, link.WithOuter(s.parent, options...))
	require.NoError(t, err, source)
	require.Equal(t, engine == kernel.Interpreter, s.program.Engine() == kernel.Interpreter)
	child, err := link.Start(s.program, cellbus.NewBus(), s.parent, nil)
	require.NoError(t, err, source)
	s.state, err = child.NewState(0)
	require.NoError(t, err)
	return s
}

// rowColumn shows a field, and the pull that it must equal.
type rowColumn struct {
	get  func() string
	pull func() (string, error)
	zero string
}

func addColumn[T any](t *testing.T, row *kernel.Row, reference *rowSide, name string) rowColumn {
	field, err := kernel.FieldOf[T](row, name)
	require.NoError(t, err)
	output, err := kernel.OutputOf[T](reference.program, name)
	require.NoError(t, err)
	show := func(x T) string {
		if v, ok := any(x).(kernel.Value); ok {
			return exactly(v, nil)
		}
		return fmt.Sprint(x)
	}
	return rowColumn{
		get:  func() string { return show(field.Get()) },
		pull: func() (string, error) { x, err := output.Pull(reference.state); return show(x), err },
		zero: show(*new(T)),
	}
}

func addAnyColumn(t *testing.T, r *rand.Rand, row *kernel.Row, reference *rowSide, w kernel.Wire) rowColumn {
	add := map[kernel.Type]func(*testing.T, *kernel.Row, *rowSide, string) rowColumn{
		kernel.U64: addColumn[uint64], kernel.U8: addColumn[uint64], kernel.I64: addColumn[int64], kernel.F64: addColumn[float64],
		kernel.Bool: addColumn[bool], kernel.Str: addColumn[string],
	}[w.Type]
	if add == nil || r.IntN(12) == 0 {
		add = addColumn[kernel.Value]
	}
	return add(t, row, reference, w.Name)
}

func TestRowGivesWhatPullsWould(t *testing.T) {
	all, words := callables()
	for seed := range uint64(90) {
		g := programmer{Rand: rand.New(rand.NewPCG(seed, 1)), all: all, words: words}
		writable := g.write()
		if seed%3 == 0 { // One coordinate and one segment make the shortest way. The text beside it shows what is left stale.
			g.source = "input cycle: u64\nextern e: u64 = 1\na := hash(cycle + e)\nb := a % 10\nc := a > 1 << 63\nd := to_f64(b)\nf := e * 3\n" +
				"g := 'n{a}'\n"
			writable = []kernel.Wire{{Name: "e", Type: kernel.U64}}
		}
		for _, extra := range rowExtras {
			if g.IntN(4) == 0 {
				g.source += extra + "\n"
			}
		}
		for _, engine := range []kernel.Engine{kernel.Interpreter, kernel.Closure, kernel.Native} {
			compareRow(t, g.Rand, fmt.Sprintf("seed %d, %v\n%s", seed, engine, g.source), writable,
				newRowSide(t, g.source, engine), newRowSide(t, g.source, kernel.Interpreter))
		}
	}
}

func compareRow(t *testing.T, r *rand.Rand, label string, writable []kernel.Wire, subject, reference *rowSide) {
	wires := append(subject.program.Wires(), kernel.Wire{Name: "unnamed", Type: kernel.U64})
	row := subject.state.NewRow()
	var columns []rowColumn
	var want []string
	// Half the rows keep to the first wires, or few would stay within one segment as they grow.
	fields := anyOf(r, wires, wires[:min(len(wires), 7)])
	grow := func() {
		c := addAnyColumn(t, r, row, reference, anyOf(r, fields...))
		columns, want = append(columns, c), append(want, c.zero)
	}
	both := func(f func(*rowSide) string) { require.Equal(t, f(reference), f(subject), label) }
	read := func(got error) {
		var err error
		for i, c := range columns {
			if want[i] = c.zero; err == nil {
				want[i], err = c.pull()
			}
		}
		require.Equal(t, fmt.Sprint(err), fmt.Sprint(got), label)
	}
	for range r.IntN(6) {
		grow()
	}
	for range 60 {
		word := anyOf(r, edgeWord(r), r.Uint64N(3))
		x := anyOf[any](r, word, word, word, word, nil)
		switch r.IntN(14) {
		case 0:
			grow()
		case 1:
			both(func(s *rowSide) string { s.state.SetInputs(word, 3); return "" })
		case 2:
			name := anyOf(r, "level", "gap")
			both(func(s *rowSide) string { return fmt.Sprint(s.parent.SetWire(name, x)) })
		case 3:
			name := anyOf(r, append(writable, wires[0])...).Name
			both(func(s *rowSide) string { return fmt.Sprint(s.state.SetWire(name, x)) })
		case 4, 5, 6:
			for range 1 + r.IntN(6) {
				name := anyOf(r, wires...).Name
				both(func(s *rowSide) string { return exactly(s.state.Pull(name)) })
			}
		case 7, 8:
			read(row.Pull())
		default:
			reference.state.SetCycle(word)
			read(row.At(word))
		}
		for i, c := range columns {
			require.Equal(t, want[i], c.get(), "field %d, %s", i, label)
		}
		require.Equal(t, reference.ticks, subject.ticks, label)
	}
}

func TestFieldOfRefusesWhatCannotBeRead(t *testing.T) {
	_, st := started(t, "id := cycle + 1")
	row := st.NewRow()
	_, err := kernel.FieldOf[uint64](row, "nope")
	require.ErrorIs(t, err, kernel.ErrUnknownWire)
	_, err = kernel.FieldOf[chan int](row, "id")
	require.ErrorIs(t, err, kernel.ErrTypeMismatch)
	require.NoError(t, row.At(1))
}

func TestRowOfWordsAllocatesNothing(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine kernel.Option) {
		_, st := started(t, "shared step := 2\nid := cycle * step", engine)
		row := st.NewRow()
		id, err := kernel.FieldOf[uint64](row, "id")
		require.NoError(t, err)
		assert.Zero(t, testing.AllocsPerRun(10, func() { err = row.At(21) }))
		require.NoError(t, err)
		assert.Equal(t, uint64(42), id.Get())
	})
}
