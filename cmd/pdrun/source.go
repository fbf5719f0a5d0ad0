package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// maxSourceBytes refuses a data set or a device that was named by mistake, before it fills memory.
const maxSourceBytes = 16 << 20

// source is the text that a FILE argument stands for.
type source struct {
	name, text string
	file       fs.FileInfo // nil unless the text came from a regular file
}

// readSource reads the file at path, or stdin for "-". It gives way to ctx, since a terminal or a pipe may never end.
func readSource(ctx context.Context, path string, stdin io.Reader) (source, error) {
	var src source
	done := make(chan error, 1)
	go func() { done <- src.read(path, stdin) }()
	select {
	case err := <-done:
		return src, err
	case <-ctx.Done():
		return source{}, interruption{}
	}
}

func (s *source) read(path string, stdin io.Reader) error {
	s.name = "<stdin>"
	r := stdin
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		s.name, r = path, f
	}
	if f, ok := r.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			s.file = info
		}
	}
	text, err := io.ReadAll(io.LimitReader(r, maxSourceBytes+1))
	if len(text) > maxSourceBytes {
		return fmt.Errorf("%s: a program is limited to %d MiB", s.name, maxSourceBytes>>20)
	}
	s.text = string(text)
	return err
}
