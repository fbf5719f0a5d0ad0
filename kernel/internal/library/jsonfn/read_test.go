package jsonfn

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestReaders(t *testing.T) {
	column := calltest.Of(Family(), "body_column_i32", value.OfStr("a"))
	assert.Equal(t, "[2147483647,7,-2]", column.Text(t, json(`[{"a":2147483647},{"a":" +7 "},{"a":null},{"a":-2.7},{"a":true},3]`)))
	for _, body := range []string{`[{"a":2147483648},{"a":1}]`, `{"a":"99999999999"}`} {
		_, err := column.Try(json(body))
		require.ErrorContains(t, err, "does not fit i32", body)
	}
	assert.Equal(t, "[1]", column.Text(t, json(`{"rows":3,"a":1}`)))
	assert.Equal(t, "[2]", column.Text(t, json(`{"rows":[{"a":2}],"a":1}`)))
	assert.Equal(t, "[]", column.Text(t, value.Value{}))
	assert.Equal(t, "a\":\x01\b\\\n1", calltest.Of(Family(), "json_text").Text(t, json(`{"k:":["a\":\u0001\b\\",null,1]}`)))
	assert.Equal(t, "[\n  {},\n  {\n    \"a\": []\n  }\n]",
		calltest.Of(Family(), "json_to_str_pretty").Text(t, json(`[{},{"a":[]}]`)))
}

func TestLists(t *testing.T) {
	for text, want := range map[string]string{
		" [3, 4] ": "[0.6,0.8]", "[3, x, 4]": "[3, x, 4]", "[1e-200,0]": "[1,0]", "[0,-1e200]": "[0,-1]",
		" [0,0] ": " [0,0] ", "[": "[",
	} {
		assert.Equal(t, want, calltest.Of(Family(), "normalize_vector").Text(t, value.OfStr(text)))
	}
	assert.Equal(t, "1", calltest.Of(Family(), "array_len").Text(t, value.OfStr("[ ]")))
	_, err := calltest.Of(Family(), "random_vector", value.OfF64(0), value.OfF64(1)).Try(value.OfU64(1), value.OfU64(1<<63))
	require.ErrorIs(t, err, value.ErrTooLarge)
}

func TestIndentingIsLimited(t *testing.T) {
	_, err := calltest.Of(Family(), "json_to_str_pretty").Try(json(strings.Repeat("[", 1<<20) + strings.Repeat("]", 1<<20)))
	require.ErrorIs(t, err, value.ErrTooLarge)
}
