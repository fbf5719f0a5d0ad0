package external

import (
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
)

// A record keeps the tables that were used last, so that a traversal over many files does not gather them all.
const (
	minTables, maxTables = 2, 64
	maxTableBytes        = 64 << 20
)

// clockTick is the coarsest step of the times that file systems keep.
const clockTick = 2 * time.Second

// Table is a parsed file. It is shared between goroutines.
type Table interface {
	// Size is the bytes of the file's text.
	Size() int
}

type tableKey struct {
	path, form string
	// version is zero where the record holds the file's text.
	version version
}

// version tells the contents of a file apart.
type version struct {
	size, modified int64
	digest         uint64
}

func versionOf(path string) (version, error) {
	info, err := os.Stat(path)
	if err != nil {
		return version{}, err
	}
	v := version{size: info.Size(), modified: info.ModTime().UnixNano()}
	if time.Since(info.ModTime()).Abs() > clockTick {
		return v, nil
	}
	// So fresh a file could be written again and keep its time.
	file, err := open(path)
	if err != nil {
		return v, err
	}
	defer file.Close()
	digest := xxh3.New()
	_, err = io.Copy(digest, file)
	v.digest = digest.Sum64()
	return v, err
}

type keptTable struct {
	key   tableKey
	table Table
}

type tables struct {
	mu sync.Mutex
	// kept ends with the table that was used last.
	kept []keptTable
}

// Parse gives the table that parse makes of a file, and reports whether this call made it. Calls with the same path and
// form share one table, so the form must name the parser and all its settings.
func Parse[T Table](r *Record, path, form string, parse func(io.Reader) (T, error)) (table T, made bool, err error) {
	if r.Files() != nil {
		if err := r.files.Reads(path); err != nil {
			return table, false, err
		}
		r = r.watched
	}
	if r == nil {
		r = Direct()
	}
	key := tableKey{path: path, form: form}
	if r.direct {
		if key.version, err = versionOf(path); err != nil {
			return table, false, err
		}
	}
	r.tables.mu.Lock()
	defer r.tables.mu.Unlock()
	table, found := r.tables.take(key).(T)
	if !found {
		file, err := r.Open(path)
		if err != nil {
			return table, false, err
		}
		defer file.Close()
		if table, err = parse(file); err != nil {
			return table, false, err
		}
	}
	r.tables.keep(key, table)
	return table, !found, nil
}

// take removes a table and returns it, or nil if there is none.
func (t *tables) take(key tableKey) Table {
	i := slices.IndexFunc(t.kept, func(k keptTable) bool { return k.key == key })
	if i < 0 {
		return nil
	}
	table := t.kept[i].table
	t.kept = slices.Delete(t.kept, i, i+1)
	return table
}

func (t *tables) keep(key tableKey, table Table) {
	t.kept = append(t.kept, keptTable{key, table})
	bytes := 0
	for _, k := range t.kept {
		bytes += k.table.Size()
	}
	for len(t.kept) > maxTables || len(t.kept) > minTables && bytes > maxTableBytes {
		bytes -= t.kept[0].table.Size()
		t.kept = slices.Delete(t.kept, 0, 1)
	}
}
