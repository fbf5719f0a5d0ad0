package fields

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/scopetree/workload"
)

// MaxBody reads the setting max_body, in bytes.
func MaxBody(op *workload.Op) (int64, error) {
	text := cmp.Or(op.Settings["max_body"], "16MiB")
	unit := strings.TrimLeft(text, "0123456789")
	n, err := strconv.ParseInt(strings.TrimSuffix(text, unit), 10, 64)
	scales := map[string]int64{"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30}
	scale := scales[strings.TrimSuffix(strings.ToLower(strings.TrimSpace(unit)), "b")]
	if err != nil || scale == 0 || n == 0 || n > 1<<62/scale {
		return 0, Errorf(op.Offset, "'max_body' must be bytes or a size such as 64MiB, above 0, not '%s'", text)
	}
	return n * scale, nil
}
