package fiber

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestShardOfTheLargestDataSet(t *testing.T) {
	first, n := Shard{Index: 2, Count: 3}.of(1<<64 - 1)
	assert.Equal(t, [2]uint64{(1<<64 - 1) / 3 * 2, (1<<64 - 1) / 3}, [2]uint64{first, n})
}
