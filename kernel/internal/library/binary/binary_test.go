package binary

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestBytesFromHash(t *testing.T) {
	sized := func(size uint64) calltest.Call { return calltest.Of(Family(), "bytes_from_hash", value.OfU64(size)) }
	assert.Equal(t, "21a8f439903e20f3202c65", sized(11).Text(t, value.OfU64(math.MaxUint64-1)))
	assert.Empty(t, sized(0).Text(t, value.OfU64(1)))
	sized(11).Agree(t, calltest.Column(20, value.OfU64))
	_, err := sized(value.MaxSize + 1).Try(value.OfU64(1))
	assert.ErrorIs(t, err, value.ErrTooLarge)
}

func TestBase64(t *testing.T) {
	prefix := func(n uint64) value.Value { return value.Value{Type: value.Bytes, Span: "\xFB\xFFoobar"[:n]} }
	call := calltest.Of(Family(), "to_base64")
	assert.Equal(t, "+/8=", call.Text(t, prefix(2)))
	call.Agree(t, calltest.Column(8, prefix))
}
