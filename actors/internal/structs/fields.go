package structs

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/pdrun/pdrun/kernel"
)

// field is a field of the struct, and the column that it takes.
type field struct {
	reflect.StructField
	column int
}

// fieldsOf gives the fields of t that take a wire, and the columns that they need. Names are the wires to choose from.
func fieldsOf(t reflect.Type, names []string) (fields []field, columns []string, _ error) {
	if t.Kind() != reflect.Struct {
		return nil, nil, fmt.Errorf("rows are given as structs, and %s is not one", t)
	}
	for i := range t.NumField() {
		f := t.Field(i)
		tag := f.Tag.Get("polydat")
		switch {
		case tag == "-" || tag == "" && !f.IsExported() && !f.Anonymous:
			continue
		case tag == "" && f.Anonymous && f.Type.Kind() == reflect.Struct && f.Type != reflect.TypeFor[time.Time]():
			inner, wires, err := fieldsOf(f.Type, names)
			if err != nil {
				return nil, nil, err
			}
			for _, g := range inner {
				g.Index = append([]int{i}, g.Index...)
				fields = append(fields, field{g.StructField, columnOf(&columns, wires[g.column])})
			}
			continue
		case !f.IsExported():
			return nil, nil, fmt.Errorf("the field %s of %s is not exported, so it cannot be set", f.Name, t)
		}
		wire, err := wireFor(f.Name, tag, names)
		if err != nil {
			return nil, nil, fmt.Errorf("the field %s of %s: %w", f.Name, t, err)
		}
		fields = append(fields, field{f, columnOf(&columns, wire)})
	}
	return fields, columns, nil
}

// columnOf gives the place of a wire among the columns, to which it is added if it is new.
func columnOf(columns *[]string, wire string) int {
	if !slices.Contains(*columns, wire) {
		*columns = append(*columns, wire)
	}
	return slices.Index(*columns, wire)
}

func wireFor(name, tag string, names []string) (string, error) {
	if tag != "" || slices.Contains(names, name) {
		return cmp.Or(tag, name), nil
	}
	near := slices.DeleteFunc(slices.Clone(names), func(wire string) bool {
		return !strings.EqualFold(strings.ReplaceAll(wire, "_", ""), strings.ReplaceAll(name, "_", ""))
	})
	switch len(near) {
	case 0:
		return "", fmt.Errorf(`%w: none has its name; tag it polydat:"name", or polydat:"-" to leave it out`, kernel.ErrUnknownWire)
	case 1:
		return near[0], nil
	default:
		return "", fmt.Errorf(`its name fits both '%s' and '%s'; choose one with a tag, as in polydat:"%[1]s"`, near[0], near[1])
	}
}

// fill sets the field in each of the rows, and says how many it did before an error.
func (f field) fill(rows reflect.Value, b *kernel.Batch, from kernel.Type) (int, error) {
	at := func(row int) reflect.Value { return rows.Index(row).FieldByIndex(f.Index) }
	whole := !slices.Contains(b.Nones(f.column), true)
	switch kind := f.Type.Kind(); {
	case whole && from == kernel.U64 && kind == reflect.Uint64:
		for row, n := range b.Uint64s(f.column)[:rows.Len()] {
			at(row).SetUint(n)
		}
	case whole && from == kernel.F64 && kind == reflect.Float64:
		for row, x := range b.Float64s(f.column)[:rows.Len()] {
			at(row).SetFloat(x)
		}
	case whole && from == kernel.Str && kind == reflect.String:
		for row := range rows.Len() {
			at(row).SetString(string(b.Bytes(f.column, row)))
		}
	default:
		for row := range rows.Len() {
			if err := store(at(row), b.Value(f.column, row)); err != nil {
				return row, err
			}
		}
	}
	return rows.Len(), nil
}

func store(dst reflect.Value, v kernel.Value) error {
	if dst.Kind() == reflect.Pointer && !v.IsNone() && dst.Type() != reflect.TypeFor[*big.Int]() && dst.Type() != reflect.TypeFor[*big.Rat]() {
		dst.Set(reflect.New(dst.Type().Elem()))
		dst = dst.Elem()
	}
	err := v.Store(dst.Addr().Interface())
	switch {
	case !errors.Is(err, kernel.ErrNone):
		return err
	case dst.Kind() == reflect.Pointer || dst.Kind() == reflect.Interface:
		return nil
	default:
		return fmt.Errorf("%w; make the field a pointer to allow that", err)
	}
}
