package convert_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/library/convert"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestSignedArithmeticWraps(t *testing.T) {
	add, sub := calltest.Of(convert.Family(), "i64_add"), calltest.Of(convert.Family(), "i64_sub")
	assert.Equal(t, "-2", add.Text(t, value.OfI64(-5), value.OfI64(3)))
	assert.Equal(t, "-8", sub.Text(t, value.OfI64(-5), value.OfI64(3)))
	assert.Equal(t, "-9223372036854775808", add.Text(t, value.OfI64(math.MaxInt64), value.OfI64(1)))
	assert.Equal(t, "9223372036854775807", sub.Text(t, value.OfI64(math.MinInt64), value.OfI64(1)))
}
