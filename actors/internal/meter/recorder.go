package meter

import "time"

// maxListed is the number of times between two collections at which a recorder changes from a list to a histogram.
const maxListed = 1 << 14

// recorder takes one op's times from the fibers of a shard, until they are collected. A rare op only lists the bins of
// its times, and a busy one has a histogram. So the memory follows the rate, however many ops share it, and a steady rate
// allocates nothing. The zero value is empty.
type recorder struct {
	listed []bin
	busy   *histogram
	max    time.Duration
	sum    float64
}

func (r *recorder) record(d time.Duration) {
	d = max(d, 0)
	r.max, r.sum = max(r.max, d), r.sum+float64(d)
	b := binOf(min(int64(d-1)/1000+1, longest))
	if r.busy != nil {
		r.busy.count(b, 1)
		return
	}
	if r.listed = append(r.listed, b); len(r.listed) == maxListed {
		r.busy = &histogram{}
		for _, b := range r.listed {
			r.busy.count(b, 1)
		}
		r.listed = nil
	}
}

// moveTo empties the recorder into h. It lets go of memory that has gone unused, or ops that are busy in turn would
// each keep their own.
func (r *recorder) moveTo(h *histogram) {
	h.max, h.sum = max(h.max, r.max), h.sum+r.sum
	r.max, r.sum = 0, 0
	if r.busy != nil {
		for _, b := range r.busy.used {
			h.count(b, r.busy.counts[b])
		}
		if len(r.busy.used) == 0 {
			r.busy = nil
		} else {
			r.busy.reset()
		}
		return
	}
	for _, b := range r.listed {
		h.count(b, 1)
	}
	if cap(r.listed) > 8*len(r.listed)+32 {
		r.listed = nil
	}
	r.listed = r.listed[:0]
}
