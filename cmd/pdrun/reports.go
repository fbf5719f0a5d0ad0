package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pdrun/pdrun/fiber/report"
)

// reportFiles is the flag --report.
type reportFiles []string

func (r *reportFiles) String() string { return strings.Join(*r, ",") }

func (r *reportFiles) Type() string { return "FILE" }

func (r *reportFiles) Set(path string) error {
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".json" && ext != ".html" {
		return errors.New("want a name that ends in .json or .html")
	}
	*r = append(*r, path)
	return nil
}

// check finds a file that cannot be written before a run is spent on it, and changes none.
func (r *reportFiles) check(src source) error {
	for _, path := range *r {
		if src.isAt(path) {
			return usagef("--report %s would overwrite the workload", path)
		}
		if err := probe(path); err != nil {
			return fmt.Errorf("--report: %w", err)
		}
	}
	return nil
}

func probe(path string) error {
	info, err := os.Stat(path)
	if err == nil && info.Mode().Type() == fs.ModeNamedPipe { // Closing it would send its reader away.
		return nil
	}
	isNew := errors.Is(err, fs.ErrNotExist)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil || !isNew {
		return err
	}
	made, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return os.Remove(made)
}

// write tries every file, so that one failure does not cost the others.
func (r *reportFiles) write(figures *report.Report) (errs error) {
	for _, path := range *r {
		write := figures.WriteJSON
		if strings.EqualFold(filepath.Ext(path), ".html") {
			write = figures.WriteHTML
		}
		if err := writeFile(path, write); err != nil {
			errs = errors.Join(errs, fmt.Errorf("--report: %w", err))
		}
	}
	return errs
}
