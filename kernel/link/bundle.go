package link

import (
	"cmp"
	"io"
	"os"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/core"

	"github.com/pdrun/pdrun/kernel/internal/external"
	"github.com/pdrun/pdrun/kernel/link/runfiles"
)

// Bundle is all that programs read from outside: module directories and files, data files, environment variables and
// tmp_dir. It lets another process compile them to the same values. It is safe for concurrent use. A nil one reads the
// real thing and records nothing.
type Bundle external.Record

// NewBundle makes a bundle that reads the real thing and records it. What it has read once it does not read again.
func NewBundle() *Bundle { return &Bundle{} }

// SealedBundle gives a bundle that answers only from the reads and never touches the file system or the
// environment. All else is absent to it, and a program compiled with it cannot call fft_analyze, which writes a file.
func SealedBundle(reads []Read) *Bundle {
	all := make([]external.Read, len(reads))
	for i, r := range reads {
		all[i] = external.Read(r)
	}
	return (*Bundle)(external.Seal(all))
}

// Read is the result of one read. For what does not exist, neither Found nor Fault is set.
type Read struct {
	// Kind tells a file from a directory, a variable and so on. Its values hold for one version of pdrun.
	Kind        uint32
	Name        string
	Found       bool
	Text, Fault string
}

// WithBundle routes all that the program reads from outside through b.
func WithBundle(b *Bundle) kernel.Option {
	return option(func(c *core.Config) error {
		if files := c.External.Files(); b != nil || files == nil {
			c.External = b.record().Watched(files)
		}
		return nil
	})
}

// WithFiles makes the files that the program reads and writes part of a run's set, which the caller closes after the run.
// Without it, fft_analyze replaces its file with the first line that it writes.
func WithFiles(files *runfiles.Set) kernel.Option {
	direct := external.Direct() // Programs that are compiled with one option parse a data file once.
	return option(func(c *core.Config) error { c.External = cmp.Or(c.External, direct).Watched(files); return nil })
}

func (b *Bundle) record() *external.Record { return (*external.Record)(b) }

// Reads gives what has been read so far, for [SealedBundle], always in one order. Secrets that were read are among it.
func (b *Bundle) Reads() (reads []Read) {
	for _, r := range b.record().Reads() {
		reads = append(reads, Read(r))
	}
	return reads
}

// ReadFile is like [os.ReadFile]. A bundle holds only regular files, of up to 256 MiB, each under the path as given.
func (b *Bundle) ReadFile(path string) ([]byte, error) {
	if b == nil {
		return os.ReadFile(path)
	}
	file, err := b.record().Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// LookupEnv is like [os.LookupEnv].
func (b *Bundle) LookupEnv(name string) (string, bool) { return b.record().LookupEnv(name) }
