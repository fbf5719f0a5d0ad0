// Package check turns a syntax tree into a typed graph: it resolves names, expands modules, inserts adapters and
// checks lifecycles.
package check

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Limits on a program, counted after its modules are expanded.
const (
	maxExprs     = 1_000_000
	maxDepth     = 200_000
	maxFolded    = 4 * value.MaxSize
	maxErrors    = 100
	maxCallDepth = 100
)

// ErrUnknownWire marks a name that nothing binds.
var ErrUnknownWire = errors.New("unknown wire")

// Outer is what a program can see of the scopes around it.
type Outer interface {
	// Lookup gives the type of a visible wire, and whether it is a shared cell.
	Lookup(name string) (t value.Type, shared, ok bool)
	// Volatile reports whether a visible wire is volatile.
	Volatile(name string) bool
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
	// Strict refuses what is implicit.
	Strict bool
}

type checker struct {
	Config
	graph         graph.Graph
	top           *env
	standard      *unit
	standardFiles []*diag.File
	// signatures caches parsed signatures by their text.
	signatures       map[string]fn.Signature
	listings         map[string][]string
	files            map[string]*libraryFile
	declaredVolatile map[*graph.Node]bool
	// infers says that free names become coordinates.
	infers bool
	// writes check the expressions of the write-throughs, which no name stands for.
	writes []func()

	// wire names the top-level binding being checked, and volatile is its modifier.
	wire     string
	volatile bool

	errs, warnings       []*diag.Error
	exprs, depth, folded int
}

// abort is the panic that ends checking once a limit is passed.
type abort struct{}

// Program checks the statements of a program. The graph is nil if there are errors.
func Program(stmts []syntax.Stmt, config Config) (g *graph.Graph, warnings, errs []error) {
	c := &checker{
		Config: config, signatures: map[string]fn.Signature{},
		listings: map[string][]string{}, files: map[string]*libraryFile{}, declaredVolatile: map[*graph.Node]bool{},
	}
	c.program(stmts)
	if len(c.errs) == 0 {
		g = &c.graph
	}
	return g, inSourceOrder(c.warnings), inSourceOrder(c.errs)
}

func (c *checker) program(stmts []syntax.Stmt) {
	defer func() {
		if r := recover(); r != nil && r != (abort{}) {
			panic(r)
		}
	}()
	c.top = newEnv(newUnit(stmts))
	c.top.pragmas = c.pragmasOf(stmts, pragmas{values: c.Strict, names: c.Strict})
	for _, name := range slices.Sorted(maps.Keys(c.Consts)) {
		d := c.declare(c.top, syntax.Name{Text: name}, graph.ConstWire, nil)
		d.state, d.ref = resolved, c.literal(c.Consts[name])
	}
	for _, s := range stmts {
		c.declareTop(s)
	}
	declaresInputs := slices.ContainsFunc(stmts, func(s syntax.Stmt) bool { _, ok := s.(*syntax.Input); return ok })
	c.infers = c.Outer == nil && !declaresInputs
	if c.Outer != nil && c.top.names["cycle"] == nil {
		c.coordinate(c.declare(c.top, syntax.Name{Text: "cycle"}, graph.CoordinateWire, nil), value.U64)
	}
	if c.Strict && c.infers && len(stmts) > 0 {
		c.fail(diag.Pos{}.Errorf("%s: strict mode: the program has no input statement", c.File).WithHint("add 'input cycle: u64'"))
	}
	c.checkAssignments()

	for _, d := range c.top.order {
		c.resolve(d, d.Pos)
	}
	for _, check := range c.writes {
		check()
	}
	if c.Strict {
		c.checkVolatility()
	}
	if c.infers {
		slices.SortFunc(c.graph.Coordinates, func(a, b *graph.Node) int { return cmp.Compare(a.Wire, b.Wire) })
	}
	for _, d := range c.top.order {
		c.graph.Wires = append(c.graph.Wires, graph.Wire{Name: d.Text, Role: d.role, Ref: d.ref})
		if d.bound && !strings.HasPrefix(d.Text, "__") {
			c.graph.Columns = append(c.graph.Columns, d.Text)
		}
	}
}

func (c *checker) checkAssignments() {
	var declared []string
	for _, d := range c.top.order {
		if d.role == graph.ExternWire || d.role == graph.CoordinateWire {
			declared = append(declared, d.Text)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Assignments)) {
		if !slices.Contains(declared, name) {
			c.fail(diag.Pos{}.Errorf("cannot assign '%s': %w: no extern or input has that name; declared: %s",
				name, ErrUnknownWire, cmp.Or(strings.Join(declared, ", "), "none")).WithHint(diag.Suggest(name, declared)))
		}
	}
}

// fail records an error, and gives the Ref that keeps the expressions around it from reporting it again.
func (c *checker) fail(err *diag.Error) graph.Ref {
	if !slices.ContainsFunc(c.errs, func(e *diag.Error) bool { return e.Pos == err.Pos && e.Err.Error() == err.Err.Error() }) {
		c.errs = append(c.errs, err)
	}
	if len(c.errs) == maxErrors {
		panic(abort{})
	}
	return graph.Ref{}
}

func (c *checker) refuse(at diag.Pos, what string, limit int) {
	c.fail(&diag.Error{Pos: at, Err: fmt.Errorf("the program passes the limit of %d %s", limit, what)})
	panic(abort{})
}

func (c *checker) warn(w *diag.Error) {
	if len(c.warnings) < maxErrors && !slices.ContainsFunc(c.warnings, func(e *diag.Error) bool { return e.Pos == w.Pos }) {
		c.warnings = append(c.warnings, w)
	}
}

func inSourceOrder(list []*diag.Error) []error {
	slices.SortStableFunc(list, func(a, b *diag.Error) int { return cmp.Compare(a.Pos.Offset, b.Pos.Offset) })
	var errs []error
	for _, e := range list {
		errs = append(errs, e)
	}
	return errs
}
