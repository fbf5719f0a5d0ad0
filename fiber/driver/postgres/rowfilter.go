package postgres

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"os"
)

const (
	// headerSize is that of a message's kind and length.
	headerSize = 5
	// rowSlack is more than a row's message can be larger than the row in JSON.
	rowSlack = 16
	// bufferSize is that of the server's own buffer for sending.
	bufferSize = 8 << 10
)

// rowFilter passes on a server's messages, but puts a row with no values in the place of one that is too large. pgconn
// would hold each row whole, and its own limit ends the connection, even for a row that nothing reads.
type rowFilter struct {
	in    *bufio.Reader
	limit int64
	// Of the present message, left is the bytes to pass on, and skip is those to drop once standIn has been read.
	left, skip int64
	standIn    []byte
	// givesUp hides that an error is a timeout. pgconn would keep the connection after one; after any other, it has the
	// server cancel the statement, and closes.
	givesUp bool
}

var errNoReply = errors.New("timeout: the server did not reply in time")

func newRowFilter(r io.Reader) *rowFilter {
	return &rowFilter{in: bufio.NewReaderSize(r, bufferSize), limit: bufferSize}
}

// keep sets the limit for an op. Rows that it does not read pass only if that costs no memory.
func (f *rowFilter) keep(reads bool, maxBody int64) {
	if f.limit = bufferSize; reads {
		f.limit = maxBody + rowSlack
	}
}

func (f *rowFilter) Read(p []byte) (int, error) {
	n, err := f.read(p)
	if err != nil && f.givesUp && os.IsTimeout(err) {
		err = errNoReply
	}
	return n, err
}

func (f *rowFilter) read(p []byte) (int, error) {
	if f.left == 0 && len(f.standIn) == 0 {
		if err := f.nextMessage(); err != nil {
			return 0, err
		}
	}
	if len(f.standIn) > 0 {
		n := copy(p, f.standIn)
		f.standIn = f.standIn[n:]
		return n, nil
	}
	n, err := f.in.Read(p[:min(int64(len(p)), f.left)])
	f.left -= int64(n)
	return n, err
}

func (f *rowFilter) nextMessage() error {
	skipped, err := f.in.Discard(int(f.skip))
	if f.skip -= int64(skipped); err != nil {
		return err
	}
	header, err := f.in.Peek(headerSize)
	if err != nil {
		return err
	}
	const dataRow, copyData = 'D', 'd'
	kind, size := header[0], 1+int64(binary.BigEndian.Uint32(header[1:]))
	if size > f.limit && (kind == dataRow || kind == copyData) {
		f.skip, f.standIn = size, []byte{kind, 0, 0, 0, 6, 0, 0} // The length counts itself, and then a count of 0 values.
	} else {
		f.left = max(size, headerSize)
	}
	return nil
}
