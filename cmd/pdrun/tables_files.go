package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel/link/runfiles"
)

// previewRows is how much of each table a run shows when it is told nothing else. With their children, they may take up to
// previewLines.
const previewRows, previewLines = 3, 30

// namesOneFile reports whether --out is a file, as users.csv and /dev/null are, and not a folder.
func namesOneFile(out string) bool {
	if info, err := os.Stat(out); err == nil {
		return !info.IsDir()
	}
	return !os.IsPathSeparator(out[len(out)-1]) && (promisedFormat(out) != "" || runfiles.CheckTextName(out) != nil)
}

// forTable gives the format of a table that goes to path. Since a folder has no extension to ask for compression, --emit
// may end in one, as csv.gz does.
func (f formatFlags) forTable(table *actors.Table, path string) (format emit.Format, columns []string, extension string, err error) {
	if packing := filepath.Ext(f.emit); compressor(packing) != nil {
		if f.emit = strings.TrimSuffix(f.emit, packing); !strings.EqualFold(filepath.Ext(path), packing) {
			if filepath.Ext(path) != "" {
				return nil, nil, "", usagef("the name of a compressed file ends in %s, unlike %s", packing, path)
			}
			path += packing
		}
	}
	f.ownTable = table.SQLName
	format, columns, err = f.resolve(path)
	return format, columns, f.extension, err
}

func (r *runFlags) writeFolder(job tablesJob) (_ uint64, err error) {
	folder, rows := actors.TableFolder{Path: r.out, Tables: r.tables}, job.rows
	if _, rows.Columns, folder.Extension, err = r.format.forTable(job.tables[0], "-"); err != nil {
		return 0, err
	}
	folder.Format = func(table *actors.Table) (emit.Format, error) {
		format, _, _, err := r.format.forTable(table, "-")
		return format, err
	}
	for _, table := range job.tables { // The folder writes them; reserving them keeps them apart from what the run reads.
		if _, err := r.compiler.files.Output("--out", folder.File(table.Name, rows.Shard)); err != nil {
			return 0, usageError{err}
		}
	}
	if rows.Shard.Count > 0 {
		folder.Layout = fmt.Sprint(cmp.Or(r.format.delimiter, ","), r.format.spreadsheet)
		if folder.Inputs, err = r.inputsDigest(job.file); err != nil {
			return 0, err
		}
	}
	var stop func()
	rows.Progress, stop = job.progress(r)
	defer stop()
	written, err := job.opened.WriteFolder(job.ctx, folder, rows)
	return written.Cycles, err
}

// writeStream writes to one file or to stdout. There is one table, unless the format prints nothing.
func (r *runFlags) writeStream(job tablesJob, out io.Writer) (total uint64, err error) {
	rows := job.rows
	if rows.Format, rows.Columns, _, err = r.format.forTable(job.tables[0], r.out); err != nil {
		return 0, err
	}
	onScreen := !r.toFile() && isTerminal(out) && !r.format.printsNothing()
	if onScreen && !emit.IsText(rows.Format) {
		return 0, usagef("this format is not text: give --out a folder, or redirect the output")
	}
	if r.toFile() {
		if out, err = r.compiler.files.WholeOutput("--out", r.out); err != nil {
			return 0, usageError{err}
		}
		if _, err := out.Write(nil); err != nil { // A table with nothing to say leaves an empty file.
			return 0, err
		}
	}
	if !onScreen {
		update, stop := job.progress(r)
		defer stop()
		rows.Progress = func(written uint64) { update(total + written) }
	}
	for _, table := range job.tables {
		written, err := table.Write(job.ctx, out, rows)
		if total += written.Cycles; err != nil {
			return total, fmt.Errorf("table '%s': %w", table.Name, err)
		}
	}
	return total, nil
}

// preview prints the first rows of each table, and for one with a parent those that belong to them.
func (r *runFlags) preview(job tablesJob, out io.Writer) error {
	for i, table := range job.tables {
		if _, err := fmt.Fprintf(out, "%s# %s\n", strings.Repeat("\n", min(i, 1)), table.Name); err != nil {
			return err
		}
		_, err := table.Write(job.ctx, &firstLines{out, previewLines}, actors.Rows{Cycles: previewRows, Fibers: 1})
		if err != nil && !errors.Is(err, errEnoughLines) {
			return fmt.Errorf("table '%s': %w", table.Name, err)
		}
	}
	fmt.Fprintln(r.compiler.notes(job.stderr), "these are only the first rows of each table; to write them all, add --out FOLDER")
	return nil
}

var errEnoughLines = errors.New("enough lines")

// firstLines passes on so many lines, and then fails.
type firstLines struct {
	w    io.Writer
	left int
}

func (f *firstLines) Write(p []byte) (n int, err error) {
	for line := range bytes.Lines(p) {
		if f.left--; f.left < 0 {
			return n, errEnoughLines
		}
		written, err := f.w.Write(line)
		if n += written; err != nil {
			return n, err
		}
	}
	return n, nil
}
