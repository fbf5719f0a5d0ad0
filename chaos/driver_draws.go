package chaos

import (
	"encoding/binary"
	"sync"

	"github.com/zeebo/xxh3"
)

// maxIdentities bounds the memory of one run's draws, at some tens of megabytes.
const maxIdentities = 1 << 20

// draws gives each attempt of a run its random number. A driver is not told the cycle, and sessions come and go with
// panics and changes of concurrency, so an attempt is known by what it sends and by how often that was tried before.
type draws struct {
	faults Faults

	mu       sync.Mutex
	attempts map[uint64]uint64
	// overflow counts the attempts of all the identities for which there was no room. They keep their shares, but their
	// faults depend on the order in which they come.
	overflow uint64
}

func newDraws(f Faults) *draws { return &draws{faults: f, attempts: map[uint64]uint64{}} }

// next gives a number from 0 up to 1 for another attempt with this identity.
func (d *draws) next(identity []byte) float64 {
	key := xxh3.Hash(identity)
	var words [24]byte
	binary.LittleEndian.PutUint64(words[0:], d.faults.Seed)
	binary.LittleEndian.PutUint64(words[8:], key)
	binary.LittleEndian.PutUint64(words[16:], d.count(key))
	return float64(xxh3.Hash(words[:])>>11) / (1 << 53)
}

func (d *draws) count(key uint64) uint64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	n, known := d.attempts[key]
	if !known && len(d.attempts) == maxIdentities {
		d.overflow++
		return d.overflow
	}
	d.attempts[key] = n + 1
	return n
}
