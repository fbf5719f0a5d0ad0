package partitions

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const rows = 1000

func between(start, end uint64) value.Value {
	return value.OfPartition(value.Partition{Start: start, End: end})
}

func uniform(v value.Value) *value.Column {
	c := value.NewColumn(v.Type, rows)
	c.Repeat(v, rows)
	return c
}

func hashes() *value.Column {
	return calltest.Column(rows, func(i uint64) value.Value { return value.OfU64(simd.HashWord(i)) })
}

func TestColumnFormsAgree(t *testing.T) {
	for _, p := range []*value.Column{
		uniform(between(0, 0)), uniform(between(7, 7)), uniform(between(250, 1001)), uniform(between(0, math.MaxUint64)),
		calltest.Column(rows, func(i uint64) value.Value { return between(i, 2*i) }),
	} {
		calltest.Of(Family(), "mod_in").Agree(t, hashes(), p)
		calltest.Of(Family(), "random_in").Agree(t, p, hashes())
	}
}

func TestAnEmptyPartitionGivesItsStart(t *testing.T) {
	for _, name := range []string{"mod_in", "clamp_in"} {
		assert.Equal(t, "0", calltest.Of(Family(), name).Text(t, value.OfU64(9), between(0, 0)))
		assert.Equal(t, "5", calltest.Of(Family(), name).Text(t, value.OfU64(9), between(5, 5)))
	}
}

func TestTheWrongKindIsRefused(t *testing.T) {
	_, err := calltest.Of(Family(), "cardinality").Try(ext(string(value.AppendPartitions(nil, nil))))
	assert.ErrorIs(t, err, errNotPartition)
	_, err = calltest.Of(Family(), "partition_at").Try(value.OfOpaque("text"), value.OfU64(0))
	assert.ErrorIs(t, err, errNotList)
}

func BenchmarkUniformPartition(b *testing.B) {
	calltest.Of(Family(), "mod_in").Bench(b, hashes(), uniform(between(250, 1001)))
	calltest.Of(Family(), "random_in").Bench(b, uniform(between(250, 1001)), hashes())
}
