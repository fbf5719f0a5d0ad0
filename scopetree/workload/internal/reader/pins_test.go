package reader

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

func TestAnOverridePinsTheSweepThatHidesItsParam(t *testing.T) {
	const src = "params: {size: 1}\nphases: {a: {for_each: 'size in %s', ops: 'size {size}'}}"
	w := load(t, fmt.Sprintf(src, "1, 2"), "size=2")
	assert.Equal(t, map[string]string{"size": "2"}, w.Pins)
	assert.Empty(t, w.Warnings)

	w = load(t, fmt.Sprintf(src, "1, 2")+"\nbindings: 'most := size * 2'", "size=2")
	assert.Empty(t, w.Pins)
	require.Len(t, w.Warnings, 1)
	assert.ErrorContains(t, w.Warnings[0], "pins no step")
}

func TestASweepOutsideTheScenarioTakesNoOverride(t *testing.T) {
	const src = `
scenarios: {default: [a], sweep: [{for_each: "rate in 100, 200", phases: [b]}]}
phases: {a: {ops: x}, b: {rate: "{rate}", ops: x}}`
	w := load(t, src, "rate=50")
	assert.Empty(t, w.Pins)
	assert.Equal(t, plan.Template{{Literal: "50", Hole: -1}}, firstPhase(w).Rate.Template)
	assert.Equal(t, map[string]string{"rate": "100"}, load(t, src, "rate=100", "scenario=sweep").Pins)
}
