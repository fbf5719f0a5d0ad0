package main

import (
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/pdrun/pdrun/kernel"
)

// compileRows show that compile time is near linear in the size of a program.
func compileRows() group {
	return group{"compile", []row{{
		name: "compile-chain", work: "compile a chain of 20,000 bindings / of 2,000", unit: "ms",
		target: target{atMost: 15}, runs: 9,
		prepare: func(*builder) (sample, sample, error) { return compileChain(20_000, 1), compileChain(2_000, 10), nil },
	}}}
}

// compileChain gives the mean of some compiles. The programs are kept, so that both sides can put the same load on
// the collector.
func compileChain(bindings, times int) sample {
	var src strings.Builder
	src.WriteString("input cycle: u64\nx0 := cycle\n")
	for i := range bindings {
		fmt.Fprintf(&src, "x%d := hash(x%d) + %d\n", i+1, i, i)
	}
	return func() (float64, error) {
		programs := make([]*kernel.Program, times)
		runtime.GC()
		start := time.Now()
		for i := range programs {
			var err error
			if programs[i], err = kernel.Compile(src.String()); err != nil {
				return 0, err
			}
		}
		runtime.KeepAlive(programs)
		return time.Since(start).Seconds() * 1000 / float64(times), nil
	}
}
