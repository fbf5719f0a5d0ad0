package cellbus

import (
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func cellsOn(b *Bus, n int) []*Cell[int] {
	cells := make([]*Cell[int], n)
	for i := range cells {
		cells[i] = New(b, 0)
	}
	return cells
}

func TestIntentBitsAreStickyAndSpanWords(t *testing.T) {
	cells := cellsOn(NewBus(), 200)
	for _, i := range []int{0, 63, 64, 64, 199} {
		watch := NewWatch(cells[i].Signal())
		cells[i].Store(1)
		assert.True(t, watch.Look())
		watch.Accept()
	}
	for word, want := range []uint64{1 | 1<<63, 1, 0, 1 << 7} {
		assert.Equal(t, want, cells[64*word].signal.intent.Load(), "word %d", word)
	}
}

func TestAWriteBetweenLookAndAcceptIsNotLost(t *testing.T) {
	c := New(NewBus(), 0)
	watch := NewWatch(c.Signal())
	poll := NewPoll(watch)
	assert.False(t, watch.Look())
	c.Store(1)
	watch.Accept()
	assert.True(t, poll.Moved())
	assert.True(t, watch.Look())
	assert.True(t, poll.Moved(), "only Accept consumes a move")
	watch.Accept()
	assert.False(t, poll.Moved())
	assert.False(t, new(Poll).Moved())
}

func TestPollAgreesWithItsWatches(t *testing.T) {
	for seed := range uint64(50) {
		rng, root := rand.New(rand.NewPCG(seed, 0)), NewBus()
		cells := append(cellsOn(root, 130), cellsOn(root.Child("inner"), 70)...)
		var watches [3]*Watch
		var dirty [3]bool
		watchers := map[int][]int{}
		for w := range watches {
			var signals []*Signal
			for range rng.IntN(30) {
				i := rng.IntN(len(cells))
				signals, watchers[i] = append(signals, cells[i].Signal()), append(watchers[i], w)
			}
			watches[w] = NewWatch(signals...)
		}
		poll := NewPoll(watches[:]...)
		for step := range 200 {
			i, w := rng.IntN(len(cells)), rng.IntN(len(watches))
			cells[i].Store(step)
			for _, watcher := range watchers[i] {
				dirty[watcher] = true
			}
			require.Equal(t, dirty != [3]bool{}, poll.Moved(), "seed %d, step %d", seed, step)
			require.Equal(t, dirty[w], watches[w].Look(), "seed %d, step %d", seed, step)
			watches[w].Accept()
			dirty[w] = false
		}
	}
}

// Only a cell's first write sets its bit, so this takes many words, and two writers that keep in step. They wait for each
// other by spinning, since a yield would let them share one CPU. With no second CPU to spare, they yield in the end.
func TestFirstWritesAtOnceKeepEachOthersIntentBits(t *testing.T) {
	cells := cellsOn(NewBus(), 64*200)
	deadline := time.Now().Add(time.Second)
	var arrivals atomic.Int64
	var wg sync.WaitGroup
	for side := range 2 {
		wg.Go(func() {
			for i := 0; i < len(cells); i += 2 {
				arrivals.Add(1)
				for spins := 1; arrivals.Load() < int64(i+2); spins++ {
					if spins%256 == 0 && time.Now().After(deadline) {
						runtime.Gosched()
					}
				}
				cells[i+side].Store(1)
			}
		})
	}
	wg.Wait()
	for i := 0; i < len(cells); i += 64 {
		require.Equal(t, ^uint64(0), cells[i].signal.intent.Load())
	}
}
