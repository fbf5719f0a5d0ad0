package text_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/library/text"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestSubstrCountsCharactersFromEachStart(t *testing.T) {
	const side = 24
	call := calltest.Of(text.Family(), "substr")
	starts := calltest.Column(side*side, func(i uint64) value.Value { return value.OfU64(i / side) })
	lengths := calltest.Column(side*side, func(i uint64) value.Value { return value.OfU64(i%side - 1) })
	for _, s := range []string{"", "plain words of ASCII", "nine byte€ and more é", strings.Repeat("é", 20)} {
		for i, start := range starts.Words {
			want := []rune(s)
			want = want[min(start, uint64(len(want))):]
			want = want[:min(lengths.Words[i], uint64(len(want)))]
			assert.Equal(t, string(want), call.Text(t, value.OfStr(s), starts.Value(i), lengths.Value(i)))
		}
		texts := calltest.Column(side*side, func(uint64) value.Value { return value.OfStr(s) })
		call.Agree(t, texts, starts, lengths)
		texts.Uniform = true
		call.Agree(t, texts, starts, lengths)
	}
}
