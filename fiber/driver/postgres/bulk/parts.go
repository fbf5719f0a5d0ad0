package bulk

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
	"github.com/pdrun/pdrun/fiber/driver/tableload"
	"github.com/pdrun/pdrun/kernel"
)

var (
	arrayItem = regexp.MustCompile(`(?s)"((?:[^"\\]|\\.)*)"|[^{},"\s](?:[^{},"]*[^{},"\s])?`)
	escaped   = regexp.MustCompile(`(?s)\\(.)`)
	rangeItem = regexp.MustCompile(`(?s)[\[(](?:"(?:[^"\\]|\\.)*"|\\.|[^"\\\])])*[\])]`)
)

// checkParts is for an array, a range, a multirange or a composite, whose parts are text for their own types.
func (c *column) checkParts(to catalog.Type, moneyScale int) tableload.Check {
	var checks []tableload.Check
	for _, field := range to.Fields {
		checks = append(checks, c.checkFor(kernel.Str, field.Type, moneyScale))
	}
	if to.Element == nil {
		return checkFields(checks)
	}
	inner := c.checkFor(kernel.Str, *to.Element, moneyScale)
	switch {
	case inner == nil:
		return nil
	case to.Array:
		return checkItems(inner)
	case to.Kind == "r":
		return checkFields([]tableload.Check{inner, inner})
	}
	return func(multirange []byte) error {
		for _, item := range rangeItem.FindAll(multirange, -1) {
			if err := inner(item); err != nil {
				return err
			}
		}
		return nil
	}
}

func checkItems(check tableload.Check) tableload.Check {
	if check == nil {
		return nil
	}
	return func(array []byte) error {
		for _, m := range arrayItem.FindAllSubmatch(array, -1) {
			if m[1] == nil && string(m[0]) == "NULL" {
				continue
			} else if m[1] != nil {
				m[0] = escaped.ReplaceAll(m[1], []byte("$1"))
			}
			if err := check(m[0]); err != nil {
				return err
			}
		}
		return nil
	}
}

// checkFields has a check, or nil, for each field of a composite or bound of a range.
func checkFields(checks []tableload.Check) tableload.Check {
	if !slices.ContainsFunc(checks, func(check tableload.Check) bool { return check != nil }) {
		return nil
	}
	return func(text []byte) error {
		for i, field := range splitFields(bytes.TrimSpace(text)) {
			if i < len(checks) && checks[i] != nil && len(field) > 0 {
				if err := checks[i](field); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

// splitFields gives what stands between the brackets and commas, without its quotes and escapes. The server refuses a
// text of another form.
func splitFields(text []byte) (fields [][]byte) {
	var field []byte
	quoted := false
	for i := 1; i < len(text)-1; i++ {
		switch b := text[i]; {
		case b == '\\', b == '"' && quoted && text[i+1] == '"':
			i++
			field = append(field, text[i])
		case b == '"':
			quoted = !quoted
		case b == ',' && !quoted:
			fields, field = append(fields, field), nil
		default:
			field = append(field, b)
		}
	}
	return append(fields, field)
}
