package text

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// numeral writes a number with a character set for each digit, least significant first.
type numeral struct {
	sets  []charset
	sizes []simd.Divisor
	// wraps says that there are too many combinations to count in a u64. Polydat then reads the largest input as 0.
	wraps bool
}

func combinations(c *fn.Call) (fn.Body, error) {
	n := &numeral{}
	room, count, ascii := maxCharacters, uint64(1), true
	add := func(set charset) {
		n.sets, n.sizes = append(n.sets, set), append(n.sizes, simd.NewDivisor(uint64(len(set))))
		var carry uint64
		carry, count = bits.Mul64(count, uint64(len(set)))
		n.wraps, room, ascii = n.wraps || carry > 0, room-len(set), ascii && set.isASCII()
	}
	for piece := range strings.SplitSeq(c.Str(0), ";") {
		set, err := parseCharset(piece, room)
		if err != nil {
			return fn.Body{}, err
		}
		if len(set) > 0 {
			add(set)
		}
	}
	body := fn.Text1(n.appendDigits).Sized(4 * (maxCharacters - room))
	if ascii && !n.wraps {
		groups := groupDigits(n.sets)
		for _, group := range groups {
			body.Size += 8 * len(group.texts)
		}
		body.NewColumns = func() fn.Columns { return (&digitColumns{groups: groups, width: len(n.sets)}).fill }
	}
	return body, nil
}

func (n *numeral) appendDigits(dst []byte, x uint64) []byte {
	if n.wraps && x == math.MaxUint64 {
		x = 0
	}
	for i, set := range n.sets {
		rest := n.sizes[i].Div(x)
		dst, x = utf8.AppendRune(dst, set[x-rest*uint64(len(set))]), rest
	}
	return dst
}

// maxGroupTexts keeps a group's table within the nearest cache.
const maxGroupTexts = 1024

// digitGroup is up to eight adjacent ASCII digits, written with one division and one store.
type digitGroup struct {
	texts []uint64
	size  simd.Divisor
	at    int
}

func groupDigits(sets []charset) []digitGroup {
	var groups []digitGroup
	for i := 0; i < len(sets); {
		at, texts := i, []uint64{0}
		for ; i < min(len(sets), at+8) && (i == at || len(texts)*len(sets[i]) <= maxGroupTexts); i++ {
			longer := make([]uint64, 0, len(texts)*len(sets[i]))
			for _, r := range sets[i] {
				for _, text := range texts {
					longer = append(longer, text|uint64(r)<<(8*(i-at)))
				}
			}
			texts = longer
		}
		groups = append(groups, digitGroup{texts: texts, size: simd.NewDivisor(uint64(len(texts))), at: at})
	}
	return groups
}

type digitColumns struct {
	groups []digitGroup
	width  int
	rests  [2]scratch
}

func (d *digitColumns) fill(out, in []*value.Column) error {
	pitch := d.width + 7 // The last group's store must not reach the next row.
	arena, err := fixedRows(out[0], pitch, d.width)
	if err != nil {
		return err
	}
	numbers := in[0].Words
	for i := range d.groups {
		group, rests := &d.groups[i], d.rests[i%2].rows(len(numbers))
		group.size.DivAll(rests, numbers)
		group.put(arena, pitch, numbers, rests)
		numbers = rests
	}
	return nil
}

func (g *digitGroup) put(arena []byte, pitch int, numbers, rests []uint64) {
	at, texts := g.at, g.texts
	for i, rest := range rests[:len(numbers)] {
		binary.LittleEndian.PutUint64(arena[at:at+8:at+8], texts[numbers[i]-rest*uint64(len(texts))])
		at += pitch
	}
}
