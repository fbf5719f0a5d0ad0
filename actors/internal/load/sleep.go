package load

import "time"

// sleeper waits for one fiber.
type sleeper struct{ timer *time.Timer }

// sleep reports whether the whole time passed before either channel was closed.
func (s *sleeper) sleep(d time.Duration, stop, wake <-chan struct{}) bool {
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
