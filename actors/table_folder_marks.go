package actors

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// shardMark matches the empty, hidden file that says how a part was made. It gives the part's file, the table and the
// extension in that name, and digests of what the rows were made from and of how they are laid out.
var shardMark = regexp.MustCompile(`^\.shard-((\w+)-\d+-of-\d+(.*))-([0-9a-f]+)-([0-9a-f]+)$`)

// markFolder refuses a folder whose parts could not be joined with the shard's. It follows the making of the shard's own
// files, and leaves its marks before it looks for others, so of two shards that start together at least one sees the
// other. Settle keeps the marks if the files were written.
func (t *Tables) markFolder(to TableFolder, tables []*Table, rows Rows) (settle func(written bool) error, _ error) {
	const digits = 12
	identity := identityOf(t.all[0].plan, nil, to.Inputs)[:digits]
	layout := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", rows.Columns, to.Layout)))[:digits]
	var added, outdated []string
	settle = func(written bool) (errs error) {
		unwanted := added
		if written {
			unwanted = outdated
		}
		for _, path := range unwanted {
			errs = errors.Join(errs, os.RemoveAll(path))
		}
		return errs
	}
	own, known := map[string]bool{}, map[string]bool{}
	for _, table := range t.all {
		known[table.Name] = true
	}
	for _, table := range tables {
		file := filepath.Base(to.File(table.Name, rows.Shard))
		mark := filepath.Join(to.Path, fmt.Sprintf(".shard-%s-%s-%s", file, identity, layout))
		if own[file] = true; exists(mark) {
			continue
		}
		if err := os.WriteFile(mark, nil, 0o666); err != nil { //nolint:gosec // It is empty, and the umask applies.
			return nil, errors.Join(err, settle(false))
		}
		added = append(added, mark)
	}
	entries, err := os.ReadDir(to.Path)
	if err != nil {
		return nil, errors.Join(err, settle(false))
	}
	for _, entry := range entries {
		m := shardMark.FindStringSubmatch(entry.Name())
		if m == nil || !known[m[2]] || m[4] == identity && m[5] == layout {
			continue
		}
		file, why := m[1], ""
		switch path := filepath.Join(to.Path, file); {
		case own[file]:
			outdated = append(outdated, filepath.Join(to.Path, entry.Name()))
		case !exists(path) && !exists(path+".partial"):
		case m[4] != identity:
			why = "was made from other params, or from another version of the workload or its files"
		case own[filepath.Base(TableFolder{Extension: m[3]}.File(m[2], rows.Shard))]:
			why = "has other columns, or other settings of its format"
		}
		if why != "" {
			return nil, errors.Join(fmt.Errorf("%s holds %s, which %s; remove the old files, or write to another folder", to.Path, file, why), settle(false))
		}
	}
	return settle, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
