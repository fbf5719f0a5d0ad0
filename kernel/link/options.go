package link

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/core"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library"
	"github.com/pdrun/pdrun/kernel/link/stanza"
)

func option(change func(*core.Config) error) kernel.Option {
	return core.NewOption[kernel.Option](change)
}

// WithConsts declares a const wire for each Go value, as the parameter scope does.
func WithConsts(values map[string]any) kernel.Option {
	values = maps.Clone(values)
	return option(func(c *core.Config) error {
		for name, x := range values {
			v, err := kernel.ValueOf(x)
			if err != nil {
				return fmt.Errorf("parameter '%s': %w", name, err)
			}
			core.Put(&c.Consts, name, unwrap(v))
		}
		return nil
	})
}

// WithOuter compiles the program as a scope within outer, or as an outermost scope if that is nil. Under an outer scope,
// the names that it does not declare become auto-externs, and 'cycle' is its own coordinate.
//
// The inherited options are the parent's. Those that concern one program alone are dropped: its name, assignments,
// outputs, consts and parts. A program has one outer scope, so a second WithOuter is an error.
func WithOuter(outer Outer, inherited ...kernel.Option) kernel.Option {
	return option(func(c *core.Config) error {
		if c.Depth > 0 {
			return errors.New("the program has an outer scope already")
		}
		own := *c
		c.Assignments, c.Consts = nil, nil
		err := core.Apply(c, inherited)
		c.File, c.Assignments, c.Outputs, c.Consts, c.Workload = own.File, own.Assignments, own.Outputs, own.Consts, own.Workload
		c.Scopes = coreOuter(outer)
		c.Depth++
		return err
	})
}

// WithoutMachineCode runs a program on closures where it would run on the native engine, whose code takes a page of memory
// for each program.
func WithoutMachineCode() kernel.Option {
	return option(func(c *core.Config) error { c.Engine = min(c.Engine, core.Closure); return nil })
}

// WithStanza compiles the program as a scope of a workload.
func WithStanza(s stanza.Program) kernel.Option {
	s.Parts = slices.Clone(s.Parts)
	for i, part := range s.Parts {
		if part.Value == nil {
			continue
		}
		v, err := kernel.ValueOf(part.Value)
		if err != nil {
			return option(func(*core.Config) error { return stanza.ErrorAt(s.Document, part.Offset, err) })
		}
		s.Parts[i].Value = unwrap(v)
	}
	return option(func(c *core.Config) error {
		c.Stanza, c.Captures, c.Inherited, c.Seeded, c.Workload = true, s.Captures, s.Inherited, s.Seeded, s
		for _, name := range []string{"env", "env_or"} {
			if s.Hide != nil && c.Funcs[name] == nil {
				core.Put(&c.Funcs, name, hiding(*library.Lookup(name), s.Hide))
			}
		}
		return nil
	})
}

// hiding makes a function that reads the environment tell what it has read, before any message can show it.
func hiding(decl fn.Decl, hide func(secret string)) *fn.Decl {
	build := decl.Build
	decl.Build = func(c *fn.Call) (fn.Body, error) {
		if text, ok := c.External.LookupEnv(c.Str(0)); ok {
			hide(text)
		}
		return build(c)
	}
	return &decl
}

// WithAdvice adds the warnings that are for a review of a program, such as that two columns are drawn from one input.
func WithAdvice() kernel.Option {
	return option(func(c *core.Config) error { c.Advises = true; return nil })
}
