// Package driver is how a workload's ops reach a server. The drivers that come with pdrun are the packages beneath it.
//
// A [Driver] opens a [Session] for each fiber, which sends one op at a time and gives its [Reply] or names its [Error].
// Pacing, retries, captures and timing are done for it. A driver that is also a [Checker] has its ops vetted before the
// run, and shown by a dry run or a trace.
package driver

import (
	"context"
	"fmt"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// Driver is what an adapter's name stands for. It is safe for concurrent use. If it is also an io.Closer, it is closed
// when a run ends.
type Driver interface {
	// Open makes one fiber's session for some ops of a phase, before the clock starts. Its error ends the run, so a
	// server that cannot be reached should be an error of Do instead.
	Open(ctx context.Context, ops []*workload.Op) (Session, error)
}

// Session is one fiber's connection.
type Session interface {
	// Do performs ops[op] with a value for each of its holes, and returns soon after ctx ends. It must not keep args.
	// A reply that comes with an error is only traced.
	Do(ctx context.Context, op int, args []kernel.Value) (Reply, error)
	Close() error
}

// Checker is a driver that can vet an op without a server. Its error may be a [*FieldError].
type Checker interface {
	// Settings names the settings that the driver takes.
	Settings() []string
	Check(op *workload.Op) error
	// Describe shows what Do would send.
	Describe(op *workload.Op, args []kernel.Value) (string, error)
}

// SecretFinder is a driver whose settings may have secrets within them, as a DSN has its password.
type SecretFinder interface {
	// FindSecrets gives those in a setting's value. It gives none for a setting that is not the driver's.
	FindSecrets(setting, value string) []string
}

// Reply is what an op got back.
type Reply struct {
	// Body is good until the session's next call. It may be left out unless the op's ReadsBody says otherwise.
	Body []byte
	// Count is the rows returned or affected. If Counted is not set, it is taken from the body.
	Count   uint64
	Counted bool
}

// Error is a failure of one op. Any other error from Do counts under the name DriverError.
type Error struct {
	// Name is what the error counts under, and what a policy matches. It must come from a small set.
	Name      string
	Retryable bool
	Err       error
}

// Error gives the name, and then the cause.
func (e *Error) Error() string { return fmt.Sprint(e.Name, ": ", e.Err) }

// Unwrap gives the cause.
func (e *Error) Unwrap() error { return e.Err }

// FieldError places a fault in the workload file.
type FieldError struct {
	Offset int
	Err    error
}

// Error gives the cause; the runtime adds the place.
func (e *FieldError) Error() string { return e.Err.Error() }

// Unwrap gives the cause.
func (e *FieldError) Unwrap() error { return e.Err }

// Adapters names the settings of each driver, for [workload.Options].
func Adapters(drivers map[string]Driver) map[string][]string {
	adapters := map[string][]string{}
	for name, d := range drivers {
		adapters[name] = nil
		if checker, ok := d.(Checker); ok {
			adapters[name] = checker.Settings()
		}
	}
	return adapters
}

// Secrets asks each driver that is a [SecretFinder], for [workload.Options].
func Secrets(drivers map[string]Driver) func(setting, value string) []string {
	return func(setting, value string) (secrets []string) {
		for _, d := range drivers {
			if finder, ok := d.(SecretFinder); ok {
				secrets = append(secrets, finder.FindSecrets(setting, value)...)
			}
		}
		return secrets
	}
}
