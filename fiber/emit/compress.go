package emit

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/pdrun/pdrun/kernel"
)

// Compressor is a compressing writer that can be used again, as those of gzip and zstd can.
type Compressor interface {
	io.WriteCloser
	Reset(w io.Writer)
}

// Gzip compresses a text format, or CSV if nil, in the fibers. Each block is a gzip member, so files can be concatenated.
func Gzip(text Format) Format {
	return Compress(text, func() (Compressor, error) { return gzip.NewWriterLevel(nil, gzip.DefaultCompression) })
}

// Zstd compresses a text format, or CSV if nil, in the fibers. Each block is a Zstandard frame, so files can be concatenated.
func Zstd(text Format) Format {
	return Compress(text, func() (Compressor, error) {
		return zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(frameBytes), zstd.WithZeroFrames(true))
	})
}

// Compress compresses a text format, or CSV if nil, in the fibers. Each block is a stream of its own, so the reader must take
// streams that follow one another. NewCompressor is called from many goroutines.
func Compress(text Format, newCompressor func() (Compressor, error)) Format {
	if text == nil {
		text = CSV()
	}
	return compressed{text, newCompressor, new(sync.Pool)}
}

// frameBytes is large enough that starting afresh for each block costs little compression.
const frameBytes = 1 << 20

type compressed struct {
	Format
	newCompressor func() (Compressor, error)
	// idle has the compressors that no block is using. They are large, and a folder has many files.
	idle *sync.Pool
}

// HoldsText tells package hive that a block takes encoded rows as it takes a header.
func (compressed) HoldsText() {}

func (c compressed) HasSchema() bool { return false }
func (c compressed) BlockBytes() int { return frameBytes }

func (c compressed) Create(w io.Writer, _ []kernel.Wire) (BlockFile, error) {
	if !IsText(c.Format) {
		return nil, errors.New("only a text format can be compressed")
	}
	return &frames{compressed: c, w: w}, nil
}

type frames struct {
	compressed
	w       io.Writer
	started bool
	// encoders has the encoder of each batch. A fiber keeps its batch, but not its block.
	encoders sync.Map
}

func (f *frames) NewBlock() Block { return &frame{file: f} }

func (f *frames) isArray() bool {
	_, ok := f.Format.(array)
	return ok
}

// Close ends an array, and gives an empty file the one frame that makes it valid.
func (f *frames) Close() error {
	last := &frame{file: f}
	if f.isArray() {
		last.text = []byte(arrayEnd(!f.started))
	} else if f.started {
		return nil
	}
	if err := last.Seal(); err != nil {
		return err
	}
	_, err := last.out.WriteTo(f.w)
	return err
}

type frame struct {
	file *frames
	text []byte
	out  bytes.Buffer
}

func (f *frame) AddHeader(header []byte) { f.text = append(f.text, header...) }

func (f *frame) Add(b *kernel.Batch) error {
	encoder, ok := f.file.encoders.Load(b)
	if !ok {
		encoder = f.file.NewEncoder(b)
		f.file.encoders.Store(b, encoder)
	}
	f.text = encoder.(Encoder).Append(f.text)
	return nil
}

func (f *frame) Seal() (err error) {
	compressor, ok := f.file.idle.Get().(Compressor)
	if !ok {
		if compressor, err = f.file.newCompressor(); err != nil {
			return err
		}
	}
	defer f.file.idle.Put(compressor)
	f.out.Reset()
	compressor.Reset(&f.out)
	if _, err := compressor.Write(f.text); err != nil {
		return err
	}
	return compressor.Close()
}

func (f *frame) Commit() error {
	if !f.file.started && f.file.isArray() { // Only here is a block known to be the first, which is a small one.
		copy(f.text, arrayStart)
		if err := f.Seal(); err != nil {
			return err
		}
	}
	f.text, f.file.started = f.text[:0], true
	_, err := f.out.WriteTo(f.file.w)
	return err
}
