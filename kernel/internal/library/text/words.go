package text

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func wording() []fn.Decl {
	return []fn.Decl{
		{
			Name: "str_lower", Sig: "(input: str) -> str", Body: fn.TryText1(appendLower),
			Doc: "Puts text in lower case by Unicode's full rules, such as the one for a Greek word's last sigma.",
		},
		{
			Name: "str_upper", Sig: "(input: str) -> str", Body: fn.TryText1(appendUpper),
			Doc: "Puts text in upper case by Unicode's full rules, so that ß becomes SS.",
		},
		{
			Name: "number_to_words", Sig: "(input: u64) -> str", Body: fn.Text1(newNumerals().appendWords),
			Doc: `Spells an integer in English, as in "one thousand two hundred thirty-four".`,
		},
		{
			Name: "hashed_line_to_string", Sig: "(input: u64, const source: str) -> str", Build: lineOf,
			Doc: "Gives one of the nonempty lines of the source text, by an index that wraps around and is not hashed.",
		},
	}
}

// numerals has the English words for numbers.
type numerals struct{ small, tens, scales []string }

func newNumerals() *numerals {
	return &numerals{
		small: strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
			fifteen sixteen seventeen eighteen nineteen`),
		tens:   strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety"),
		scales: strings.Fields("thousand million billion trillion quadrillion quintillion"),
	}
}

func (w *numerals) appendWords(dst []byte, n uint64) []byte {
	unit, gap := uint64(10), byte('-')
	switch {
	case n < 20:
		return append(dst, w.small[n]...)
	case n < 100:
		dst = append(dst, w.tens[n/10-2]...)
	case n < 1000:
		unit, gap = 100, ' '
		dst = append(append(dst, w.small[n/100]...), " hundred"...)
	default:
		scale := 0
		for unit, gap = 1000, ' '; n/1000 >= unit; unit *= 1000 {
			scale++
		}
		dst = append(append(w.appendWords(dst, n/unit), ' '), w.scales[scale]...)
	}
	if n%unit == 0 {
		return dst
	}
	return w.appendWords(append(dst, gap), n%unit)
}

func lineOf(c *fn.Call) (fn.Body, error) {
	lines := strings.FieldsFunc(strings.ReplaceAll(c.Str(0), "\r\n", "\n"), func(r rune) bool { return r == '\n' })
	if len(lines) == 0 {
		return fn.Body{}, errors.New("the source text has no lines")
	}
	return fn.Pick(lines, func(x uint64) int { return int(x % uint64(len(lines))) }), nil
}

func randomString(c *fn.Call) (fn.Body, error) {
	set, err := parseCharset(c.Str(0), maxCharacters)
	if err != nil || len(set) == 0 {
		return fn.Constant(value.OfStr("")), err
	}
	length, widest := c.U64(1), 1
	for _, r := range set {
		widest = max(widest, utf8.RuneLen(r))
	}
	if length > uint64(value.MaxSize/widest) {
		return fn.Body{}, fmt.Errorf("length %d: %w", length, value.ErrTooLarge)
	}
	return fn.General(func(r *fn.Row) error {
		dst := r.Buffer(0)
		for range length {
			dst = utf8.AppendRune(dst, set[rand.IntN(len(set))])
		}
		return r.SetSpan(0, dst)
	}), nil
}
