package load

import (
	"math/rand/v2"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
)

const (
	firstBackoff, maxBackoff           = 100 * time.Millisecond, 10 * time.Second
	firstConflictWait, maxConflictWait = 10 * time.Millisecond, 2 * time.Second
)

// backoff gives the waits between the tries of one op. The zero value is ready.
type backoff struct{ fault, conflict time.Duration }

// next gives a server in trouble time to recover. After a conflict it starts short, and is random so that the rivals do
// not wake together and conflict again. It grows fast, or a crowd on one row would use up its tries.
func (b *backoff) next(failure *driver.Error) time.Duration {
	if failure.Conflict {
		b.conflict = min(max(4*b.conflict, firstConflictWait), maxConflictWait)
		return rand.N(b.conflict) //nolint:gosec // It is no secret.
	}
	b.fault = min(max(2*b.fault, firstBackoff), maxBackoff)
	return b.fault
}
