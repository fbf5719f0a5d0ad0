package actors

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/fiber/emit/hive"
)

// Folder describes a hive-style folder for [Scope.WriteFolder].
type Folder struct {
	// Path must be new, or empty, or hold only what an earlier run wrote there, which is replaced if this one completes.
	Path string
	// PartitionBy is the column whose values name the subfolders. It is left out of the files.
	PartitionBy string
	// Extension ends the name of each file, as ".parquet" does.
	Extension string
}

// WriteFolder is [Scope.Write] to a folder, which gets a subfolder COLUMN=VALUE with one file for each of up to 10,000
// values. One file is open at a time. Shards may share a folder. Report.Cycles is 0 if the folder was left as it was.
func (s *Scope) WriteFolder(ctx context.Context, to Folder, rows Rows) (Report, error) {
	if _, count, err := s.Partitions(); err != nil {
		return Report{}, err
	} else if count > 0 {
		return Report{}, ErrOnePartitionAtATime
	}
	if rows.Format == nil {
		rows.Format = emit.CSV()
	}
	if rows.Columns != nil && !slices.Contains(rows.Columns, to.PartitionBy) {
		rows.Columns = append(slices.Clip(rows.Columns), to.PartitionBy)
	}
	folder, err := hive.Open(hive.Layout{
		Path: to.Path, Column: to.PartitionBy, Extension: to.Extension,
		Format: rows.Format, Headless: rows.Headless, Shard: rows.Shard.Index, Shards: rows.Shard.Count,
	})
	if err != nil {
		return Report{}, err
	}
	rows.Format = folder
	report, err := s.Write(ctx, io.Discard, rows)
	kept, finishErr := folder.Finish(err == nil)
	if !kept {
		report.Cycles = 0
	}
	if finishErr != nil {
		err = errors.Join(err, finishErr)
	}
	return report, err
}
