package text

import (
	"slices"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library/hashing"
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
	body := fn.TryText2(a.appendChain)
	if set.isASCII() && len(set) <= 256 {
		rowWise := body
		body.NewColumns = func() fn.Columns {
			chains := &chains{size: a.size, rowWise: rowWise.Loop(2, 1)}
			copy(chains.letters[:], string(set))
			return chains.fill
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
		state = hashing.XXH3(state)
		if dst = utf8.AppendRune(dst, a.set[a.size.Mod(state)]); len(dst) > limit {
			return nil, value.ErrTooLarge
		}
	}
	return dst, nil
}

// chains advances the chains of all rows together. One chain must wait for each hash in turn; many need not.
type chains struct {
	letters       [256]byte
	size          simd.Divisor
	states, picks scratch
	rowWise       fn.Columns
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
	pitch := int(longest)
	arena, err := fixedRows(out[0], pitch, 0)
	if err != nil {
		return err
	}
	for i, length := range lengths {
		words[i] |= length
	}
	previous, states, picks := in[0].Words, c.states.rows(len(words)), c.picks.rows(len(words))
	for position := range pitch {
		simd.XXH3(states, previous)
		c.size.ModAll(picks, states)
		scatter(arena[position:], pitch, picks, &c.letters)
		previous = states
	}
	return nil
}

func scatter(arena []byte, pitch int, picks []uint64, letters *[256]byte) {
	at := 0
	for _, pick := range picks {
		arena[at] = letters[byte(pick)]
		at += pitch
	}
}
