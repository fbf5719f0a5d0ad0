// Package ambient has the functions that read the world outside the program.
package ambient

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/kernel/internal/fn"
)

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Context", Decls: slices.Concat(readings(), environment(), draws())}
}

func readings() []fn.Decl {
	return []fn.Decl{{
		Name: "counter", Sig: "(const start: u64 = 0) -> u64", Traits: fn.Volatile,
		Doc: "Gives start, and then one more each time it runs, counting across all fibers.",
		Build: func(c *fn.Call) (fn.Body, error) {
			var next atomic.Uint64
			next.Store(c.U64(0))
			return reading(func() uint64 { return next.Add(1) - 1 }), nil
		},
	}, {
		Name: "current_epoch_millis", Sig: "() -> u64", Traits: fn.Volatile,
		Doc:  "The wall clock, in milliseconds since 1970.",
		Body: reading(func() uint64 { return uint64(time.Now().UnixMilli()) }),
	}, {
		Name: "elapsed_millis", Sig: "() -> u64", Traits: fn.Volatile,
		Doc: "Milliseconds since the program was compiled, on the monotonic clock.",
		Build: func(*fn.Call) (fn.Body, error) {
			compiled := time.Now()
			return reading(func() uint64 { return uint64(time.Since(compiled).Milliseconds()) }), nil
		},
	}, {
		Name: "thread_id", Sig: "() -> u64", Traits: fn.Volatile,
		Doc: "A number that is the same for all of one fiber's reads, and differs between running fibers.",
		Body: fn.General(func(r *fn.Row) error {
			r.SetWord(0, r.Fiber())
			return nil
		}),
	}}
}

func reading(read func() uint64) fn.Body {
	return fn.General(func(r *fn.Row) error {
		r.SetWord(0, read())
		return nil
	})
}
