package external

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/edsrzf/mmap-go"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// headSize is how much of a file's start [Record.Head] gives.
const headSize = 8

var (
	errShrunk = errors.New("the file was cut short, or became unreadable, while it was in use")
	errUnsent = fmt.Errorf("workers are sent the files that they read, of up to %d MiB each, and this one is larger; run this without workers",
		value.MaxSize>>20)
)

// Mapping is the contents of a file of any size. It is shared between goroutines, and released by the collector.
type Mapping struct {
	bytes string
	file  fs.FileInfo
}

// mappings has the latest mapping of each path, so that scopes that start one after another share it.
type mappings struct {
	mu     sync.Mutex
	byPath map[string]*Mapping
}

// Size is the length of the file.
func (m *Mapping) Size() uint64 { return uint64(len(m.bytes)) }

// Read calls read with the contents, which it must not keep. A page that has gone from the file gives an error.
func (m *Mapping) Read(read func(contents string) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		runtime.KeepAlive(m)
		if cause := recover(); cause != nil {
			if _, fault := cause.(interface{ Addr() uintptr }); !fault {
				panic(cause)
			}
			err = errShrunk
		}
	}()
	return read(m.bytes)
}

// Map maps a regular file into memory. A record that keeps its answers reads the file instead, up to [value.MaxSize].
func (r *Record) Map(path string) (*Mapping, error) {
	if r.Files() != nil {
		if err := r.files.Reads(path); err != nil {
			return nil, err
		}
		r = r.watched
	}
	if r == nil {
		r = Direct()
	}
	if r.direct {
		return r.mappings.get(path)
	}
	text, err := r.text(path)
	if errors.Is(err, ErrTooLarge) {
		err = errUnsent
	}
	return &Mapping{bytes: text}, err
}

func (ms *mappings) get(path string) (*Mapping, error) {
	file, info, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if m := ms.byPath[path]; m != nil && os.SameFile(m.file, info) && m.file.Size() == info.Size() {
		return m, nil
	}
	m := &Mapping{file: info}
	if info.Size() > 0 { // No system maps an empty file.
		pages, err := mmap.Map(file, mmap.RDONLY, 0)
		if err != nil {
			return nil, err
		}
		m.bytes = value.View(pages)
		runtime.AddCleanup(m, func(pages mmap.MMap) { _ = pages.Unmap() }, pages)
	}
	if ms.byPath == nil || len(ms.byPath) == maxTables {
		ms.byPath = map[string]*Mapping{}
	}
	ms.byPath[path] = m
	return m, nil
}

// Head gives the size of a regular file and its first few bytes. A record keeps only those, however large the file is.
func (r *Record) Head(path string) (size uint64, start string, err error) {
	if r.Files() != nil {
		if err := r.files.Reads(path); err != nil {
			return 0, "", err
		}
	}
	text, err := r.ask(question{head, path}, func() (string, error) {
		file, info, err := openRegular(path)
		if err != nil {
			return "", err
		}
		defer file.Close()
		start, err := io.ReadAll(io.LimitReader(file, headSize))
		return string(binary.LittleEndian.AppendUint64(nil, uint64(info.Size()))) + string(start), err //nolint:gosec // It is a size.
	})
	if err != nil {
		return 0, "", err
	}
	return value.FromLittleEndian(value.U64, text).Word, text[min(8, len(text)):], nil
}
