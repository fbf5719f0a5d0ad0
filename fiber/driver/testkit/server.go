package testkit

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
)

// server is the queue of one op. It works out when each reply is due, so a fiber that wakes late does not lower its capacity.
type server struct {
	mu sync.Mutex
	// present counts the ops that wait or are being served.
	present uint64
	// busyUntil has, in order, the time at which each place in use becomes free.
	busyUntil []time.Time
}

// enter refuses an op, or tells how long it waits for a place and is served. An op that has entered must leave.
func (s *server) enter(b *behaviour, service time.Duration) (time.Duration, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	load := float64(s.present + 1)
	if b.hasLoad {
		load = b.load
	}
	if b.overload > 0 && load > float64(b.overload) {
		return 0, &driver.Error{Name: "Overload", Retryable: true, Err: fmt.Errorf("the simulated load of %v is above %d", load, b.overload)}
	}
	if s.present++; b.capacity == 0 {
		return service, nil
	}
	now := time.Now()
	start := now
	for len(s.busyUntil) > 0 && (uint64(len(s.busyUntil)) >= b.capacity || !s.busyUntil[0].After(now)) {
		if s.busyUntil[0].After(now) {
			start = s.busyUntil[0]
		}
		s.busyUntil = s.busyUntil[1:]
	}
	end := start.Add(service)
	at, _ := slices.BinarySearchFunc(s.busyUntil, end, time.Time.Compare)
	s.busyUntil = slices.Insert(s.busyUntil, at, end)
	return end.Sub(now), nil
}

func (s *server) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.present--; s.present == 0 { // Work that was given up must not hold back the next phase.
		s.busyUntil = s.busyUntil[:0]
	}
}
