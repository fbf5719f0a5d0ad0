// Package driver is how a workload's ops reach a server. The drivers that come with pdrun are the packages beneath it.
//
// A [Driver] opens a [Session] for each fiber, which sends one op at a time and gives its [Reply] or names its [Error].
// Pacing, retries, captures and timing are done for it. The rest is optional. A [Declarer] declares its settings and
// fields, and may take batches. A [Checker] has its ops vetted before the run, and shown by a dry run or a trace. A
// [RunStarter] learns when each run ends, and a [StanzaStarter] when each stanza starts. A [Pipeliner] sends a
// transaction's calls together.
//
// [AppendText], [AppendJSON], [EscapeJSON] and [EscapeURL] render an op's fields, and [kernel.Form] writes the cells of CSV
// and TSV. They are the encoders that data sets use. docs/drivers.md has a whole driver.
package driver

import (
	"context"
	"fmt"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// Driver is what an adapter's name stands for. It is safe for concurrent use, and many runs may share it. It belongs to
// the host: a run closes only the sessions that it opened.
type Driver interface {
	// Open makes one fiber's session for some ops of a phase, before the clock starts. Its error ends the run, so a
	// server that cannot be reached should be an error of Do instead.
	Open(ctx context.Context, ops []*workload.Op) (Session, error)
}

// Session is one fiber's connection.
type Session interface {
	// Do performs ops[op] with a value for each of its holes, and returns soon after ctx ends. It must not keep the
	// slice args. An op that takes batches gets the values of each cycle, one after another. Of a reply that comes with an error, the Traffic is
	// counted and the rest is only traced.
	Do(ctx context.Context, op int, args []kernel.Value) (Reply, error)
	// Close sends whatever the session has buffered. Its error fails the run.
	Close() error
}

// StanzaStarter is a session that keeps something for the length of a stanza, as a browser keeps cookies for a visit.
type StanzaStarter interface {
	// StartStanza comes before the first op of each stanza that one fiber runs in order, and before every op of other
	// phases. It does not come between the tries or the polls of one op.
	StartStanza()
}

// CycleStarter is a session that needs to know the cycle of each op.
type CycleStarter interface {
	// StartCycle comes before each try of an op. The cycle of a batch is its first.
	StartCycle(cycle uint64)
}

// Checker is a driver that can vet an op without a server. Its error may be a [*FieldError].
type Checker interface {
	// Settings names the settings that the driver takes.
	Settings() []string
	Check(op *workload.Op) error
	// Describe shows what Do would send.
	Describe(op *workload.Op, args []kernel.Value) (string, error)
}

// Error is a failure of one op. Any other error from Do counts under the name DriverError.
type Error struct {
	// Name is what the error counts under, and what a policy matches. It must come from a small set.
	Name      string
	Retryable bool
	// Conflict says that the op lost to another, and that the server is well. Its retry comes almost at once.
	Conflict bool
	Err      error
}

// Error gives the name, and then the cause.
func (e *Error) Error() string { return fmt.Sprint(e.Name, ": ", e.Err) }

// Unwrap gives the cause.
func (e *Error) Unwrap() error { return e.Err }
