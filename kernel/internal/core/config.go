package core

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/pdrun/pdrun/kernel/internal/check"
	"github.com/pdrun/pdrun/kernel/internal/external"
	"github.com/pdrun/pdrun/kernel/internal/native"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/link/stanza"
)

// Engine is kernel.Engine.
type Engine uint8

// The engines.
const (
	Interpreter Engine = iota + 1
	Closure
	Native
)

// String is the name that --engine takes.
func (e Engine) String() string {
	if e < Interpreter || e > Native {
		return fmt.Sprintf("engine %d", e)
	}
	return [...]string{Interpreter: "interpreter", Closure: "closures", Native: "native"}[e]
}

// unnamed stands for the file name in the errors of a source that has none.
const unnamed = "<source>"

// Config is what the options of one compilation have set.
type Config struct {
	check.Config
	Engine Engine
	// Mapper makes machine code executable.
	Mapper native.Mapper
	// Outputs, if there are any, names the ordinary bindings to keep.
	Outputs []string
	// Workload is what a workload adds to the source.
	Workload stanza.Program
	// Scopes are the scopes around the program, or nil.
	Scopes   Outer
	Resolver Resolver
	Events   slog.Handler
	direct   *external.Record
}

// Resolver gives the value of a name that no scope binds, if the host has one.
type Resolver func(name string) (v value.Value, ok bool, err error)

func (r Resolver) resolve(name string) (value.Value, bool, error) {
	if r == nil {
		return value.Value{}, false, nil
	}
	return r(name)
}

// Holder is the underlying type of the parameter of a kernel.Option. That type is unexported, so that hosts cannot reach
// the Config, and NewOption and Apply infer it.
type Holder = struct{ Config *Config }

// NewOption makes a kernel.Option of a change to the Config.
func NewOption[O ~func(*H) error, H ~Holder](change func(*Config) error) O {
	return func(h *H) error { return change(Holder(*h).Config) }
}

// Apply applies kernel.Options to c, in order.
func Apply[O ~func(*H) error, H ~Holder](c *Config, opts []O) error {
	for _, opt := range opts {
		if opt == nil {
			return errors.New("an option is nil")
		}
		if err := opt(&H{c}); err != nil {
			return err
		}
	}
	return nil
}

// Configure applies kernel.Options to the defaults.
func Configure[O ~func(*H) error, H ~Holder](opts []O) (*Config, error) {
	c := &Config{Config: check.Config{File: unnamed}, Engine: Native, Mapper: native.Map}
	if err := Apply(c, opts); err != nil {
		return nil, err
	}
	for _, dir := range c.Libs { // This comes last, since any option may have named a bundle.
		if _, err := c.External.Sources(dir); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// noteNumerals tells the checker which of the stanza's texts are numbers.
func (c *Config) noteNumerals() {
	for name, keyword := range c.Workload.Numerals {
		t, _ := value.ParseType(keyword) // Any other word leaves the wire as text.
		Put(&c.Numerals, name, t)
	}
}

// Put sets an entry of a map, which it makes if need be.
func Put[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}
