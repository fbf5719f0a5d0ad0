package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pdrun/pdrun/kernel/internal/external"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// load is the package's only way to the file system. For form, see [external.Parse].
func load[T external.Table](c *call, form string, parse func(text string) (T, error)) (table T, err error) {
	paths := external.Places(c.Dir, c.Str(0))
	for _, path := range paths {
		found, made, err := external.Parse(c.External, path, form, func(file io.Reader) (T, error) {
			text, err := readText(file)
			if err != nil {
				return table, err
			}
			return parse(text)
		})
		if made {
			c.parsed += found.Size()
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return found, err
		}
	}
	if len(paths) > 1 {
		return table, fmt.Errorf("%w in %s or in the working directory", fs.ErrNotExist, c.Dir)
	}
	return table, fs.ErrNotExist
}

// readText gives a file as UTF-8 whose lines end in "\n".
func readText(file io.Reader) (string, error) {
	var decoded strings.Builder
	n, err := io.Copy(&decoded, io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), value.MaxSize+1))
	if err != nil {
		return "", err
	}
	if n > value.MaxSize {
		return "", external.ErrTooLarge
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
