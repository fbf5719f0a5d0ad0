package fields

import (
	"strconv"
	"time"
)

// DefaultTimeout is the limit of one attempt, unless the setting timeout gives another.
const DefaultTimeout = "30s"

// Timeout reads a time limit. A bare number is milliseconds.
func Timeout(offset int, name, text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if _, bare := strconv.ParseFloat(text, 64); bare == nil {
		d, err = time.ParseDuration(text + "ms")
	}
	if err != nil || d <= 0 {
		return 0, Errorf(offset, "'%s' must be milliseconds or a time such as 5s, above 0, not '%s'", name, text)
	}
	return d, nil
}
