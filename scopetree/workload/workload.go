// Package workload loads workload files. It runs nothing: package actors does.
//
// A host calls [Load], and hands the [Workload] to actors.Scope.StartWorkload or actors.Runtime.RunWorkload. A driver reads
// the [Op]s that it is given: their settings, and their fields as templates.
package workload

import (
	"errors"
	"maps"
	"os"
	"sync"

	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload/internal/reader"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// Options is what a host adds to a file.
type Options struct {
	// Overrides are the NAME=VALUE arguments. They win over the file's defaults, and over the wires of the host's scope.
	Overrides map[string]string
	// Declarations says what each adapter takes. Package driver gives them.
	Declarations map[string]Declaration
	// Adapters has the names of the settings of adapters that declare nothing else.
	Adapters map[string][]string
	// Getenv reads a variable for env:NAME. If nil, it is os.LookupEnv.
	Getenv func(string) (string, bool)
	// ReadFile reads a file that the workload extends or implements. If nil, any regular file can be read.
	ReadFile func(string) ([]byte, error)
}

// Workload is a loaded file. It never changes, so it may be started any number of times, at once, beneath any scopes.
type Workload struct {
	file, source string
	opts         Options
}

// Load reads a workload file, applies the overrides and chooses the scenario. The Polydat in it is compiled when the workload
// starts. A name that the file lacks is reported then too, since the scope that it starts beneath may have that wire.
func Load(file string, source []byte, opts Options) (*Workload, error) {
	getenv := opts.Getenv
	if getenv == nil {
		getenv = os.LookupEnv
	}
	opts.Overrides, opts.Declarations, opts.Adapters = maps.Clone(opts.Overrides), maps.Clone(opts.Declarations), maps.Clone(opts.Adapters)
	w := &Workload{file, string(source), opts}

	// Every run gets the values that the variables have now.
	environment := map[string]string{}
	opts.Getenv = func(name string) (string, bool) {
		value, set := getenv(name)
		if set {
			environment[name] = value
		}
		return value, set
	}
	w.opts.Getenv = func(name string) (string, bool) {
		if value, set := environment[name]; set {
			return value, true
		}
		return getenv(name)
	}
	opts.ReadFile = readingOnce(opts.ReadFile)
	w.opts.ReadFile = opts.ReadFile
	_, err := reader.Read(file, w.source, reader.Options(opts), plan.Host{})
	if err != nil && !errors.As(err, new(reader.NeedsHostError)) {
		return nil, err
	}
	return w, nil
}

// readingOnce gives every run the files as they were first read.
func readingOnce(read func(string) ([]byte, error)) func(string) ([]byte, error) {
	if read == nil {
		read = link.NewBundle().ReadFile
	}
	var mu sync.Mutex
	files := map[string]func() ([]byte, error){}
	return func(path string) ([]byte, error) {
		mu.Lock()
		defer mu.Unlock()
		if files[path] == nil {
			files[path] = sync.OnceValues(func() ([]byte, error) { return read(path) })
		}
		return files[path]()
	}
}

// File is the name that Load was given.
func (w *Workload) File() string { return w.file }

// Plan reads the file for one run. Package actors calls it, so a host need not.
func (w *Workload) Plan(host plan.Host) (*plan.Plan, error) {
	if w == nil || w.opts.Getenv == nil {
		return nil, errors.New("there is no workload: make one with workload.Load")
	}
	return reader.Read(w.file, w.source, reader.Options(w.opts), host)
}
