package kernel

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/core"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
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
func (e Engine) String() string { return core.Engine(e).String() }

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

type config core.Holder

func option(change func(*core.Config) error) Option { return core.NewOption[Option](change) }

// WithEngine chooses the engine. The default is the fastest that this CPU runs.
func WithEngine(e Engine) Option {
	return option(func(c *core.Config) error {
		if c.Engine = core.Engine(e); e < Interpreter || e > Native {
			return fmt.Errorf("unknown %s", e)
		}
		return nil
	})
}

// WithStrict refuses what is implicit: a program that stands alone with no input statement, a conversion on a wire, a
// module argument without its name, and a volatile function that feeds no volatile or const binding. A const that is
// None is then [ErrStrictNone], where it would fall through to the outer scope.
func WithStrict() Option {
	return option(func(c *core.Config) error { c.Strict = true; return nil })
}

// WithFunc adds a typed Go func as a node, such as func(id uint64, region string) (string, error). It is called from
// many goroutines. Without traits it must be pure: it may run at compile time, or more than once for a cycle.
func WithFunc(name string, f any, traits ...Trait) Option {
	var all fn.Traits
	for _, t := range traits {
		all |= fn.Traits(t)
	}
	decl, err := declareFunc(name, f, all)
	return option(func(c *core.Config) error { core.Put(&c.Funcs, name, decl); return err })
}

// WithResolver supplies values for the names that no scope binds. It is asked when a program is compiled, for the
// type of an undeclared name, and each time a scope starts, for the value.
func WithResolver(resolve func(name string) (any, bool)) Option {
	var resolver core.Resolver
	if resolve != nil {
		resolver = func(name string) (v value.Value, ok bool, err error) {
			x, ok := resolve(name)
			if ok {
				v, err = fromGo(x)
			}
			return v, ok, err
		}
	}
	return option(func(c *core.Config) error { c.Resolver = resolver; return nil })
}

// WithEvents sets the port that the log_* functions and inspect emit to. Without one they emit nothing.
func WithEvents(h slog.Handler) Option {
	return option(func(c *core.Config) error { c.Events = h; return nil })
}

// WithFile names the source in errors. Its directory is where modules and data files are looked for first.
func WithFile(path string) Option {
	return option(func(c *core.Config) error { c.File, c.Dir = path, filepath.Dir(path); return nil })
}

// WithLib adds a directory in whose .polydat files modules are looked for, after the program's own directory.
func WithLib(dir string) Option {
	return option(func(c *core.Config) error { c.Libs = append(c.Libs, dir); return nil })
}

// WithAssignment gives an extern its default as UTF-8 text. A declared input that is assigned becomes such an extern.
// A program that calls rand takes "seed" without declaring it.
func WithAssignment(name, text string) Option {
	return option(func(c *core.Config) error {
		if !utf8.ValidString(text) {
			return fmt.Errorf("cannot assign '%s': the value is not UTF-8 text", name)
		}
		core.Put(&c.Assignments, name, text)
		return nil
	})
}

// WithPartition narrows each of the program's own cursors that has several partitions to partition i, from 0.
func WithPartition(i uint64) Option {
	return option(func(c *core.Config) error { c.Partition = &i; return nil })
}

// WithOutputs drops the ordinary bindings that are not named, and all that only they need. A binding that
// shadows an outer wire is kept for inner scopes, though it is no column.
func WithOutputs(names ...string) Option {
	return option(func(c *core.Config) error { c.Outputs = names; return nil })
}

// WithTileSyntax sets the delimiters of holes and the sigil of directives, for the tiles that name none of their own.
// An empty string stands for the default: "${", "}" and "@".
func WithTileSyntax(opening, closing, sigil string) Option {
	return option(func(c *core.Config) error { c.TileDelims, c.TileSigil = [2]string{opening, closing}, sigil; return nil })
}
