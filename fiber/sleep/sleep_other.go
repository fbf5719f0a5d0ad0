//go:build !linux

package sleep

import "time"

// timerSlack is 0 where Go's timers are the best there is.
const timerSlack = 0

func nap(until time.Time) { time.Sleep(time.Until(until)) }
