package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

func appendUpper(dst []byte, text string) ([]byte, error) {
	if out, ok := appendFlipped(dst, text, 'a'); ok {
		return out, nil
	}
	return appendMapped(dst, text, cases.Upper(language.Und))
}

func appendLower(dst []byte, text string) ([]byte, error) {
	if out, ok := appendFlipped(dst, text, 'A'); ok {
		return out, nil
	}
	return appendMapped(dst, withFinalSigmas(text), cases.Lower(language.Und, cases.HandleFinalSigma(false)))
}

// appendFlipped changes the case of the 26 letters from first on. It gives up on text that is not ASCII.
func appendFlipped(dst []byte, text string, first byte) (out []byte, ok bool) {
	dst = append(dst, text...)
	for i := len(dst) - len(text); i < len(dst); i++ {
		if dst[i] >= utf8.RuneSelf {
			return nil, false
		}
		dst[i] ^= byte(value.Bit(dst[i]-first < 26)) << 5
	}
	return dst, true
}

func appendMapped(dst []byte, text string, caser cases.Caser) ([]byte, error) {
	const mostGrowth = 3
	at, room := len(dst), min(mostGrowth*len(text), value.MaxSize)+utf8.UTFMax
	dst = slices.Grow(dst, room)
	n, _, err := caser.Transform(dst[at:at+room], value.Raw(text), true)
	if err != nil { // All the text is there, so only room can be short.
		return nil, value.ErrTooLarge
	}
	return dst[:at+n], nil
}

// withFinalSigmas lowers each sigma that meets Unicode's Final_Sigma condition. Package cases goes by word breaks
// instead, which differs after a digit.
func withFinalSigmas(text string) string {
	const capital, final = "Σ", "ς"
	if !strings.Contains(text, capital) {
		return text
	}
	out := []byte(text)
	for i, r := range text {
		if r != 'Σ' {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(strings.TrimRightFunc(text[:i], isCaseIgnorable))
		after, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text[i+len(capital):], isCaseIgnorable))
		if isCased(before) && !isCased(after) {
			copy(out[i:], final)
		}
	}
	return value.View(out)
}

func isCased(r rune) bool {
	return unicode.In(r, unicode.Lu, unicode.Ll, unicode.Lt, unicode.Other_Lowercase, unicode.Other_Uppercase)
}

func isCaseIgnorable(r rune) bool {
	const withinWords = "'.:\u00B7\u0387\u055F\u05F4\u2018\u2019\u2024\u2027\uFE13\uFE52\uFE55\uFF07\uFF0E\uFF1A"
	return unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf, unicode.Lm, unicode.Sk) || strings.ContainsRune(withinWords, r)
}
