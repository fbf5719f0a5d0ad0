// Package fields has what the drivers share in vetting and rendering an op's fields.
package fields

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel/stanza"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// Errorf places a fault in the workload file.
func Errorf(offset int, format string, args ...any) error {
	return &driver.FieldError{Offset: offset, Err: fmt.Errorf(format, args...)}
}

// Known refuses a name that is not among the known ones, with a hint.
func Known(offset int, what, name string, known []string) error {
	if slices.Contains(known, name) {
		return nil
	}
	if near := stanza.Suggest(name, known); near != "" {
		return Errorf(offset, "unknown %s '%s'; %s", what, name, near)
	}
	return Errorf(offset, "unknown %s '%s'; there are: %s", what, name, strings.Join(known, ", "))
}

// KnownSettings refuses a setting that the op's driver does not take.
func KnownSettings(op *workload.Op, known []string) error {
	for _, name := range slices.Sorted(maps.Keys(op.Settings)) {
		if err := Known(op.Offset, "setting", name, known); err != nil {
			return err
		}
	}
	return nil
}

// Bool reads a setting or a field that is true or false. It is false when empty.
func Bool(offset int, name, text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "on", "yes", "1":
		return true, nil
	case "", "false", "off", "no", "0":
		return false, nil
	}
	return false, Errorf(offset, "'%s' must be true or false, not '%s'", name, text)
}
