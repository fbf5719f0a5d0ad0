package text

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// alphabet draws characters along a chain of hashes.
type alphabet struct {
	set  charset
	size simd.Divisor
	// narrowest is the fewest bytes that a character takes.
	narrowest uint64
}

func charBuf(c *fn.Call) (fn.Body, error) {
	set, err := parseCharset(c.Str(0), maxCharacters)
	if err != nil {
		return fn.Body{}, err
	}
	if len(set) == 0 {
		set = charset("abcdefghijklmnopqrstuvwxyz")
	}
	a := &alphabet{set: set, size: simd.NewDivisor(uint64(len(set))), narrowest: uint64(utf8.RuneLen(slices.Min(set)))}
	body := fn.TryText2(a.appendChain).Sized(4 * len(set))
	if set.isASCII() && len(set) <= 256 {
		rowWise := body
		body.NewColumns = func() fn.Columns {
			return (&chains{draw: newDraw(string(set)), rowWise: rowWise.Loop(2, 1)}).fill
		}
	}
	return body, nil
}

func (a *alphabet) appendChain(dst []byte, state, length uint64) ([]byte, error) {
	if length > value.MaxSize || length*a.narrowest > value.MaxSize {
		return nil, value.ErrTooLarge
	}
	limit := len(dst) + value.MaxSize
	dst = slices.Grow(dst, int(length*a.narrowest))
	for range length {
		state = simd.XXH3Word(state)
		if dst = utf8.AppendRune(dst, a.set[a.size.Mod(state)]); len(dst) > limit {
			return nil, value.ErrTooLarge
		}
	}
	return dst, nil
}

// drawFunc advances every chain by up to eight steps, and packs the letters that it draws into a word.
type drawFunc func(letters, states []uint64, steps int)

func newDrawGo(set string) drawFunc {
	var table [256]byte
	var spare scratch
	size := simd.NewDivisor(uint64(copy(table[:], set)))
	return func(letters, states []uint64, steps int) {
		picks := spare.rows(len(letters))
		clear(letters)
		for step := range steps {
			simd.XXH3(states, states)
			size.ModAll(picks, states)
			for i, pick := range picks {
				letters[i] |= uint64(table[byte(pick)]) << (8 * step & 63)
			}
		}
	}
}

// chains advances the chains of all rows together. One chain must wait for each hash in turn; many need not.
type chains struct {
	draw            drawFunc
	states, letters scratch
	rowWise         fn.Columns
}

func (c *chains) fill(out, in []*value.Column) error {
	words := out[0].Words
	lengths := in[1].Words[:len(words)]
	var longest, total uint64
	for _, length := range lengths {
		longest, total = max(longest, length), total+length
	}
	// Every row is drawn as long as the longest, which pays unless the rows are few or most are far shorter.
	if rows := uint64(len(words)); rows < value.Stride || longest > value.MaxArena/rows || longest*rows > 3*total {
		return c.rowWise(out, in)
	}
	pitch := int(longest+7) &^ 7
	arena, err := fixedRows(out[0], pitch, 0)
	if err != nil {
		return err
	}
	simd.Or(words, words, lengths)
	states, letters := c.states.rows(len(words)), c.letters.rows(len(words))
	copy(states, in[0].Words)
	for position := 0; position < pitch; position += 8 {
		c.draw(letters, states, min(8, int(longest)-position))
		scatter(arena, position, pitch, letters)
	}
	return nil
}

func scatter(arena []byte, at, pitch int, words []uint64) {
	for _, w := range words {
		binary.LittleEndian.PutUint64(arena[at:at+8:at+8], w)
		at += pitch
	}
}
