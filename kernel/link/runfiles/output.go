package runfiles

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// Output is a file that a run writes. It is safe for concurrent use.
//
// If a file with contents is there already, the bytes go to NAME.partial, which takes its place when the run completes.
// Anything else, such as a new file, a pipe or a device, is written directly.
type Output struct {
	writer, path string
	// target is where the symbolic links in path lead. Partial is empty if the bytes go there directly.
	target, partial string
	// stream marks a pipe or a device, which has no contents to lose.
	stream bool
	// allOrNothing leaves no trace of a run that does not complete.
	allOrNothing bool

	mu sync.Mutex
	// finished says that the contents are whole, however the run ends.
	finished bool
	file     *os.File
	// err is the first failure, after which the contents cannot be whole.
	err error
}

func newOutput(writer, path string) *Output {
	target, isDescriptor := followLinks(path)
	o := &Output{writer: writer, path: path, target: target}
	if info, err := os.Stat(path); err == nil {
		if o.stream = !info.Mode().IsRegular(); !o.stream && !isDescriptor && info.Size() > 0 {
			o.partial = target + ".partial"
		}
	}
	return o
}

// String names the writer and the file.
func (o *Output) String() string { return o.writer + " " + o.path }

// IsStream reports whether the output is a pipe or a device.
func (o *Output) IsStream() bool { return o.stream }

// places are the files that writing the output changes.
func (o *Output) places() []string {
	switch {
	case o.stream:
		return nil
	case o.partial == "":
		return []string{o.target}
	default:
		return []string{o.target, o.partial}
	}
}

func (o *Output) spares(in input) error {
	for _, place := range o.places() {
		if info, err := os.Stat(place); err == nil && os.SameFile(info, in.info) {
			return fmt.Errorf("%s would overwrite %s", o, in.what)
		}
	}
	return nil
}

func (o *Output) overlaps(other *Output) bool {
	return slices.ContainsFunc(o.places(), func(a string) bool {
		return slices.ContainsFunc(other.places(), func(b string) bool { return sameFile(a, b) })
	})
}

// Probe finds a file that cannot be written before a run is spent on it, and changes nothing.
func (o *Output) Probe() error {
	info, err := os.Stat(o.path)
	if err == nil && info.Mode().Type() == fs.ModeNamedPipe { // Closing it would send its reader away.
		return nil
	}
	isNew := errors.Is(err, fs.ErrNotExist)
	file, err := os.OpenFile(o.path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil || !isNew {
		return err
	}
	return os.Remove(o.target)
}

// Write adds to the file. The first call makes it, even if p is empty; an output that is never written changes nothing.
func (o *Output) Write(p []byte) (n int, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.file == nil && o.err == nil {
		o.file, o.err = o.create()
	}
	if o.err == nil && len(p) > 0 {
		n, o.err = o.file.Write(p)
	}
	return n, o.err
}

func (o *Output) create() (*os.File, error) {
	if o.partial == "" {
		// Not os.Create: a named pipe that is open for reading too never sees its reader leave.
		return os.OpenFile(o.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	}
	if err := o.Probe(); err != nil { // Renaming would get around a file's being read-only.
		return nil, err
	}
	// An earlier partial file is unlinked, not truncated: it may be a link, or another run may be writing it.
	_ = os.Remove(o.partial)
	old, missing := os.Stat(o.target)
	mode := fs.FileMode(0o600)
	if missing != nil {
		mode = 0o666
	}
	file, err := os.OpenFile(o.partial, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err != nil { // The file may be written, but its directory may not.
		return os.CreateTemp("", "pdrun-*"+filepath.Ext(o.target)+".partial")
	}
	if missing == nil {
		copyOwner(file, old)
		_ = file.Chmod(old.Mode().Perm()) // Some file systems have no permissions.
	}
	return file, nil
}

// Finish says that the output is whole, so that it replaces the old file even if the run does not complete.
func (o *Output) Finish() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.finished = true
}

// close gives a note if the contents were left beside the old file.
func (o *Output) close(completed bool) (note string, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	file, whole := o.file, (completed || o.finished) && o.err == nil
	if o.file, o.err = nil, os.ErrClosed; file == nil {
		return "", nil
	}
	written, statErr := file.Stat()
	// Some file systems report a full disk only on closing.
	if err = cmp.Or(file.Close(), statErr); o.partial == "" {
		return "", err
	}
	if now, missing := os.Stat(file.Name()); err == nil && (missing != nil || !os.SameFile(now, written)) {
		return "", fmt.Errorf("%s: %s was removed or replaced, as by another run with the same output", o, file.Name())
	}
	if whole && err == nil {
		if err = o.replaceWith(file.Name()); err != nil {
			return "", fmt.Errorf("%s: the output is whole in %s, but could not be moved: %w", o, file.Name(), err)
		}
		return "", nil
	}
	if o.allOrNothing {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return fmt.Sprintf("%s is unchanged; what this run wrote is in %s", o.path, file.Name()), err
}

// replaceWith copies where it cannot rename, as onto a file that is mounted into a container.
func (o *Output) replaceWith(path string) error {
	if path == o.partial && os.Rename(path, o.target) == nil {
		return nil
	}
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	to, err := os.OpenFile(o.target, os.O_WRONLY|os.O_TRUNC, 0)
	if err == nil {
		_, err = io.Copy(to, from)
		err = errors.Join(err, to.Close())
	}
	if err = errors.Join(err, from.Close()); err != nil {
		return err
	}
	return os.Remove(path)
}
