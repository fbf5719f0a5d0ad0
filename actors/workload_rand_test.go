package actors_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheStepsOfASweepDrawAlikeUnlessTheLabelDiffers(t *testing.T) {
	d := &echo{}
	runWhole(t, d, `phases: {p: {for_each: "k in 1, 2", ops: {same: "{{rand('a')}}", own: "{{rand('a {k}')}}"}}}`)
	require.Len(t, d.sent, 4)
	assert.Equal(t, d.sent[0], d.sent[2])
	assert.NotEqual(t, d.sent[1], d.sent[3])
}
