package driver

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/pdrun/pdrun/kernel/link/numeral"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// Timeout reads the setting timeout, which is the limit of one attempt. It is 30s if it is not given.
func Timeout(op *workload.Op) (time.Duration, error) {
	return ParseTimeout(op.Offset, "timeout", cmp.Or(op.Settings["timeout"], "30s"))
}

// ParseTimeout reads a time limit. A bare number is milliseconds.
func ParseTimeout(offset int, name, text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if _, bare := strconv.ParseFloat(text, 64); bare == nil {
		d, err = time.ParseDuration(text + "ms")
	}
	if err != nil || d <= 0 {
		return 0, Errorf(offset, "'%s' must be milliseconds or a time such as 5s, above 0, not '%s'", name, text)
	}
	return d, nil
}

// MaxBody reads the setting max_body, in bytes.
func MaxBody(op *workload.Op) (int64, error) {
	return ParseSize(op.Offset, "max_body", cmp.Or(op.Settings["max_body"], "16MiB"))
}

// ParseSize reads a number of bytes, which may have a unit.
func ParseSize(offset int, name, text string) (int64, error) {
	count := strings.ReplaceAll(text, " ", "")
	if bytes, ok := strings.CutSuffix(strings.ToUpper(count), "B"); ok { // Before a "b", an "m" can only mean millions.
		count = bytes
	}
	n, err := numeral.ParseCount(count)
	if err != nil || n == 0 || n > 1<<62 {
		return 0, Errorf(offset, "'%s' must be bytes or a size such as 64MiB, above 0, not '%s'", name, text)
	}
	return int64(n), nil
}

// ParseBool reads a setting or a field that is true or false. It is false when empty.
func ParseBool(offset int, name, text string) (bool, error) {
	if on, ok := numeral.ParseSwitch(text); ok || text == "" || text == "0" || text == "1" {
		return on || text == "1", nil
	}
	return false, Errorf(offset, "'%s' must be true or false, not '%s'", name, text)
}
