package servertest

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Need skips the test if a server or a tool is missing, which is what a non-nil error says. With CI=true the test fails.
func Need(tb testing.TB, missing error) {
	tb.Helper()
	if missing == nil {
		return
	}
	if os.Getenv("CI") == "true" {
		tb.Fatal(missing)
	}
	// go test shows no skips without -v, so make test collects them in a file.
	if path := os.Getenv("PDRUN_SKIPPED"); path != "" {
		list, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			tb.Fatal(err)
		}
		defer list.Close()
		fmt.Fprintf(list, "skipped %s: %v\n", tb.Name(), missing)
	}
	tb.Skip(missing)
}

// NeedProgram is Need for a program on the PATH.
func NeedProgram(tb testing.TB, name string) {
	tb.Helper()
	_, err := exec.LookPath(name)
	Need(tb, err)
}
