package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pdrun/pdrun/kernel/internal/outside"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// open is the package's only way to the file system. A relative name is tried in dir, then in the working directory.
func open(from *outside.Record, dir, name string) (io.ReadCloser, error) {
	paths := []string{name}
	if beside := filepath.Join(dir, name); !filepath.IsAbs(name) && beside != filepath.Clean(name) {
		paths = []string{beside, name}
	}
	for _, path := range paths {
		if file, err := from.Open(path); !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
	}
	if len(paths) > 1 {
		return nil, fmt.Errorf("%w in %s or in the working directory", fs.ErrNotExist, dir)
	}
	return nil, fs.ErrNotExist
}

// readText gives a file as UTF-8 whose lines end in "\n".
func readText(from *outside.Record, dir, name string) (string, error) {
	file, err := open(from, dir, name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var decoded strings.Builder
	n, err := io.Copy(&decoded, io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), value.MaxSize+1))
	if err != nil {
		return "", err
	}
	if n > value.MaxSize {
		return "", outside.ErrTooLarge
	}
	text := strings.ReplaceAll(decoded.String(), "\r\n", "\n")
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	for n, line := range lines(text) {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", fmt.Errorf("line %d is not UTF-8 text; save the file as UTF-8", n)
		}
		if n > maxRows {
			return "", fmt.Errorf("the file passes the limit of %d lines", maxRows)
		}
	}
	return text, nil
}
