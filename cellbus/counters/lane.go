package counters

import "sync"

// Lane numbers a running fiber, from 1, and so chooses its part of each [Counter]. Lane 0 stands for any other goroutine.
type Lane int

// lanes are those that have been handed out under one root.
type lanes struct {
	mu       sync.Mutex
	highest  Lane
	returned []Lane
}

// TakeLane gives a lane that no other fiber under the same root has. Lanes are reused, so they stay few.
func (s *Scope) TakeLane() Lane {
	l := &s.registry.lanes
	l.mu.Lock()
	defer l.mu.Unlock()
	if n := len(l.returned); n > 0 {
		lane := l.returned[n-1]
		l.returned = l.returned[:n-1]
		return lane
	}
	l.highest++
	return l.highest
}

// ReturnLane gives a lane back.
func (s *Scope) ReturnLane(lane Lane) {
	l := &s.registry.lanes
	l.mu.Lock()
	defer l.mu.Unlock()
	l.returned = append(l.returned, lane)
}
