package driver

import (
	"time"

	"github.com/pdrun/pdrun/kernel"
)

// Reply is what an op got back. All that it points to is good until the session's next call.
type Reply struct {
	// Body is JSON or text. It may be left out unless the op's ReadsBody says otherwise.
	Body []byte
	// Rows, if set, takes the place of Body. A capture of a column gets the value with its own type.
	Rows *Rows
	// Columns, unless it is nil, names those of a statement's rows, and a capture of any other is an error. It is empty for
	// a statement that has no columns.
	Columns []string
	// Count is the rows returned or affected. If Counted is not set, it is taken from Rows or Body.
	Count   uint64
	Counted bool
	// Status is the server's code, such as HTTP's 200. It is 0 if the protocol has none.
	Status int
	// URL is where the reply came from, after any redirect. It may be left out unless the op reads url.
	URL string
	// Header has the values of each of the reply's headers, as an http.Header does.
	Header map[string][]string
	// Traffic is counted for every attempt, even one that fails.
	Traffic Traffic
}

// Tracer is a session that has more for a trace than the op and its reply.
type Tracer interface {
	// TraceNotes gives lines about the latest call of Do, and the secrets that the session has learnt and used in it, which the
	// trace then hides.
	TraceNotes() (notes string, secrets []string)
}

// Traffic is what one attempt cost on the network. A driver that does not measure it leaves it zero.
type Traffic struct {
	// Sent and Received are in bytes.
	Sent, Received uint64
	// Connections is how many were opened, and Connecting the time that this took in all.
	Connections uint64
	Connecting  time.Duration
	// FirstByte is the time from the start of the attempt to the first byte of its reply, or 0 if none came.
	FirstByte time.Duration
}

// Rows is a table of typed values. A NULL is the zero [kernel.Value].
type Rows struct {
	Columns []string
	// Values holds the rows one after another, with a value for each column.
	Values []kernel.Value
}

// Len is the number of rows.
func (r *Rows) Len() int {
	if len(r.Columns) == 0 {
		return 0
	}
	return len(r.Values) / len(r.Columns)
}

// Row gives the values of a row, counting from 0.
func (r *Rows) Row(i int) []kernel.Value { return r.Values[i*len(r.Columns):][:len(r.Columns)] }

// AppendJSON appends an array with an object for each row, which is how an op sees the rows as its body.
func (r *Rows) AppendJSON(dst []byte) []byte {
	dst = append(dst, '[')
	for i := range r.Len() {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, '{')
		for column, v := range r.Row(i) {
			if column > 0 {
				dst = append(dst, ',')
			}
			dst = kernel.JSONForm.Append(appendKey(dst, r.Columns[column]), v)
		}
		dst = append(dst, '}')
	}
	return append(dst, ']')
}
