// Package diagnostic has the functions that show what a program is doing. They print nothing: what they tell
// goes to the host's event port or, for fft_analyze, to a file.
package diagnostic

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Family declares the functions.
func Family() fn.Family {
	decls := []fn.Decl{{
		Name: "inspect", Sig: `(input: any, const label: str = "inspect") -> any`, Traits: fn.SideEffect | fn.SeesNone,
		Doc:   "Passes its input on, and emits it as an event under the label.",
		Build: func(c *fn.Call) (fn.Body, error) { return emitting(slog.LevelInfo, c.Str(0), c.Wire), nil },
	}}
	for _, level := range []slog.Level{slog.LevelDebug, slog.LevelInfo, slog.LevelWarn, slog.LevelError} {
		name := strings.ToLower(level.String())
		decls = append(decls, fn.Decl{
			Name: "log_" + name, Sig: "(value: any) -> any", Traits: fn.SideEffect | fn.SeesNone,
			Doc:   "Passes its value on, and emits it as an event at level " + name + ".",
			Build: func(c *fn.Call) (fn.Body, error) { return emitting(level, "log_"+name, c.Wire), nil },
		})
	}
	return fn.Family{Name: "Diagnostics", Decls: slices.Concat(decls, describers(), recorders())}
}

func emitting(level slog.Level, message, wire string) fn.Body {
	return fn.General(func(r *fn.Row) error {
		v := r.Arg(0)
		if listens(r, level) {
			send(r, level, message, wire, slog.String("type", v.Type.String()), slog.Attr{Key: "value", Value: typed(v)})
		}
		return r.Set(0, v)
	})
}

func listens(r *fn.Row, level slog.Level) bool {
	return r.Events() != nil && r.Events().Enabled(context.Background(), level)
}

func send(r *fn.Row, level slog.Level, message, wire string, attrs ...slog.Attr) {
	event := slog.NewRecord(time.Now(), level, message, 0)
	event.AddAttrs(slog.String("wire", wire), slog.Uint64("cycle", r.Cycle()))
	event.AddAttrs(attrs...)
	_ = r.Events().Handle(context.Background(), event) // As with slog.Logger, a failing handler does not fail its caller.
}

func typed(v value.Value) slog.Value {
	switch t := v.Type; {
	case t == value.None:
		return slog.Value{}
	case t == value.Bool:
		return slog.BoolValue(v.Word != 0)
	case t.IsFloat():
		return slog.Float64Value(v.Float())
	case t.IsWord() && t.IsSigned():
		return slog.Int64Value(int64(v.Word))
	case t.IsWord() && t.IsUnsigned():
		return slog.Uint64Value(v.Word)
	default:
		return slog.StringValue(strings.Clone(v.String()))
	}
}
