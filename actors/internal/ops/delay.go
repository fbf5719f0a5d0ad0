package ops

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/pdrun/pdrun/kernel"
)

// These leave out the text, which may have been captured.
var (
	errDelayNotTime   = errors.New(`'delay' did not give a time such as 500ms; to give a number its unit, write "{name}ms"`)
	errDelayNotNumber = errors.New("'delay' gave text that is not a number, before its unit")
)

// delay gives the pause before the op. Without a unit after it, a float is milliseconds, and anything else must be a
// time such as 500ms.
func (s *State) delay() (time.Duration, error) {
	v, err := s.parts.Pull(s.handles.Delay)
	if err != nil || v.IsNone() {
		return 0, err
	}
	var amount float64
	unit := s.Plan.DelayUnit
	if unit == 0 && s.handles.Delay.Type.IsFloat() {
		unit = time.Millisecond
	}
	switch {
	case unit == 0:
		d, err := time.ParseDuration(strings.TrimSpace(v.String()))
		if err != nil {
			return 0, errDelayNotTime
		}
		amount = float64(d)
	case v.Type() == kernel.Str:
		if amount, err = strconv.ParseFloat(strings.TrimSpace(v.String()), 64); err != nil {
			return 0, errDelayNotNumber
		}
	default:
		amount, err = kernel.As[float64](v)
	}
	if !(amount > 0) {
		return 0, err
	}
	return time.Duration(min(amount*float64(max(unit, time.Nanosecond)), 1<<61)), err
}
