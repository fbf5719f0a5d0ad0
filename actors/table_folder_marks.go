package actors

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// shardMark matches the empty, hidden file by which a shard says what its files in a folder were made from.
var shardMark = regexp.MustCompile(`^\.shard-(\d+)-of-(\d+)-([0-9a-f]+)$`)

// markFolder refuses a folder that has parts of another workload, or of other params. It follows the making of the shard's
// own files, and leaves its mark before it looks for others, so of two shards that start together at least one sees the
// other. Settle keeps the mark if the files were written.
func (t *Tables) markFolder(to TableFolder, shard Shard) (settle func(written bool) error, _ error) {
	const digits = 16
	identity := identityOf(t.all[0].plan, nil, to.Inputs)[:digits]
	own := filepath.Join(to.Path, fmt.Sprintf(".shard-%d-of-%d-%s", shard.Index, shard.Count, identity))
	_, missing := os.Stat(own)
	if err := os.WriteFile(own, nil, 0o666); err != nil { //nolint:gosec // It is empty, and the umask applies.
		return nil, err
	}
	var outdated []string
	settle = func(written bool) (errs error) {
		switch {
		case !written && missing != nil:
			return os.Remove(own)
		case written:
			for _, path := range outdated {
				errs = errors.Join(errs, os.RemoveAll(path))
			}
		}
		return errs
	}
	entries, err := os.ReadDir(to.Path)
	for _, entry := range entries {
		m := shardMark.FindStringSubmatch(entry.Name())
		if m == nil || m[3] == identity {
			continue
		}
		var other Shard
		other.Index, _ = strconv.ParseUint(m[1], 10, 64) // One that is too long has no files.
		other.Count, _ = strconv.ParseUint(m[2], 10, 64)
		switch file := t.partIn(to, entries, other, other == shard); {
		case file != "":
			err = fmt.Errorf("%s holds %s, which was made from other params, or from another version of the workload or its files; "+
				"remove the old files, or write to another folder", to.Path, file)
		case other == shard:
			outdated = append(outdated, filepath.Join(to.Path, entry.Name()))
		}
	}
	if err != nil {
		return nil, errors.Join(err, settle(false))
	}
	return settle, nil
}

// partIn names a shard's file among a folder's entries, if there is one. Of the run's own shard, it passes over those that
// the run replaces.
func (t *Tables) partIn(to TableFolder, entries []os.DirEntry, shard Shard, isOwn bool) string {
	for _, entry := range entries {
		m := tableFile.FindStringSubmatch(entry.Name())
		if m == nil || m[0] != filepath.Base(TableFolder{Extension: m[3]}.File(m[1], shard)) {
			continue
		}
		if slices.ContainsFunc(t.all, func(table *Table) bool { return table.Name == m[1] }) &&
			(!isOwn || len(to.Tables) > 0 && !slices.Contains(to.Tables, m[1])) {
			return entry.Name()
		}
	}
	return ""
}
