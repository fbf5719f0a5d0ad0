// Package sleep is public only because the pacer and the testkit driver share it. It waits more exactly than a timer does.
package sleep

import "time"

// Sleeper waits for one fiber. The zero value is ready.
type Sleeper struct{ timer *time.Timer }

// Sleep reports whether the whole time passed before either channel was closed.
func (s *Sleeper) Sleep(d time.Duration, stop, wake <-chan struct{}) bool {
	until := time.Now().Add(d)
	if d > timerSlack {
		if s.timer == nil {
			s.timer = time.NewTimer(d)
		}
		s.timer.Reset(d - timerSlack)
		select {
		case <-s.timer.C:
		case <-stop:
			return false
		case <-wake:
			return false
		}
	}
	nap(until)
	return true
}
