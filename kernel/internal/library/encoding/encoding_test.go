package encoding

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestEdges(t *testing.T) {
	for _, c := range [][3]string{
		{"url_decode", "%+f%4%41%", "%+f%4A%"}, {"url_decode", "a+%41", "a+A"},
		{"url_decode", "%F1%80%80%E1%80%C2b%80", "\uFFFD\uFFFD\uFFFDb\uFFFD"},
		{"url_encode", "@AZ[`az{~é\x01", "%40AZ%5B%60az%7B~%C3%A9%01"},
		{"html_decode", "&amp;lt;&amp;amp;&#39;", "&lt;&amp;'"},
	} {
		assert.Equal(t, c[2], calltest.Of(Family(), c[0]).Text(t, value.OfStr(c[1])), c)
	}
}

func TestGrowthIsLimited(t *testing.T) {
	wide := escapes{0: string(make([]byte, 1<<20))}
	_, err := wide.appendEscaped(nil, wide[0])
	require.ErrorIs(t, err, value.ErrTooLarge)
}
