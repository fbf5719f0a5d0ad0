// Command api prints the part of the Go API that the manual and its examples show, one fact to a line. It reads the
// module in the working directory. "make api" compares the result with go.txt. It fails if a signature in any
// public package names an internal type.
//
// It is text where apidiff's export data is binary and tied to a toolchain, so a review shows what changed.
package main

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"log"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
)

const module = "github.com/pdrun/pdrun/"

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	m, err := readManual()
	if err != nil {
		return err
	}
	exports, err := compile(m.imports())
	if err != nil {
		return err
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	var public []*types.Package
	for _, path := range slices.Sorted(maps.Keys(exports)) {
		if strings.HasPrefix(path, module) && !isInternal(path) {
			pkg, err := compiled.Import(path)
			if err != nil {
				return err
			}
			public = append(public, pkg)
		}
	}
	if leaks := internalTypesIn(public); len(leaks) > 0 {
		return fmt.Errorf("public signatures name internal types:\n%s", strings.Join(leaks, "\n"))
	}
	s := newSurface()
	if err := m.addExamples(s, compiled); err != nil {
		return err
	}
	m.addNames(s, public)
	for _, name := range slices.Sorted(maps.Keys(s.lines)) {
		fmt.Println(s.lines[name])
	}
	return nil
}

func isInternal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }

// compile builds the module and some more packages, and gives the file of each one's export data.
func compile(more []string) (map[string]string, error) {
	args := []string{"list", "-export", "-f", "{{if and .GoFiles (ne .Name `main`)}}{{.ImportPath}} {{.Export}}{{end}}", "./..."}
	list := exec.Command("go", append(args, more...)...)
	list.Stderr = os.Stderr
	out, err := list.Output()
	exports := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[path] = file
	}
	return exports, err
}
