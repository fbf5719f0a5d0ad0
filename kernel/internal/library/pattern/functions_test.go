package pattern

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestReplaceIsLimited(t *testing.T) {
	replace := func(pattern, with, text string) ([]string, error) {
		return calltest.Of(Family(), "regex_replace", value.OfStr(pattern), value.OfStr(with)).Try(value.OfStr(text))
	}
	long := strings.Repeat("a", 20_000)
	_, err := replace("a", long, long)
	require.ErrorIs(t, err, value.ErrTooLarge)
	_, err = replace("a+", strings.Repeat("$0", 20_000), long)
	require.ErrorIs(t, err, value.ErrTooLarge)
	got, err := replace("b", long, long+"b")
	require.NoError(t, err)
	assert.Equal(t, long+long, got[0])
}

func TestWholeMatchAndGuard(t *testing.T) {
	assert.Equal(t, "false", calltest.Of(Family(), "pattern_match", value.OfStr("a*b")).Text(t, value.OfStr("a\nb")))
	assert.Equal(t, "true", calltest.Of(Family(), "pattern_match", value.OfStr("a|ab")).Text(t, value.OfStr("ab")))
	_, err := calltest.Of(Family(), "matches", value.OfStr(`\d`)).Try(value.OfStr("ab"))
	assert.ErrorContains(t, err, `"ab" does not match`)
}
