package pattern

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClassesCoverUnicode(t *testing.T) {
	for _, c := range []struct{ pattern, match, miss string }{
		{`^\w+$`, "é_٣", "a-"},
		{`^[\d,]+$`, "٣,1", "½"},
		{`^\s$`, "\u00a0", "x"},
		{`^[\W1]$`, "-", "é"},
		{`^[^\S]\D$`, "\u2003x", " ٣"},
		{`^[]\w]\\w$`, `é\w`, `é\x`},
		{`^[[:digit:]\s]\u00e9\u{1F600}$`, "1é😀", "٣é😀"},
		{`^\p{Greek}--&&$`, "α--&&", "a--&&"},
	} {
		re, err := compile(c.pattern)
		require.NoError(t, err)
		assert.True(t, re.MatchString(c.match), c.pattern)
		assert.False(t, re.MatchString(c.miss), c.pattern)
	}
}

func TestBadPatterns(t *testing.T) {
	for pattern, cause := range map[string]string{
		`(\w`:        `"(\\w": missing closing )`,
		`a\`:         "trailing backslash",
		`[a-z&&[x]]`: "set operators",
		`\<a`:        "not supported",
		"\xff":       "invalid UTF-8",
	} {
		_, err := compile(pattern)
		assert.ErrorContains(t, err, cause)
	}
}
