package parquet

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"
)

// dictionary numbers the distinct values of a chunk, in the order in which they come.
type dictionary struct {
	values
	// starts has where each value lies in the text.
	starts []int
	// slots is a hash table, whose size is a power of two. It is at most half full, and a quarter while it is small.
	slots []slot
	// moving has the slots that are in use, while the table grows.
	moving []slot
}

// slot has a word, or the key of a text, and its index plus one. It is free if that is 0.
type slot struct {
	key   uint64
	entry int32
}

const (
	leastSlots, smallSlots = 256, 1024
	// hashed marks the key of a text that is too long to be its own key.
	hashed = 1 << 63
)

func (d *dictionary) reset() {
	d.values.reset()
	d.starts, d.slots = d.starts[:0], slices.Grow(d.slots[:0], leastSlots)[:leastSlots]
	clear(d.slots)
}

// since views the values that came after the first so many.
func (d *dictionary) since(count int) values {
	if len(d.starts) > count {
		return values{text: d.text[d.starts[count]:], lengths: d.lengths[count:]}
	}
	return values{words: d.words[min(count, len(d.words)):]}
}

// cut keeps the first so many values. Nothing can be looked up afterwards, until a reset.
func (d *dictionary) cut(count int) {
	if len(d.starts) > count {
		d.text, d.lengths, d.starts = d.text[:d.starts[count]], d.lengths[:count], d.starts[:count]
	}
	d.words = d.words[:min(count, len(d.words))]
}

// home is where the search for a key starts, in a table of so many slots.
func home(key uint64, slots int) int {
	at, _ := bits.Mul64((key^key>>32)*0x9e3779b97f4a7c15, uint64(slots))
	return int(at)
}

// claim gives a free slot to the value that was added last.
func (d *dictionary) claim(at int, key uint64) {
	if d.slots[at] = (slot{key, int32(d.len())}); 2*d.len()+min(2*d.len(), smallSlots/2) <= len(d.slots) {
		return
	}
	d.moving = slices.Grow(d.moving[:0], d.len())
	for _, s := range d.slots {
		if s.entry != 0 {
			d.moving = append(d.moving, s)
		}
	}
	size := 4 * len(d.slots)
	d.slots = slices.Grow(d.slots[:0], size)[:size]
	clear(d.slots)
	for _, s := range d.moving {
		at := home(s.key, size)
		for d.slots[at].entry != 0 {
			at = (at + 1) & (size - 1)
		}
		d.slots[at] = s
	}
}

// indexWords finds the index of each word. It gives up once the dictionary has more values than the limit.
func (d *dictionary) indexWords(indices []int32, words []uint64, limit int) bool {
	slots := d.slots
	for i, w := range words {
		at := home(w, len(slots))
		for slots[at].key != w && slots[at].entry != 0 {
			at = (at + 1) & (len(slots) - 1)
		}
		if indices[i] = slots[at].entry - 1; indices[i] < 0 {
			if len(d.words) >= limit {
				return false
			}
			indices[i], d.words = int32(len(d.words)), append(d.words, w)
			d.claim(at, w)
			slots = d.slots
		}
	}
	return true
}

// indexTexts is indexWords for values that have lengths.
func (d *dictionary) indexTexts(indices []int32, v *values, limit int) bool {
	rest, slots := v.padded(), d.slots
	for i, size := range v.lengths {
		text := rest[:size]
		key := binary.LittleEndian.Uint64(rest)&(1<<(8*size&63)-1) | uint64(size)<<56
		if rest = rest[size:]; size >= 8 {
			key = xxh3.Hash(text) | hashed
		}
		at := home(key, len(slots))
		for s := slots[at]; s.entry != 0; s = slots[at] {
			if s.key == key && (key < hashed || bytes.Equal(text, d.text[d.starts[s.entry-1]:][:d.lengths[s.entry-1]])) {
				break
			}
			at = (at + 1) & (len(slots) - 1)
		}
		if indices[i] = slots[at].entry - 1; indices[i] < 0 {
			if len(d.starts) >= limit {
				return false
			}
			indices[i], d.starts = int32(len(d.starts)), append(d.starts, len(d.text))
			d.addText(text)
			d.claim(at, key)
			slots = d.slots
		}
	}
	return true
}
