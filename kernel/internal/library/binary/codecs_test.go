package binary

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestDecodersAreStrict(t *testing.T) {
	for _, c := range [][3]string{
		{"from_hex", "1Ab0", "1ab0"}, {"from_base64", "YQ==", "61"}, {"from_base64", "YWJj\r\nYQ==\n", "61626361"},
		{"from_base32", "ME======ME======", "6161"},
	} {
		assert.Equal(t, c[2], calltest.Of(Family(), c[0]).Text(t, value.OfStr(c[1])), c)
	}
	for name, texts := range map[string][]string{
		"from_hex":    {"12zz34", "abc", "0x12"},
		"from_base64": {"YR==", "YQ", "YQ==YQ=="},
		"from_base32": {"MF======", "me======", "MFRGGZDFME"},
	} {
		for _, text := range texts {
			_, err := calltest.Of(Family(), name).Try(value.OfStr(text))
			require.ErrorContains(t, err, `"`+text+`" is not`)
		}
	}
}

func TestSizes(t *testing.T) {
	huge, one := value.OfU64(1<<64-1), value.OfU64(1)
	assert.Equal(t, "62", calltest.Of(Family(), "byte_slice", one, huge).Text(t, value.Value{Type: value.Bytes, Span: "ab"}))
	_, err := calltest.Of(Family(), "byte_image_extract", huge, one, one).Try(one)
	require.ErrorIs(t, err, value.ErrTooLarge)
	_, err = calltest.Of(Family(), "random_bytes", huge).Try()
	require.ErrorIs(t, err, value.ErrTooLarge)
	random := calltest.Of(Family(), "random_bytes", value.OfU64(11))
	first := random.Text(t)
	assert.Len(t, first, 22)
	assert.NotEqual(t, first, random.Text(t))
}
