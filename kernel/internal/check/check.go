// Package check turns a syntax tree into a typed graph: it resolves names, expands modules, inserts adapters and
// checks lifecycles.
//
// Statements may come in any order, so Program first declares every name, and then resolves each on demand (names.go).
// An expression gives a graph.Ref. Every call, operator and adapter ends in checker.node, which builds the body and folds
// it if its arguments are literals. A module is checked afresh at each call, so it leaves no trace in the graph.
//
// After an error an expression gives the zero Ref, which those around it pass on in silence. So checking goes on, and
// each fault is reported once.
//
// A table's columns are checked once (tables.go), and copied for each other row that is read.
//
// A traversal's body, and an expression that a comprehension or a tile evaluates for each tuple, is a graph of its own
// (nested.go). Its checker shares the session's errors and limits, and captures the wires that it reads from its parent.
package check

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/external"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/lambda"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/link/stanza"
)

// ErrUnknownWire marks a name that nothing binds.
var ErrUnknownWire = errors.New("unknown wire")

// Outer is what a program can see of the scopes around it.
type Outer interface {
	// Lookup gives the type of a visible wire, and whether it is a shared cell.
	Lookup(name string) (t value.Type, shared, ok bool)
	// Volatile reports whether a visible wire is volatile.
	Volatile(name string) bool
	// Definition is a visible wire in the graph that declares it.
	Definition(name string) graph.Ref
	// Param is the closest wire of a name that is neither computed nor captured from a reply, if there is one. Hidden
	// says that a closer wire is either.
	Param(name string) (ref graph.Ref, hidden bool)
	// Names lists the visible wires, for spelling hints.
	Names() []string
}

// Config is all that a program's meaning depends on, besides its source.
type Config struct {
	// Outer is nil for a program that stands alone.
	Outer Outer
	// Resolve gives the type of a name that only the host can bind. It may be nil.
	Resolve func(name string) (value.Type, bool)
	// Funcs are the host's functions.
	Funcs map[string]*fn.Decl
	// Consts are const wires that stand before the source.
	Consts map[string]value.Value
	// Assignments are text for externs and inputs, by name.
	Assignments map[string]string
	// File names the program, and Dir is its directory, if it has one. Modules are looked for there, and then in Libs.
	File, Dir string
	Libs      []string
	// External is the way to files and the environment. It may be nil.
	External *external.Record
	// Partition, if set, is the one that a cursor of the program takes when it has several.
	Partition *uint64
	// Interpreted says that the program is for the interpreter, which also runs the expressions within comprehensions.
	Interpreted bool
	// Advises adds the warnings that are for a review of the program, and would be noise at every run.
	Advises bool
	// Strict refuses what is implicit.
	Strict bool
	// Stanza compiles into this graph the outer wires that differ from op to op, as those that depend on Captures do.
	// Depth counts the scopes above, and WritesOf is a graph whose write-throughs this one takes over.
	Stanza   bool
	Captures []string
	Depth    int
	WritesOf *graph.Graph
	// Inherited and Seeded are as in a stanza.
	Inherited, Seeded []string
	// Numerals is as in a stanza.
	Numerals map[string]value.Type
	// Controls is as in a stanza.
	Controls []stanza.Control
	// Tables are those of the outer scopes. Table is as in a stanza.
	Tables []*graph.Table
	Table  string
	// TileDelims and TileSigil, where set, replace the defaults of the tiles that name none of their own.
	TileDelims [2]string
	TileSigil  string
}

// Checked is a program, or the body of a traversal.
type Checked struct {
	Graph      *graph.Graph
	Traversals []*Traversal
}

// checker builds one graph.
type checker struct {
	*session
	graph graph.Graph
	top   *env
	// infers says that free names become coordinates.
	infers bool
	// writes check the expressions of the write-throughs, which no name stands for.
	writes     []func()
	traversals []*Traversal
	cursors    []*syntax.Cursor
	unfolded   []unfolded
	// seedExtern is the seed of a program that declares none.
	seedExtern *graph.Node

	// A nested graph stands in the env around of its parent, and captures what it reads there. The elements are those
	// of the traversals that it lies in.
	parent   *checker
	around   *env
	captures []Capture
	elements []lambda.Param

	// copies are the inlined nodes by their originals, and privates the captures.
	copies   map[*graph.Node]*graph.Node
	privates []*graph.Node
	// rows are those of tables that the graph reads.
	rows map[rowOf]*row
	// inPart says that wire is the label of a stanza's part.
	inPart bool
	// bound is the expression of the binding whose check began last.
	bound syntax.Expr

	// wire names the top-level binding being checked, and volatile is its modifier.
	wire     string
	volatile bool
}

// Program checks the statements of a program. The result is nil if there are errors.
func Program(stmts []syntax.Stmt, config Config) (program *Checked, warnings, errs []error) {
	c := checkProgram(stmts, config)
	if inputs := c.inferredInputs(); inputs != nil {
		c = checkProgram(append([]syntax.Stmt{inputs}, stmts...), config)
	}
	if len(c.errs) == 0 {
		program = c.checked()
	}
	return program, inSourceOrder(c.warnings), inSourceOrder(c.errs)
}

func checkProgram(stmts []syntax.Stmt, config Config) *checker {
	c := &checker{session: newSession(config), top: newEnv(newUnit(stmts)), copies: map[*graph.Node]*graph.Node{}}
	c.graph.Stanza = c.Stanza
	c.run(func() { c.program(stmts) })
	return c
}

// inferredInputs is the input statement with which a program that has none must be checked again, or nil. Only at its
// end is it known which coordinates the row's key is made of, and whether null is one.
func (c *checker) inferredInputs() *syntax.Input {
	if !c.infers || c.Strict {
		return nil
	}
	var names []string
	for _, d := range c.top.order {
		if d.role == graph.CoordinateWire {
			names = append(names, d.Text)
		}
	}
	switch {
	case c.nullIsCoordinate():
		names = append(names, nullName)
	case !c.draws || len(c.errs) > 0:
		return nil
	case len(names) == 0 && c.top.names["cycle"] == nil:
		names = append(names, "cycle")
	}
	inputs := &syntax.Input{}
	for _, name := range slices.Sorted(slices.Values(names)) {
		inputs.Slots = append(inputs.Slots, syntax.Slot{Name: syntax.Name{Text: name}, Type: value.U64})
	}
	return inputs
}

func (c *checker) program(stmts []syntax.Stmt) {
	if c.Table != "" {
		c.tableProgram()
		return
	}
	c.top.pragmas = c.pragmasOf(stmts, pragmas{values: c.Strict, names: c.Strict})
	for _, name := range slices.Sorted(maps.Keys(c.Consts)) {
		c.define(c.top, syntax.Name{Text: name}, graph.ConstWire, c.literal(c.Consts[name]))
	}
	declaresInputs := slices.ContainsFunc(stmts, func(s syntax.Stmt) bool { _, ok := s.(*syntax.Input); return ok })
	if c.infers = c.Outer == nil && !declaresInputs; c.Strict && c.infers && len(stmts) > 0 {
		c.fail(diag.Pos{}.Errorf("%s: strict mode: the program has no input statement", c.File).WithHint("add 'input cycle: u64'"))
	}
	if c.statements(stmts); c.infers {
		slices.SortFunc(c.graph.Coordinates, func(a, b *graph.Node) int { return cmp.Compare(a.Wire, b.Wire) })
	}
}

func (c *checker) statements(stmts []syntax.Stmt) {
	for _, s := range stmts {
		c.declareTop(s)
	}
	if (c.Outer != nil || c.parent != nil) && c.top.names["cycle"] == nil {
		c.coordinate(c.declare(c.top, syntax.Name{Text: "cycle"}, graph.CoordinateWire, nil), value.U64)
	}
	c.declareRow(stmts)
	tables := c.declareTables(stmts)
	assignable := c.assignable()
	for _, d := range c.top.order {
		c.resolve(d, d.Pos)
	}
	for _, element := range c.elements { // An outer element may be asked for as a column.
		c.name(c.top, &syntax.Name{Text: element.Name})
	}
	results := c.finishTables(tables)
	results = append(results, c.parts(stmts)...)
	for _, check := range c.writes {
		check()
	}
	c.inheritWrites()
	for _, stmt := range stmts {
		if s, ok := stmt.(*syntax.Traversal); ok {
			c.traversal(s)
		}
	}
	if c.parent == nil {
		c.checkAssignments(assignable)
	}
	if c.Advises && len(c.errs) == 0 {
		c.warnOfCorrelation()
	}
	if c.Strict {
		c.checkVolatility()
	}
	for _, d := range c.top.order {
		results = append(results, d.ref)
	}
	for _, w := range c.graph.Writes {
		results = append(results, w.Value)
	}
	c.reportUnfolded(results...)
}

func (c *checker) checked() *Checked {
	for _, d := range c.top.order {
		c.graph.Wires = append(c.graph.Wires, graph.Wire{Name: d.Text, Role: d.role, Ref: d.ref})
		if d.bound && !strings.HasPrefix(d.Text, "__") {
			c.graph.Columns = append(c.graph.Columns, d.Text)
		}
	}
	if c.seedExtern != nil && c.top.names[seedName] == nil {
		c.graph.Wires = append(c.graph.Wires, graph.Wire{Name: seedName, Role: graph.ExternWire, Ref: c.seedExtern.Result()})
	}
	c.exportSources()
	g := c.graph // A pointer into the checker would keep all of it in memory for as long as the program.
	return &Checked{&g, c.traversals}
}

// assignment is the host's text for an extern or an input of the program itself.
func (c *checker) assignment(name string) (text string, ok bool) {
	text, ok = c.Assignments[name]
	return text, ok && c.parent == nil
}

// assignable names the externs and inputs that have been declared so far.
func (c *checker) assignable() (declared []string) {
	for _, d := range c.top.order {
		if d.role == graph.ExternWire || d.role == graph.CoordinateWire {
			declared = append(declared, d.Text)
		}
	}
	return declared
}

func (c *checker) checkAssignments(declared []string) {
	if c.draws && !slices.Contains(declared, seedName) {
		declared = append(declared, seedName)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Assignments)) {
		if !slices.Contains(declared, name) {
			c.fail(diag.Pos{}.Errorf("cannot assign '%s': %w: no extern or input has that name; declared: %s",
				name, ErrUnknownWire, cmp.Or(strings.Join(declared, ", "), "none")).WithHint(diag.Suggest(name, declared)))
		}
	}
}
