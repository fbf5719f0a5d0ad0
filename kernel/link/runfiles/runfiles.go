// Package runfiles is public only because several layers write files, and may change freely. A [Set] knows the files
// that one run reads and writes. It lets no output replace an input or another output, and keeps an old file until the
// run has completed.
package runfiles

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
)

// Set is the files of one run. The zero Set is empty, and it is safe for concurrent use.
type Set struct {
	mu      sync.Mutex
	inputs  map[string]input
	read    map[string]bool
	outputs []*Output
}

type input struct {
	what string
	info fs.FileInfo
}

// Reads records that the run reads the file at path, if there is one. It fails if that is an output.
func (s *Set) Reads(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // The reader finds that out for itself, and there is nothing to lose.
	}
	if info.Mode().IsRegular() {
		s.mu.Lock()
		if s.read == nil {
			s.read = map[string]bool{}
		}
		s.read[path] = true
		s.mu.Unlock()
	}
	return s.ReadsFile(path+", which the run reads", info)
}

// ReadsFile is Reads for a file that may have no name, such as stdin. Errors call it what.
func (s *Set) ReadsFile(what string, info fs.FileInfo) error {
	if !info.Mode().IsRegular() {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	in := input{what, info}
	if s.inputs == nil {
		s.inputs = map[string]input{}
	}
	s.inputs[what] = in
	for _, o := range s.outputs {
		if err := o.spares(in); err != nil {
			return err
		}
	}
	return nil
}

// Output reserves path for a writer, which errors call by the given name. It touches no file. A writer that asks for one
// file twice, under any names, gets the same Output.
func (s *Set) Output(writer, path string) (*Output, error) {
	return s.add(newOutput(writer, path))
}

// WholeOutput is Output for a file that is of no use unless the run completes. Until then even a new file has another
// name, and otherwise what was written is removed.
func (s *Set) WholeOutput(writer, path string) (*Output, error) {
	o := newOutput(writer, path)
	if o.allOrNothing = true; !o.stream {
		o.partial = o.target + ".partial"
	}
	return s.add(o)
}

func (s *Set) add(o *Output) (*Output, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, other := range s.outputs {
		switch {
		case other.writer == o.writer && sameFile(other.target, o.target):
			return other, nil
		case o.overlaps(other):
			return nil, fmt.Errorf("%s and %s would write the same file; give each its own", other, o)
		}
	}
	for _, in := range s.inputs {
		if err := o.spares(in); err != nil {
			return nil, err
		}
	}
	s.outputs = append(s.outputs, o)
	return o, nil
}

// SparesFolder fails if the run reads a file in a subfolder of dir, which the writer may replace.
func (s *Set) SparesFolder(writer, dir string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	folder := os.DirFS(dir)
	paths, _ := fs.Glob(folder, "*/*") // The pattern is sound.
	for _, path := range paths {
		info, err := fs.Stat(folder, path)
		for _, in := range s.inputs {
			if err == nil && os.SameFile(info, in.info) {
				return fmt.Errorf("%s %s would overwrite %s", writer, dir, in.what)
			}
		}
	}
	return nil
}

// Close closes the outputs, and empties the set. If the run completed, each replaces its old file. Otherwise the old
// files stay, and the notes say where the new contents are.
func (s *Set) Close(completed bool) (notes []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range s.outputs {
		note, failure := o.close(completed)
		notes, err = append(notes, note), errors.Join(err, failure)
	}
	s.inputs, s.outputs = nil, nil
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" }), err
}
