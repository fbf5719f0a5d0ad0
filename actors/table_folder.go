package actors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel/link/runfiles"
)

// TableFolder describes a folder with a file for each table, for [Tables.WriteFolder].
type TableFolder struct {
	// Path is made if it is missing. Files of other names stay in it.
	Path string
	// Extension ends the name of each file, as ".csv.gz" does. It is ".csv" if empty.
	Extension string
	// Tables, if set, names the only tables to write.
	Tables []string
	// Inputs, if set, stands for what the rows depend on beside the workload and its params, such as a digest of its data
	// files. Shards that differ in any of these cannot share a folder.
	Inputs string
	// Layout, if set, stands for the settings of the format, such as its delimiter. The parts of a table must agree on it.
	Layout string
	// Format, if set, stands in place of Rows.Format, for a format that differs by table, as [emit.SQL] does.
	Format func(*Table) (emit.Format, error)
}

// File gives the path of a table's file, such as users.csv. That of a shard is such as users-03-of-16.csv, so that the parts
// sort in the order of their rows.
func (f TableFolder) File(table string, shard Shard) string {
	if shard.Count > 0 {
		table = fmt.Sprintf("%s-%0*d-of-%d", table, len(fmt.Sprint(shard.Count)), shard.Index, shard.Count)
	}
	return filepath.Join(f.Path, table+cmp.Or(f.Extension, ".csv"))
}

// WriteFolder writes each table to a file of its own, one after another and each on all the fibers. Rows holds for each, but
// its Progress counts over all. No file is made or replaced unless every one is whole. Shards may share a folder, but one
// that holds the same rows cut another way, or parts that other params made, is refused.
func (t *Tables) WriteFolder(ctx context.Context, to TableFolder, rows Rows) (total Report, err error) {
	tables, err := t.Pick(to.Tables...)
	if err != nil {
		return Report{}, err
	}
	switch isCSV := cmp.Or(to.Extension, ".csv") == ".csv"; {
	case to.Format == nil && rows.Format == nil && !isCSV:
		return Report{}, fmt.Errorf("the files would be CSV, and their names end in %s; give a Format too", to.Extension)
	case to.Format == nil && rows.Format != nil && isCSV && !emit.IsText(rows.Format):
		return Report{}, errors.New("the files would not be text, and their names end in .csv; give an Extension")
	}
	tables = slices.DeleteFunc(tables, func(table *Table) bool { return len(table.Columns) == 0 }) // No format can describe these.
	if err := t.checkFolder(to, tables, rows.Shard); err != nil {
		return Report{}, err
	}
	if err := os.MkdirAll(to.Path, 0o777); err != nil {
		return Report{}, err
	}
	var files runfiles.Set
	var settleMark func(written bool) error
	defer func() {
		_, closeErr := files.Close(err == nil) // Whole outputs leave no notes.
		if err = errors.Join(err, closeErr); err != nil {
			total.Cycles = 0
		}
		if settleMark != nil {
			err = errors.Join(err, settleMark(err == nil))
		}
	}()
	outputs := make([]*runfiles.Output, len(tables))
	for i, table := range tables {
		if outputs[i], err = files.WholeOutput("the table '"+table.Name+"' in", to.File(table.Name, rows.Shard)); err != nil {
			return total, err
		}
		if _, err := outputs[i].Write(nil); err != nil { // This finds a file that cannot be written before any rows are made.
			return total, err
		}
	}
	if rows.Shard.Count > 0 {
		if settleMark, err = t.markFolder(to, tables, rows); err != nil {
			return total, err
		}
	}
	if progress := rows.Progress; progress != nil {
		rows.Progress = func(written uint64) { progress(total.Cycles + written) }
	}
	for i, table := range tables {
		if to.Format != nil {
			if rows.Format, err = to.Format(table); err != nil {
				return total, err
			}
		}
		report, err := table.Write(ctx, outputs[i], rows)
		if total.Cycles, total.Restarts = total.Cycles+report.Cycles, total.Restarts+report.Restarts; err != nil {
			return total, fmt.Errorf("table '%s': %w", table.Name, err)
		}
	}
	return total, nil
}

// tableFile matches a table's name, the count of its parts if it is one, and its format.
var tableFile = regexp.MustCompile(`^(\w+)(?:-\d+-of-(\d+))?(\.\w+)`)

// checkFolder refuses a folder in which a reader of all a table's files would get some rows twice, or miss some.
func (t *Tables) checkFolder(to TableFolder, tables []*Table, shard Shard) error {
	folded := map[string]string{}
	for _, table := range t.all {
		if other, taken := folded[strings.ToLower(table.Name)]; taken {
			return fmt.Errorf("the tables '%s' and '%s' would be one file where letter case does not count; rename one, and keep its name in 'table'", other, table.Name)
		}
		folded[strings.ToLower(table.Name)] = table.Name
	}
	entries, err := os.ReadDir(to.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("tables need a folder: %w", err)
	}
	for _, entry := range entries {
		m := tableFile.FindStringSubmatch(entry.Name())
		if m == nil || folded[strings.ToLower(m[1])] != m[1] || strings.HasSuffix(entry.Name(), ".partial") {
			continue
		}
		count, _ := strconv.ParseUint(m[2], 10, 64) // A whole file has 0.
		written := slices.ContainsFunc(tables, func(table *Table) bool { return table.Name == m[1] })
		sameFormat := strings.HasPrefix(cmp.Or(to.Extension, ".csv")+".", m[3]+".")
		var clash string
		switch {
		case count > 0 && shard.Count > 0 && count != shard.Count:
			clash = fmt.Sprintf("one of %d parts, and this run writes one of %d", count, shard.Count)
		case count > 0 && shard.Count == 0 && written:
			clash = "a part of a table that this run writes whole"
		case count == 0 && shard.Count > 0 && written && sameFormat:
			clash = "the whole of a table that this run writes a part of"
		default:
			continue
		}
		return fmt.Errorf("%s holds %s, %s; remove the old files, or write to another folder", to.Path, entry.Name(), clash)
	}
	return nil
}
