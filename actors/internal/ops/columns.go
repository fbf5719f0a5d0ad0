package ops

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// checkColumns refuses a capture of a column that a statement does not return, which would pass for a NULL.
func checkColumns(reply driver.Reply, captures []plan.Capture) error {
	if reply.Columns == nil {
		return nil
	}
	for _, c := range captures {
		switch column := columnOf(c); {
		case column == "" || c.Fallback || slices.Contains(reply.Columns, column):
		case len(reply.Columns) == 0:
			return fmt.Errorf("capture '%s': the statement returns no columns; it may need RETURNING %s", c.Wire, column)
		default:
			return fmt.Errorf("capture '%s': the statement returns no column '%s', only: %s", c.Wire, column, strings.Join(reply.Columns, ", "))
		}
	}
	return nil
}

// columnOf names the column that a capture reads. It is empty for one that takes whole rows.
func columnOf(c plan.Capture) string {
	path := c.Path
	if len(path) > 0 {
		if _, err := strconv.ParseUint(path[0], 10, 64); err == nil || path[0] == "*" {
			path = path[1:]
		}
	}
	if len(path) == 0 {
		return c.Member
	}
	return path[0]
}
