package ambient

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestEnvironment(t *testing.T) {
	t.Setenv("PDRUN_EMPTY", "")
	t.Setenv("TMPDIR", "/some")
	str := value.OfStr
	assert.Empty(t, calltest.Of(Family(), "env_or", str("PDRUN_EMPTY"), str("x")).Text(t))
	assert.Equal(t, "x", calltest.Of(Family(), "env_or", str("PDRUN_NEVER_SET"), str("x")).Text(t))
	assert.Equal(t, "/some", calltest.Of(Family(), "env", str("TMPDIR")).Text(t))
	assert.Equal(t, "/some", calltest.Of(Family(), "tmp_dir").Text(t))
	_, err := calltest.Of(Family(), "env", str("PDRUN_NEVER_SET")).Try()
	require.ErrorContains(t, err, "PDRUN_NEVER_SET")

	t.Setenv("TMPDIR", "caf\xe9")
	for name, args := range map[string][]value.Value{"env": {str("TMPDIR")}, "env_or": {str("TMPDIR"), str("x")}, "tmp_dir": nil} {
		_, err = calltest.Of(Family(), name, args...).Try()
		require.ErrorContains(t, err, `"TMPDIR" is not UTF-8`, name)
	}
}

func TestDrawsCoverTheirRange(t *testing.T) {
	seen := func(name string, consts ...value.Value) map[string]bool {
		texts, call := map[string]bool{}, calltest.Of(Family(), name, consts...)
		for range 200 {
			texts[call.Text(t)] = true
		}
		return texts
	}
	assert.Equal(t, map[string]bool{"5": true, "6": true}, seen("random_range", value.OfU64(5), value.OfU64(7)))
	assert.Equal(t, map[string]bool{"10": true}, seen("random_range", value.OfU64(10), value.OfU64(10)))
	for cause, c := range map[string]calltest.Call{
		"above max":   calltest.Of(Family(), "random_range", value.OfU64(10), value.OfU64(5)),
		"from 0 to 1": calltest.Of(Family(), "random_bool", value.OfF64(85)),
		"finite f64":  calltest.Of(Family(), "random_f64", value.OfF64(-1e308), value.OfF64(1e308)),
	} {
		_, err := c.Try()
		assert.ErrorContains(t, err, cause)
	}
	assert.Equal(t, map[string]bool{"false": true}, seen("random_bool", value.OfF64(0)))
	assert.Len(t, seen("random_bool", value.OfF64(0.5)), 2)
	for text := range seen("random_f64", value.OfF64(2), value.OfF64(3)) {
		assert.Regexp(t, `^(2\.|3\.0$)`, text)
	}
}
