package driver

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/link/stanza"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// FieldError places a fault in the workload file.
type FieldError struct {
	Offset int
	Err    error
}

// Error gives the cause; the runtime adds the place.
func (e *FieldError) Error() string { return e.Err.Error() }

// Unwrap gives the cause.
func (e *FieldError) Unwrap() error { return e.Err }

// Errorf makes a [*FieldError] at the offset of an op or a field.
func Errorf(offset int, format string, args ...any) error {
	return &FieldError{Offset: offset, Err: fmt.Errorf(format, args...)}
}

// MissingSettingError says that an op is sound, but for a setting that is usually given only for a run, such as the
// server's address. A command that sends nothing shows the Warning, and goes on.
type MissingSettingError struct {
	Warning string
	Err     error
}

// Error gives the cause.
func (e *MissingSettingError) Error() string { return e.Err.Error() }

// Unwrap gives the cause.
func (e *MissingSettingError) Unwrap() error { return e.Err }

// Check vets an op as a run does before it starts: against the driver's declaration, and then by its own Check.
func Check(d Driver, op *workload.Op) error {
	if declarer, ok := d.(Declarer); ok {
		declared := declarer.Declare()
		if err := CheckDeclared(declared, op); err != nil {
			return err
		}
		if err := checkTransactions(declared, op); err != nil {
			return err
		}
		for _, f := range op.Fields {
			if declared.Field(f.Name).Batch && op.Batch == 0 {
				return Errorf(f.Offset, "'%s' takes batches, but the workload was loaded without driver.Declarations", f.Name)
			}
		}
	}
	if checker, ok := d.(Checker); ok {
		return checker.Check(op)
	}
	return nil
}

// CheckDeclared refuses a setting or a field that is not declared.
func CheckDeclared(d workload.Declaration, op *workload.Op) error {
	for _, name := range slices.Sorted(maps.Keys(op.Settings)) {
		if err := OneOf(op.Offset, "setting", name, d.Settings); err != nil {
			return err
		}
	}
	var names []string
	for _, f := range d.Fields {
		names = append(names, f.Name)
	}
	if names == nil || d.OtherFields != nil {
		return nil
	}
	for _, f := range op.Fields {
		if err := OneOf(f.Offset, op.Adapter+" field", f.Name, names); err != nil {
			return err
		}
	}
	return nil
}

// OneOf refuses a name that is not among the known ones, with a hint. What says what kind of name it is.
func OneOf(offset int, what, name string, known []string) error {
	if slices.Contains(known, name) {
		return nil
	}
	if near := stanza.Suggest(name, known); near != "" {
		return Errorf(offset, "unknown %s '%s'; %s", what, name, near)
	}
	return Errorf(offset, "unknown %s '%s'; there are: %s", what, name, strings.Join(known, ", "))
}
