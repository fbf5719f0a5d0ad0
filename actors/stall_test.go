package actors_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPauseThatNothingCanEndFailsTheRun(t *testing.T) {
	const phases = `
bindings: "shared r := 0"
phases:
	paused: {rate: "{r}", cycles: 5, ops: {o: "{cycle}"}}
	empty: {concurrency: "{r}", cycles: 5, ops: {o: "{cycle}"}}
	own: {rate: 10, cycles: 5, bindings: 'x := control_set("rate", 0)', ops: {o: "{cycle}"}}
	timed: {rate: "{r}", cycles: 5, duration: 9s, ops: {o: "{cycle}"}}
	watched: {rate: "{r}", cycles: 5, stop_when: [{when: elapsed_ms > 9000, effect: stop}], ops: {o: "{cycle}"}}
	wait: {rate: 1, cycles: 9, ops: {o: "{cycle}"}}
	watch: {daemon: true, rate: 1, ops: {o: "{cycle}"}}
	open: {bindings: "r := 3", ops: {o: {delay: 9s, stmt: "{cycle}"}}}
`
	for scenario, stalls := range map[string]bool{
		"paused": true, "empty": true, "own": true, "watch, paused": true, "{parallel: [paused, empty]}": true, "{parallel: [paused, wait]}": true,
		"timed": false, "watched": false, "{parallel: [paused, open]}": false, "{parallel: [paused, {scenario: later}]}": false,
	} {
		onFakeClock(t, scenario, func(t *testing.T) {
			l := loadOf(t, &echo{}, phases+"scenarios: {later: [wait, open], default: ["+scenario+"]}")
			l.Unsteered = true
			if _, err := start(t, nil).RunWorkload(t.Context(), l); stalls {
				assert.ErrorContains(t, err, "nothing can unpause it")
			} else {
				require.NoError(t, err)
			}
		})
	}
}
