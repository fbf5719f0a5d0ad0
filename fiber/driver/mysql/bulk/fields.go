package bulk

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pdrun/pdrun/fiber/driver/tableload"
	"github.com/pdrun/pdrun/kernel"
)

// field is a column of a table.
type field struct {
	tableload.Column
	// kind is the type's name, and size and scale are the numbers after it, or -1.
	kind        string
	size, scale int
	// numbered is for AUTO_INCREMENT, and required for a column that takes no NULL and has no default.
	numbered, required bool
}

var (
	declaration = regexp.MustCompile(`^(\w+)(?:\((\d+)(?:,(\d+))?\))?`)
	generated   = regexp.MustCompile(`(VIRTUAL|STORED|PERSISTENT) GENERATED|ROW (START|END)`)
	binaryKind  = regexp.MustCompile(`binary$|blob$`)
	// opaqueKind has the types that would take the bytes of any text for their own format.
	opaqueKind = regexp.MustCompile(`^(vector|geom\w+|(multi)?(point|linestring|polygon))$`)
	offset     = regexp.MustCompile(`(:\d\d(?:\.\d+)?) ?(Z|[+-]\d\d(?::?\d\d)?)$`)
	// fullYear matches the dates whose century the server need not guess. It reads 31.12.24 as a day of 2031.
	fullYear = regexp.MustCompile(`^\s*(\d{4}[^\d\s]\d{1,2}\D|\d{8}($|[T\s])|\d{14})`)
)

func readFields(ctx context.Context, c conn, table string) (fields []*field, err error) {
	rows, err := c.query(ctx, "SHOW COLUMNS FROM "+table)
	for _, row := range rows {
		name, declared, notNull, noDefault, extra := row[0], row[1], row[2] == "NO", row[4] == null, row[5]
		m := declaration.FindStringSubmatch(declared)
		f := &field{kind: m[1], size: number(m[2]), scale: number(m[3]), numbered: strings.Contains(extra, "auto_increment")}
		f.Name, f.Declared, f.Generated = name, declared, generated.MatchString(extra)
		f.ReplacesNone = f.numbered || notNull && f.kind == "timestamp"
		f.required = notNull && noDefault && !f.numbered && !f.Generated
		fields = append(fields, f)
	}
	return fields, err
}

func number(digits string) int {
	n, _ := strconv.Atoi(cmp.Or(digits, "-1")) // A pattern has found the digits.
	return n
}

// inHex reports whether the column's cells are sent as hexadecimal digits, since the rest of a row is UTF-8.
func (f *field) inHex() bool { return binaryKind.MatchString(f.kind) || opaqueKind.MatchString(f.kind) }

// convert gives the SQL that makes a stored value of a cell.
func (f *field) convert() (before, after string) {
	switch {
	case f.inHex():
		return "UNHEX(", ")"
	case f.kind == "bit":
		return "CAST(", " AS UNSIGNED)"
	}
	return "", ""
}

// fitterFor refuses what the server would change without a warning. It is nil if there is nothing to do.
func (f *field) fitterFor(wire kernel.Type) tableload.Fitter {
	if f.inHex() {
		return f.bytesFitter(wire)
	}
	switch f.kind {
	case "tinyint", "smallint", "mediumint", "int", "bigint":
		return numberFitter(wire, f.CheckScale(wire, 0))
	case "decimal":
		return numberFitter(wire, f.CheckScale(wire, f.scale))
	case "float":
		return numberFitter(wire, f.checkFloat(wire, 32))
	case "double":
		return numberFitter(wire, f.checkFloat(wire, 64))
	case "bit":
		return numberFitter(wire, f.Refuse("changed", func(text []byte) bool {
			_, err := strconv.ParseUint(string(text), 10, f.size)
			return err != nil
		}))
	case "year": // The server puts a shorter number in a century.
		return f.Refuse("changed", func(text []byte) bool {
			year, err := strconv.Atoi(string(text))
			return err != nil || year < 1901
		}).Fitter()
	case "enum", "set": // The server takes a number that is no label for a label's place.
		return f.Refuse("taken for a position", func(text []byte) bool {
			digits := bytes.TrimLeft(bytes.TrimSpace(text), "+-")
			return len(digits) > 0 && len(bytes.Trim(digits, "0123456789")) == 0 && !strings.Contains(f.Declared, "'"+string(text)+"'")
		}).Fitter()
	case "date":
		if wire != kernel.Date {
			return timeFitter(wire, both(f.checkCentury(wire), f.CheckDate(wire)), false)
		}
	case "datetime", "timestamp", "time":
		to := tableload.Time{Digits: max(f.size, 0), OnlyTime: f.kind == "time", Zoneless: f.kind != "timestamp"}
		return timeFitter(wire, both(f.checkCentury(wire), f.CheckTime(wire, to)), !to.Zoneless)
	}
	return nil
}

func (f *field) checkFloat(wire kernel.Type, bits int) tableload.Check {
	if f.scale < 0 {
		return f.CheckFloat(wire, bits)
	}
	return both(f.CheckScale(wire, f.scale), f.CheckFloat(wire, bits))
}

func (f *field) checkCentury(wire kernel.Type) tableload.Check {
	if wire == kernel.Date || wire == kernel.Timestamp || f.kind == "time" {
		return nil
	}
	return func(text []byte) error {
		if fullYear.Match(text) {
			return nil
		}
		return fmt.Errorf("%.80q does not start with a year of four digits, as a %s must", text, f.Declared)
	}
}

// both joins two checks, either of which may be nil.
func both(first, second tableload.Check) tableload.Check {
	switch {
	case first == nil:
		return second
	case second == nil:
		return first
	}
	return func(text []byte) error { return cmp.Or(first(text), second(text)) }
}

// numberFitter writes a bool as 1 or 0, since BOOLEAN is a kind of integer.
func numberFitter(wire kernel.Type, check tableload.Check) tableload.Fitter {
	if wire.IsInteger() || wire.IsFloat() || wire.IsDecimal() {
		return check.Fitter()
	}
	return func(dst, cell []byte) ([]byte, error) {
		switch string(cell) {
		case "true":
			return append(dst, '1'), nil
		case "false":
			return append(dst, '0'), nil
		}
		if check == nil {
			return append(dst, cell...), nil
		}
		return append(dst, cell...), check(cell)
	}
}

func (f *field) bytesFitter(wire kernel.Type) tableload.Fitter {
	return func(dst, cell []byte) ([]byte, error) {
		start := len(dst)
		switch {
		case wire == kernel.Bytes || wire == kernel.UUID:
			dst = tableload.AppendHex(dst, cell)
		case wire == kernel.Dyn:
			return dst, fmt.Errorf("its wire may hold any type: write 'as bytes' after it, for %s", f.Declared)
		case opaqueKind.MatchString(f.kind):
			return dst, fmt.Errorf("a %s takes only bytes, in the server's own format", f.Declared)
		default:
			dst = hex.AppendEncode(dst, tableload.Text(cell))
		}
		if n := (len(dst) - start) / 2; f.kind == "binary" && n < f.size {
			return dst, fmt.Errorf("%d bytes would be padded to fit %s", n, f.Declared)
		}
		return dst, nil
	}
}

// timeFitter takes away the zone, which MariaDB does not read. A column of instants gets the same instant in UTC.
func timeFitter(wire kernel.Type, check tableload.Check, instant bool) tableload.Fitter {
	return func(dst, cell []byte) ([]byte, error) {
		if check != nil {
			if err := check(cell); err != nil {
				return dst, err
			}
		}
		if wire == kernel.Timestamp || wire == kernel.Date {
			return append(dst, bytes.TrimSuffix(cell, []byte("Z"))...), nil
		}
		at := offset.FindSubmatchIndex(cell)
		if at == nil {
			return append(dst, cell...), nil
		}
		local, zone := cell[:at[3]], cell[at[4]:]
		if !bytes.ContainsAny(zone, "123456789") {
			return append(dst, local...), nil
		}
		digits := (strings.ReplaceAll(string(zone), ":", "") + "00")[:len("+0000")]
		t, err := time.Parse("2006-01-02T15:04:05-0700", strings.Replace(string(local), " ", "T", 1)+digits)
		if err != nil || !instant {
			return dst, fmt.Errorf("%.80q would be stripped of its offset", cell)
		}
		return t.UTC().AppendFormat(dst, "2006-01-02 15:04:05.999999"), nil
	}
}
