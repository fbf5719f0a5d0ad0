// Package external is a program's only way to read files and the environment.
package external

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/link/runfiles"
)

// ErrTooLarge is the error of a file past [value.MaxSize].
var ErrTooLarge = fmt.Errorf("the file is too large: %w", value.ErrTooLarge)

// Record keeps the answers to reads. A nil one reads the real thing and keeps nothing.
type Record struct {
	sealed, direct bool
	// files is set in a record that only passes reads on to watched.
	files   *runfiles.Set
	watched *Record

	mu      sync.Mutex
	answers map[question]Read

	tables   tables
	mappings mappings
}

// Direct makes a record that asks the real thing every time, and keeps only the tables of [Parse].
func Direct() *Record { return &Record{direct: true} }

// These are the kinds of read.
const (
	file uint32 = iota
	listing
	variable
	tempDir
	head
)

type question struct {
	Kind uint32
	Name string
}

// Read is the recorded result of one read. For what does not exist, neither Found nor Fault is set.
type Read struct {
	Kind        uint32
	Name        string
	Found       bool
	Text, Fault string
}

// Sealed reports whether the record answers only from its contents.
func (r *Record) Sealed() bool { return r != nil && r.sealed }

// Glance gives a record that opens a file as r would, but adds nothing to r.
func (r *Record) Glance(path string) *Record {
	if r.Files() != nil {
		r = r.watched
	}
	if r == nil || r.sealed {
		return r
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.answers[question{file, path}].Found {
		return r
	}
	return nil
}

// ask repeats the first good answer, so that all who share a record see the same thing.
func (r *Record) ask(q question, read func() (string, error)) (string, error) {
	if r.Files() != nil {
		return r.watched.ask(q, read)
	}
	if r == nil || r.direct {
		return read()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch a := r.answers[q]; {
	case a.Found:
		return a.Text, nil
	case r.sealed && a.Fault != "":
		return "", errors.New(a.Fault)
	case r.sealed:
		return "", fmt.Errorf("%s: %w in the bundle", q.Name, fs.ErrNotExist)
	}
	text, err := read()
	a := Read{Kind: q.Kind, Name: q.Name, Found: err == nil, Text: text}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		a.Fault = err.Error()
	}
	if r.answers == nil {
		r.answers = map[question]Read{}
	}
	r.answers[q] = a
	return text, err
}

// Open opens a regular file of at most [value.MaxSize].
func (r *Record) Open(path string) (io.ReadCloser, error) {
	if r.Files() != nil {
		if err := r.files.Reads(path); err != nil {
			return nil, err
		}
		return r.watched.Open(path)
	}
	if r == nil || r.direct {
		return open(path)
	}
	text, err := r.text(path)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(strings.NewReader(text)), nil
}

func (r *Record) text(path string) (string, error) {
	return r.ask(question{file, path}, func() (string, error) {
		f, err := open(path)
		if err != nil {
			return "", err
		}
		defer f.Close()
		var all strings.Builder
		if info, err := os.Stat(path); err == nil {
			all.Grow(int(min(info.Size(), value.MaxSize)))
		}
		if n, err := io.Copy(&all, io.LimitReader(f, value.MaxSize+1)); err != nil || n > value.MaxSize {
			return "", cmp.Or(err, ErrTooLarge)
		}
		return all.String(), nil
	})
}

func open(path string) (io.ReadCloser, error) {
	file, info, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	if info.Size() > value.MaxSize {
		return nil, errors.Join(ErrTooLarge, file.Close())
	}
	return file, nil
}

func openRegular(path string) (*os.File, fs.FileInfo, error) {
	// Opening a pipe would wait for its writer, so look first.
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, errors.New("not a regular file")
	}
	file, err := os.Open(path)
	return file, info, err
}

// Sources names the .polydat files of a directory, in order.
func (r *Record) Sources(dir string) ([]string, error) {
	const end = "\x00" // which no name holds
	text, err := r.ask(question{listing, dir}, func() (string, error) {
		entries, err := os.ReadDir(dir)
		var names strings.Builder
		for _, e := range entries {
			if strings.HasSuffix(e.Name(), ".polydat") && (e.Type().IsRegular() || e.Type() == os.ModeSymlink) {
				names.WriteString(e.Name() + end)
			}
		}
		return names.String(), err
	})
	names := strings.Split(text, end)
	return names[:len(names)-1], err
}

// LookupEnv is like [os.LookupEnv].
func (r *Record) LookupEnv(name string) (string, bool) {
	text, err := r.ask(question{variable, name}, func() (string, error) {
		if text, ok := os.LookupEnv(name); ok {
			return text, nil
		}
		return "", fs.ErrNotExist
	})
	return text, err == nil
}

// TempDir is like [os.TempDir]. Only a sealed record can fail.
func (r *Record) TempDir() (string, error) {
	return r.ask(question{tempDir, "the directory for temporary files"}, func() (string, error) { return os.TempDir(), nil })
}

// Reads gives the answers so far, always in one order.
func (r *Record) Reads() []Read {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.SortedFunc(maps.Values(r.answers), func(a, b Read) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
}

// Seal gives a record that answers only from the reads.
func Seal(reads []Read) *Record {
	r := &Record{sealed: true, answers: map[question]Read{}}
	for _, a := range reads {
		r.answers[question{a.Kind, a.Name}] = a
	}
	return r
}

// Places lists where a program's file may be: a relative name is tried in the program's directory, then in the working one.
func Places(dir, name string) []string {
	if beside := filepath.Join(dir, name); !filepath.IsAbs(name) && beside != filepath.Clean(name) {
		return []string{beside, name}
	}
	return []string{name}
}
