// Command api prints the Go API of the module in the working directory, one fact to a line. "make api" compares
// that with go.txt.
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
	packages, err := publicPackages()
	if err != nil {
		log.Fatal(err)
	}
	s := surface{}
	for _, pkg := range packages {
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				s.add(pkg.Scope().Lookup(name))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		fmt.Println(strings.Join(s[name], "\n"))
	}
}

// publicPackages compiles the module, and reads the packages that others can import.
func publicPackages() ([]*types.Package, error) {
	list := exec.Command("go", "list", "-export", "-f", "{{if and .GoFiles (ne .Name `main`)}}{{.ImportPath}} {{.Export}}{{end}}", "./...")
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		return nil, err
	}
	exports := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[path] = file
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	var packages []*types.Package
	for _, path := range slices.Sorted(maps.Keys(exports)) {
		if !isInternal(path) {
			pkg, err := compiled.Import(path)
			if err != nil {
				return nil, err
			}
			packages = append(packages, pkg)
		}
	}
	return packages, nil
}

func isInternal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }
