package load

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/fiber/driver"
)

func TestConflictsWaitLessThanFaults(t *testing.T) {
	var b backoff
	waits := map[time.Duration]bool{}
	for try := range 20 {
		wait := b.next(&driver.Error{Conflict: true})
		assert.Less(t, wait, min(10*time.Millisecond<<(2*try), 2*time.Second))
		waits[wait] = true
	}
	assert.Greater(t, len(waits), 10)
	for try := range 20 {
		assert.Equal(t, min(100*time.Millisecond<<try, 10*time.Second), b.next(&driver.Error{}))
	}
}
