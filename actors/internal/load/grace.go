package load

import (
	"sync"
	"sync/atomic"
	"time"
)

// grace is the time in which a phase that has ended may finish the work in hand.
type grace struct {
	// pausedUntil is the latest end of a pause that the grace waits for, on the job's clock.
	pausedUntil atomic.Int64
	// Once it has lapsed, no unit starts. Once it has expired, which pauses may put off, those in hand are cancelled.
	lapsed, expired atomic.Bool

	// afterFewest starts the grace of a phase whose first ops may outlast its duration.
	afterFewest sync.Once

	mu     sync.Mutex
	timers []*time.Timer
	closed bool
}

// notePause tells the grace when some think time, or the wait between two polls, will end.
func (j *Job) notePause(until time.Duration) {
	latest := &j.grace.pausedUntil
	for old := latest.Load(); old < int64(until) && !latest.CompareAndSwap(old, int64(until)); {
		old = latest.Load()
	}
}

// passFewest notes that the ops which must run have all been claimed, so that time can now end the phase.
func (j *Job) passFewest() {
	j.grace.afterFewest.Do(func() { j.expireAfter(max(j.end-j.Now(), 0) + j.phase.Schedule.Grace) })
}

// expireAfter has the grace run out after a time, unless the job is closed by then.
func (j *Job) expireAfter(d time.Duration) {
	g := &j.grace
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.closed {
		g.timers = append(g.timers, time.AfterFunc(d, j.expire))
	}
}

// expire cancels the ops in flight. The default grace is for slow replies, so it counts from the end of the last pause, or
// every long visit would fail. One that the phase gives is a limit on all.
func (j *Job) expire() {
	j.grace.lapsed.Store(true)
	if paused := time.Duration(j.grace.pausedUntil.Load()); paused > 0 && j.phase.Plan.Grace.Template == nil {
		if left := paused + j.phase.Schedule.Grace - j.Now(); left > 0 {
			j.expireAfter(left)
			return
		}
	}
	j.grace.expired.Store(true)
	j.cut()
}

func (g *grace) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
	for _, timer := range g.timers {
		timer.Stop()
	}
}
