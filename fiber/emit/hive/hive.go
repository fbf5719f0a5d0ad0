// Package hive is public only because package actors is built on it, and may change freely. It writes a data set as a
// folder with a subfolder COLUMN=VALUE for each value of one column.
//
// To the fibers a [Folder] is a block format, whose blocks sort their rows by value. The rows of each value then wait
// until there are enough to write, so that many values do not make small row groups. Only the rows decide when that is.
package hive

import (
	"fmt"
	"io"
	"slices"

	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

const (
	// MaxValues is the limit on the subfolders of one run.
	MaxValues = 10_000
	// maxWaiting is the bytes of rows past which the larger parts are written.
	maxWaiting = 64 << 20
	// textBytes is the size at which a part in a text format is written.
	textBytes = 256 << 10
)

// Layout says what a folder holds.
type Layout struct {
	Path, Column, Extension string
	Format                  emit.Format
	Headless                bool
	Shard, Shards           uint64
}

// Folder is a folder that one run writes. It is an [emit.BlockFormat] that writes nothing to its writer.
type Folder struct {
	layout Layout
	// stage is the hidden subfolder in which the parts grow, and made says that the run made the folder too.
	stage string
	made  bool

	// key is the place of the column that names the subfolders, and rest the places of the others, which wires describes.
	key   int
	rest  []int
	wires []kernel.Wire

	parts   []*part
	byValue map[string]*part
	waiting int
	// failure is the first failure to write, after which the parts cannot be whole.
	failure error
}

// Header is nothing, since each part has its own.
func (*Folder) Header([]kernel.Wire) []byte { return nil }

// NewEncoder makes the encoder by which blocks are sized.
func (f *Folder) NewEncoder(b *kernel.Batch) emit.Encoder { return emit.JSONL().NewEncoder(b) }

// HasSchema is true, since the parts are read as one table.
func (*Folder) HasSchema() bool { return true }

// BlockBytes is the size of the rows that a fiber sorts at a time.
func (*Folder) BlockBytes() int { return 4 << 20 }

// Create finds the column among the columns, and makes the folder.
func (f *Folder) Create(_ io.Writer, columns []kernel.Wire) (emit.BlockFile, error) {
	f.key = slices.IndexFunc(columns, func(c kernel.Wire) bool { return c.Name == f.layout.Column })
	if f.key < 0 {
		return nil, fmt.Errorf("there is no column '%s' to partition by", f.layout.Column)
	}
	for i, c := range columns {
		if i != f.key {
			f.rest, f.wires = append(f.rest, i), append(f.wires, c)
		}
	}
	if len(f.rest) == 0 {
		return nil, fmt.Errorf("'%s' goes into the names of the folders, which leaves no column for the files", f.layout.Column)
	}
	return files{f}, f.makeStage()
}

// files is the folder as a block file.
type files struct{ *Folder }

func (f files) NewBlock() emit.Block { return &block{folder: f.Folder, byValue: map[string]*group{}} }

func (f files) Close() error {
	for _, p := range f.parts {
		if f.failure == nil {
			f.failure = p.close()
		}
	}
	return f.failure
}

// block is consecutive rows, sorted by value.
type block struct {
	folder *Folder
	// rows has the rows in their order, without the key.
	rows    *kernel.Batch
	groups  []*group
	byValue map[string]*group

	// A text format is encoded here, side by side, one group at a time.
	picked  *kernel.Batch
	encoder emit.Encoder
	// all counts the columns of rows, and then the rows of a batch.
	all   []int
	value []byte
}

// group is the rows of a block that have one value.
type group struct {
	value string
	rows  []int
	text  []byte
}

// upTo gives the numbers below n.
func (b *block) upTo(n int) []int {
	for len(b.all) < n {
		b.all = append(b.all, len(b.all))
	}
	return b.all[:n]
}

func (*block) AddHeader([]byte) {}

func (b *block) Add(batch *kernel.Batch) error {
	f := b.folder
	if b.rows == nil {
		b.rows = link.NewHeld(batch, f.rest)
	}
	for row := range batch.Len() {
		// A mark before the text tells None from the empty string.
		if b.value = b.value[:0]; !batch.IsNone(f.key, row) {
			b.value = link.AppendDisplay(append(b.value, '='), batch, f.key, row)
		}
		g := b.byValue[string(b.value)]
		if g == nil {
			g = &group{value: string(b.value)}
			b.groups, b.byValue[g.value] = append(b.groups, g), g
		}
		g.rows = append(g.rows, b.rows.Len()+row)
	}
	link.Hold(b.rows, batch, f.rest, b.upTo(batch.Len()))
	return nil
}

func (b *block) Seal() error {
	format, columns := b.folder.layout.Format, b.upTo(len(b.folder.rest))
	if !holdsText(format) || len(b.groups) > MaxValues {
		return nil
	}
	for _, g := range b.groups {
		if b.picked == nil {
			b.picked = link.NewHeld(b.rows, columns)
			b.encoder = format.NewEncoder(b.picked)
		}
		for rows := range slices.Chunk(g.rows, batchRows) {
			link.Release(b.picked)
			link.Hold(b.picked, b.rows, columns, rows)
			g.text = b.encoder.Append(g.text)
		}
	}
	return nil
}

// holdsText reports whether a format is text, compressed or not.
func holdsText(format emit.Format) bool {
	_, compressed := format.(interface{ HoldsText() })
	return compressed || emit.IsText(format)
}

// batchRows is the most rows that a format is promised in a batch.
const batchRows = 512

func (b *block) Commit() error {
	f := b.folder
	parts, err := f.partsOf(b.groups)
	if err != nil {
		return err
	}
	for i, g := range b.groups {
		if f.failure == nil {
			f.failure = parts[i].add(g, b.rows, b.upTo(len(f.rest)))
		}
	}
	if f.failure == nil && f.waiting > maxWaiting {
		f.failure = f.writeLarger()
	}
	if clear(b.byValue); b.rows != nil {
		link.Release(b.rows)
	}
	b.groups = nil
	return f.failure
}

// partsOf gives the part of each group. After a refusal there is no new part.
func (f *Folder) partsOf(groups []*group) (parts []*part, err error) {
	var added []*part
	for _, g := range groups {
		p := f.byValue[g.value]
		if p == nil {
			if len(f.parts)+len(added) == MaxValues {
				return nil, fmt.Errorf("'%s' has more than %d values, which is the limit on a run's partitions; "+
					"partition by a column with fewer, such as a month", f.layout.Column, MaxValues)
			}
			if p, err = f.newPart(g.value, len(f.parts)+len(added)); err != nil {
				return nil, err
			}
			added = append(added, p)
		}
		parts = append(parts, p)
	}
	for _, p := range added {
		f.parts, f.byValue[p.value] = append(f.parts, p), p
	}
	return parts, nil
}

// writeLarger writes the parts of at least half the mean size, which hold over half of what waits.
func (f *Folder) writeLarger() (err error) {
	least := f.waiting / len(f.parts) / 2
	for _, p := range f.parts {
		if p.waiting >= least && err == nil {
			err = p.write()
		}
	}
	return err
}
