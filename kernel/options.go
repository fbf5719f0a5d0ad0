package kernel

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/check"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/host"
	"github.com/pdrun/pdrun/kernel/internal/library"
	"github.com/pdrun/pdrun/kernel/internal/native"
	"github.com/pdrun/pdrun/kernel/internal/outside"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/stanza"
)

// Engine is a way to evaluate a program. All engines give the same values.
type Engine uint8

const (
	// Interpreter is the plain reference: one node at a time, one row at a time.
	Interpreter Engine = iota + 1
	// Closure runs fused closures for single rows, and typed columns for batches.
	Closure
	// Native is Closure with machine code for the arithmetic of single rows. It needs Linux on amd64 and executable
	// memory; without them a program runs as Closure, and [Program.Engine] says so.
	Native
)

// String is the name that --engine takes.
func (e Engine) String() string {
	if e < Interpreter || e > Native {
		return fmt.Sprintf("engine %d", e)
	}
	return [...]string{Interpreter: "interpreter", Closure: "closures", Native: "native"}[e]
}

// Trait says how a host's function departs from being a pure function of its arguments.
type Trait uint8

const (
	// Volatile makes the function, and all that depends on it, run again on every read.
	Volatile = Trait(fn.Volatile)
	// SideEffect keeps the function from being folded or run on columns.
	SideEffect = Trait(fn.SideEffect)
)

// Option changes how a program is compiled. Where two options set one thing, the later wins.
type Option func(*config) error

// unnamed stands for the file name in the errors of a source that has none.
const unnamed = "<source>"

type config struct {
	check.Config
	engine  Engine
	mapper  native.Mapper
	outputs []string
	stanza  stanza.Program
	outer   Outer
	resolve func(name string) (any, bool)
	events  slog.Handler
	direct  *outside.Record
}

func configure(opts []Option) (*config, error) {
	c := &config{Config: check.Config{File: unnamed}, engine: Native, mapper: native.Map}
	if err := c.apply(opts); err != nil {
		return nil, err
	}
	for _, dir := range c.Libs { // last, since any option may have named a bundle
		if _, err := c.Outside.Sources(dir); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *config) apply(opts []Option) error {
	for _, opt := range opts {
		if opt == nil {
			return errors.New("an option is nil")
		}
		if err := opt(c); err != nil {
			return err
		}
	}
	return nil
}

// WithEngine chooses the engine. The default is the fastest that this CPU runs.
func WithEngine(e Engine) Option {
	return func(c *config) error {
		if c.engine = e; e < Interpreter || e > Native {
			return fmt.Errorf("unknown %s", e)
		}
		return nil
	}
}

// WithStrict refuses what is implicit: a program that stands alone with no input statement, a conversion on a wire, a
// module argument without its name, and a volatile function that feeds no volatile or const binding. A const that is
// None is then [ErrStrictNone], where it would fall through to the outer scope.
func WithStrict() Option {
	return func(c *config) error { c.Strict = true; return nil }
}

// WithFunc adds a typed Go func as a node, such as func(id uint64, region string) (string, error). It is called from
// many goroutines. Without traits it must be pure: it may run at compile time, or more than once for a cycle.
func WithFunc(name string, f any, traits ...Trait) Option {
	var all fn.Traits
	for _, t := range traits {
		all |= fn.Traits(t)
	}
	decl, err := host.Func(name, f, all)
	return func(c *config) error { set(&c.Funcs, name, decl); return err }
}

// WithResolver supplies values for the names that no scope binds. It is asked when a program is compiled, for the
// type of an undeclared name, and each time a scope starts, for the value.
func WithResolver(resolve func(name string) (any, bool)) Option {
	return func(c *config) error { c.resolve = resolve; return nil }
}

// WithEvents sets the port that the log_* functions and inspect emit to. Without one they emit nothing.
func WithEvents(h slog.Handler) Option {
	return func(c *config) error { c.events = h; return nil }
}

// WithFile names the source in errors. Its directory is where modules and data files are looked for first.
func WithFile(path string) Option {
	return func(c *config) error { c.File, c.Dir = path, filepath.Dir(path); return nil }
}

// WithLib adds a directory in whose .polydat files modules are looked for, after the program's own directory.
func WithLib(dir string) Option {
	return func(c *config) error { c.Libs = append(c.Libs, dir); return nil }
}

// WithAssignment gives an extern its default as UTF-8 text. A declared input that is assigned becomes such an extern.
func WithAssignment(name, text string) Option {
	return func(c *config) error {
		if !utf8.ValidString(text) {
			return fmt.Errorf("cannot assign '%s': the value is not UTF-8 text", name)
		}
		set(&c.Assignments, name, text)
		return nil
	}
}

// WithPartition narrows each of the program's own cursors that has several partitions to partition i, from 0.
func WithPartition(i uint64) Option {
	return func(c *config) error { c.Partition = &i; return nil }
}

// WithOutputs drops the ordinary bindings that are not named, and all that only they need.
func WithOutputs(names ...string) Option {
	return func(c *config) error { c.outputs = names; return nil }
}

// WithConsts declares a const wire for each Go value, as the parameter scope does.
func WithConsts(values map[string]any) Option {
	values = maps.Clone(values)
	return func(c *config) error {
		for name, x := range values {
			v, err := host.FromGo(x)
			if err != nil {
				return fmt.Errorf("parameter '%s': %w", name, err)
			}
			set(&c.Consts, name, v)
		}
		return nil
	}
}

// WithTileSyntax sets the delimiters of holes and the sigil of directives, for the tiles that name none of their own.
// An empty string stands for the default: "${", "}" and "@".
func WithTileSyntax(opening, closing, sigil string) Option {
	return func(c *config) error { c.TileDelims, c.TileSigil = [2]string{opening, closing}, sigil; return nil }
}

// WithOuter compiles the program as a scope within outer, or as an outermost scope if that is nil. Under an outer scope,
// the names that it does not declare become auto-externs, and 'cycle' is its own coordinate.
//
// The inherited options are the parent's. Those that concern one program alone are dropped: its name, assignments,
// outputs, consts and parts. A program has one outer scope, so a second WithOuter is an error.
func WithOuter(outer Outer, inherited ...Option) Option {
	return func(c *config) error {
		if c.Depth > 0 {
			return errors.New("the program has an outer scope already")
		}
		own := *c
		c.Assignments, c.Consts = nil, nil
		err := c.apply(inherited)
		c.File, c.Assignments, c.outputs, c.Consts, c.stanza = own.File, own.Assignments, own.outputs, own.Consts, own.stanza
		c.outer = outer
		c.Depth++
		return err
	}
}

// WithStanza compiles the program as a scope of a workload.
func WithStanza(s stanza.Program) Option {
	return func(c *config) error {
		c.Stanza, c.Captures, c.stanza = true, s.Captures, s
		for _, name := range []string{"env", "env_or"} {
			if s.Hide != nil && c.Funcs[name] == nil {
				set(&c.Funcs, name, hiding(*library.Lookup(name), s.Hide))
			}
		}
		return nil
	}
}

// noteNumerals tells the checker which of the stanza's texts are numbers, and which of its parts need one.
func (c *config) noteNumerals() {
	for name, keyword := range c.stanza.Numerals {
		t, _ := value.ParseType(keyword) // Any other word leaves the wire as text.
		set(&c.Numerals, name, t)
	}
	for _, part := range c.stanza.Parts {
		if part.Kind == stanza.Condition || part.Kind == stanza.Number || part.Kind == stanza.Verdict {
			c.Numeric = append(c.Numeric, part.Name)
		}
	}
}

// hiding makes a function that reads the environment tell what it has read, before any message can show it.
func hiding(decl fn.Decl, hide func(secret string)) *fn.Decl {
	build := decl.Build
	decl.Build = func(c *fn.Call) (fn.Body, error) {
		if text, ok := c.Outside.LookupEnv(c.Str(0)); ok {
			hide(text)
		}
		return build(c)
	}
	return &decl
}

func set[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}

// resolved asks the host's resolver.
func resolved(resolve func(string) (any, bool), name string) (v value.Value, ok bool, err error) {
	if resolve == nil {
		return v, false, nil
	}
	x, ok := resolve(name)
	if ok {
		v, err = host.FromGo(x)
	}
	return v, ok, err
}
