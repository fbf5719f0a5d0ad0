package actors_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
)

func TestOpenEndedCursorsSetAPhasesLength(t *testing.T) {
	for _, c := range []struct {
		cursor, keys string
		first, ops   int
	}{
		{cursor: "until_elapsed(5, 20500)", ops: 21},
		{cursor: "until_elapsed(30, 2000)", ops: 30},
		{cursor: "until_elapsed(30, 2000)", keys: "concurrency: 4,", ops: 30},
		{cursor: "until_elapsed(30, 2000)", keys: "rate: 0.5,", ops: 30},
		{cursor: "until_elapsed(30, 2000)", keys: "rate: 15,", ops: 30},
		{cursor: "until_elapsed(30, 2000)", keys: "duration: 3500ms,", ops: 4},
		{cursor: "until_elapsed(2, 20000)", keys: "rate: 0.5,", ops: 10},
		{cursor: "until_elapsed(3, 0)", ops: 3},
		{cursor: "until_passes(4, 3)", ops: 12},
		{cursor: "until_passes(4, 0)", ops: 4},
		{cursor: "until_count(4, 9)", ops: 12},
		{cursor: "until_count(4, 9, 1)", ops: 9},
		{cursor: "until_elapsed_and_passes(2, 6500, 10)", ops: 7},
		{cursor: "until_elapsed_and_passes(2, 60000, 10)", ops: 20},
		{cursor: "until_elapsed_or_passes(2, 6500, 10)", ops: 20},
		{cursor: "until_elapsed_or_passes(2, 30500, 10)", ops: 31},
		{cursor: "until_passes(10, 5) over partition_at(partitions('*/4'), 1)", first: 25, ops: 25},
		{cursor: "until_passes(10, 2) over partition_at(partitions('*/4'), 1)", first: 25, ops: 20},
		{cursor: "until_elapsed(2, 4500) over partition_at(partitions('*/4'), 1)", first: 25, ops: 5},
		{cursor: "until_elapsed(50, 1000) over partition_at(partitions('*/4'), 1)", first: 25, ops: 25},
		{cursor: `until_elapsed(2, 60000)\ncursor r = range(0, 6)`, ops: 6},
	} {
		onFakeClock(t, c.keys+c.cursor, func(t *testing.T) {
			d := taking(time.Second)
			phase := runWhole(t, d, `phases: {p: {`+c.keys+` bindings: "cursor q = `+c.cursor+`", ops: {o: "{q}"}}}`).Phases[0]
			var want []string
			for i := range c.ops {
				want = append(want, strconv.Itoa(c.first+i))
			}
			assert.ElementsMatch(t, want, d.sent)
			assert.EqualValues(t, c.ops, phase.Count)
			assert.Zero(t, phase.Missed+phase.Errors)
		})
	}
	_, err := runLoad(t, &echo{}, `phases: {p: {bindings: "cursor q = until_count(2, 5, 0)", ops: {o: "{q}"}}}`, actors.Load{})
	require.ErrorContains(t, err, "cannot grow by steps of 0")
}
