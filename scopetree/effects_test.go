package scopetree_test

import (
	"bytes"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

func TestIntrinsicVolatilityNeedsNoModifier(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("n := counter()")
		first := r.number(top, "n")
		assert.Equal(r, first+1, r.number(top, "n"))
		w, _ := top.Program().Wire("n")
		assert.True(r, w.Volatile)
	})
}

func TestDeclaredVolatilitySpreadsDownstreamOnly(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("up := spy('up', cycle + 1)\nvolatile v := spy('v', up)\ndown := spy('down', v)")
		r.reads("down", "1", top, top, top)
		assert.Equal(r, map[string]int{"up": 1, "v": 3, "down": 3}, r.calls)
	})
}

func TestVolatilityCrossesScopes(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("now := tick()\nvolatile v := spy('v', users)", ticking())
		leaf := r.nest(top, "tens := now * 10", "x := tens + 1\ny := spy('y', v)")
		st := r.state(leaf)
		for _, want := range []string{"11", "21", "31"} {
			r.reads("x", want, st)
			r.reads("y", "100", st)
		}
		assert.Equal(r, map[string]int{"v": 3, "y": 3}, r.calls)
	})
}

func TestConstStopsVolatility(t *testing.T) {
	onEngines(t, func(r *rig) {
		leaf := r.nest(r.top("now := tick()", ticking()), "const began := now", "x := spy('x', began)")
		r.reads("x", "1", leaf, leaf)
		assert.Equal(r, 1, r.calls["x"])
		r.reads("now", "2", leaf)
	})
}

func TestDiagnosticsEmitToTheInheritedPort(t *testing.T) {
	for call, want := range map[string]string{
		"log_debug(n)":        "level=DEBUG msg=log_debug",
		"log_info(n)":         "level=INFO msg=log_info",
		"log_warn(n)":         "level=WARN msg=log_warn",
		"log_error(n)":        "level=ERROR msg=log_error",
		`inspect(n, "probe")`: "level=INFO msg=probe",
	} {
		onEngines(t, func(r *rig) {
			var events bytes.Buffer
			port := slog.NewTextHandler(&events, &slog.HandlerOptions{Level: slog.LevelDebug})
			s := r.nest(r.top("const n := 7", kernel.WithEvents(port)), "x := "+call)
			r.reads("x", "7", r.child(r.root, "portless", "const n := 7\nx := "+call))
			require.Empty(r, events.String())
			r.reads("x", "7", s, s)
			assert.Regexp(r, `^time=\S+ `+want+" wire=x cycle=0 type=u64 value=7\n$", events.String())
		})
	}
}
