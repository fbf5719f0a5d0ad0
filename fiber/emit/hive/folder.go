package hive

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Open checks that a folder is new, or holds only what an earlier run wrote. It changes nothing.
func Open(layout Layout) (*Folder, error) {
	if layout.Path == "" || !partName.MatchString(layout.partName()) {
		return nil, errors.New("a folder needs a path, and an extension such as .csv")
	}
	f := &Folder{layout: layout, byValue: map[string]*part{}}
	_, err := f.stale()
	return f, err
}

// stale lists the parts that this run replaces, which are all but those of its fellow shards.
func (f *Folder) stale() (paths []string, err error) {
	root, own := f.layout.Path, partName.FindStringSubmatch(f.layout.partName())
	foreign := func(path string) error {
		return fmt.Errorf("%s is not a part that pdrun wrote, and would be read with the rows; give a new or an empty folder", path)
	}
	subfolders, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("partitions need a folder: %w", err)
	}
	for _, sub := range subfolders {
		dir := filepath.Join(root, sub.Name())
		if isHidden(sub.Name()) {
			continue
		}
		if !sub.IsDir() || !strings.Contains(sub.Name(), "=") {
			return nil, foreign(dir)
		}
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // Another shard may have just emptied it.
			return nil, err
		}
		for _, entry := range entries {
			switch name := partName.FindStringSubmatch(entry.Name()); {
			case isHidden(entry.Name()):
			case name == nil || !entry.Type().IsRegular():
				return nil, foreign(filepath.Join(dir, entry.Name()))
			case name[0] == own[0] || name[1] != own[1] || !strings.HasPrefix(sub.Name(), prefix(f.layout.Column)):
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths, nil
}

func (f *Folder) makeStage() (err error) {
	_, err = os.Stat(f.layout.Path)
	f.made = errors.Is(err, fs.ErrNotExist)
	if err := os.MkdirAll(f.layout.Path, 0o777); err != nil {
		return err
	}
	f.stage, err = os.MkdirTemp(f.layout.Path, ".pdrun-partial-")
	return err
}

// Finish puts the parts in place of an earlier run's. If this run did not complete, they are kept only where there are
// none to replace. It reports whether they were kept.
func (f *Folder) Finish(completed bool) (kept bool, err error) {
	if f.stage == "" {
		return false, nil
	}
	stale, err := f.stale()
	if f.failure != nil || !completed && (err != nil || len(stale) > 0 || len(f.parts) == 0) {
		if err = os.RemoveAll(f.stage); f.made {
			_ = os.Remove(f.layout.Path) // It stays if another shard has written to it.
		}
		return false, err
	}
	if err == nil {
		err = f.replace(stale)
	}
	if err != nil {
		return false, fmt.Errorf("%w; the parts that were not moved are in %s", err, f.stage)
	}
	return true, os.Remove(f.stage)
}

func (f *Folder) replace(stale []string) error {
	for _, path := range stale {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		_ = os.Remove(filepath.Dir(path)) // It stays if it holds anything else.
	}
	for _, p := range f.parts {
		path := filepath.Join(f.layout.Path, p.subfolder, f.layout.partName())
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s is taken: by another run, or by a value that differs only in letter case, which this file system ignores", path)
		}
		move := func() error {
			return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.Rename(string(p.staged), path))
		}
		if move() != nil { // Another shard may have removed the subfolder while it was empty.
			if err := move(); err != nil {
				return err
			}
		}
	}
	return nil
}
