package datetime

import (
	"math"
	"time"
)

const (
	// A slot is about 25 days, and the slots reach from 1898 to 2183.
	slotBits, slots = 41, 4096
	firstInstant    = -1024 << slotBits
	lastInstant     = firstInstant + slots<<slotBits - 1
)

// periods lists the offsets of a zone, since package time parses the zone's rule again for each time that follows it.
type periods struct {
	list []period
	// first has the index of the period in which each slot starts.
	first [slots]uint16
}

// period is a stretch of time with one offset. It starts where the one before it ends.
type period struct {
	end, offset int64
	fixed       *time.Location
}

func periodsOf(location *time.Location) *periods {
	type clock struct {
		name    string
		seconds int
	}
	p, fixed := new(periods), map[clock]*time.Location{}
	for from, slot := int64(firstInstant), 0; from <= lastInstant; {
		t := time.UnixMicro(from).In(location)
		var c clock
		if c.name, c.seconds = t.Zone(); fixed[c] == nil {
			fixed[c] = time.FixedZone(c.name, c.seconds)
		}
		switch _, end := t.ZoneBounds(); {
		case end.IsZero():
			from = math.MaxInt64
		case end.After(t):
			from = end.UnixMicro()
		default: // On the last day of a leap year, package time gives the start of that day.
			from = end.Add(wholeDay).UnixMicro()
		}
		for ; slot < slots && firstInstant+int64(slot)<<slotBits < from; slot++ {
			p.first[slot] = uint16(len(p.list))
		}
		p.list = append(p.list, period{from, int64(c.seconds) * 1e6, fixed[c]})
	}
	return p
}

// at gives nil for an instant that is not listed.
func (p *periods) at(instant int64) *period {
	if p == nil || instant < firstInstant || instant > lastInstant {
		return nil
	}
	i := p.first[(instant-firstInstant)>>slotBits]
	for p.list[i].end <= instant {
		i++
	}
	return &p.list[i]
}
