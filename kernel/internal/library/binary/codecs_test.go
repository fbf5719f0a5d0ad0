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
		{"from_hex", "+f0é1g 1-1AB", "1a"}, {"from_hex", "0é1234", "23"},
		{"from_base64", "YQ==", "61"}, {"from_base64", "YQ==\n", ""}, {"from_base64", "YR==", ""},
		{"from_base64", "YQ==YQ==", ""}, {"from_base32", "MF======", ""}, {"from_base32", "ME======ME======", "6161"},
		{"from_base32", "ME======\n", ""}, {"from_base32", "MFRGGZDFME", ""},
	} {
		assert.Equal(t, c[2], calltest.Of(Family(), c[0]).Text(t, value.OfStr(c[1])), c)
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
