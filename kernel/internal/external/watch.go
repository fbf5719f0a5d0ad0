package external

import "github.com/pdrun/pdrun/kernel/link/runfiles"

// Watched gives a record that reads through r, and tells files of each file that it opens. Files may be nil.
func (r *Record) Watched(files *runfiles.Set) *Record {
	if files == nil || r.Sealed() {
		return r
	}
	if r.Files() != nil {
		r = r.watched
	}
	if r == nil {
		r = Direct()
	}
	return &Record{files: files, watched: r}
}

// Files is the set of the run's files, or nil if the record is not watched.
func (r *Record) Files() *runfiles.Set {
	if r == nil {
		return nil
	}
	return r.files
}
