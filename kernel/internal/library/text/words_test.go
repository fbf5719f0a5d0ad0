package text

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestCase(t *testing.T) {
	assert.Equal(t, "ας ας. σ ασ'α i̇ α1σ", calltest.Of(Family(), "str_lower").Text(t, value.OfStr("ΑΣ ΑΣ. Σ ΑΣ'Α İ Α1Σ")))
	assert.Equal(t, "@az[", calltest.Of(Family(), "str_lower").Text(t, value.OfStr("@AZ[")))
	assert.Equal(t, "\u0399\u0308\u0301", calltest.Of(Family(), "str_upper").Text(t, value.OfStr("\u0390")))
}

func TestRandomString(t *testing.T) {
	draw := func(set string, length uint64) calltest.Call {
		return calltest.Of(Family(), "random_string", value.OfStr(set), value.OfU64(length))
	}
	assert.Regexp(t, "^[a-cé]{40}$", draw("a-cé", 40).Text(t))
	assert.Empty(t, draw("", 3).Text(t))
	_, err := draw("é", value.MaxSize).Try()
	require.ErrorIs(t, err, value.ErrTooLarge)
}
