package mysql

import (
	"bytes"
	sqldriver "database/sql/driver"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
	"github.com/pdrun/pdrun/kernel"
)

// cast is the SQL type that a parameter is given. The library sends all but integers and doubles as text, which the
// server would compare by a collation, or turn into a double for a sum.
type cast = byte

const (
	noCast cast = iota
	asBinary
	asDatetime
	asDate
	// asDecimal has a scale of 0, and the casts after it each have one more.
	asDecimal
)

const (
	maxDecimalDigits = 65
	maxDecimalScale  = 38
	// A short float keeps its own scale, and so does a long one with no more decimals than money has. The rest share
	// longScale, the most that MySQL takes, so that random ones do not make a prepared statement for each scale.
	shortDigits, shortScale = 15, 8
	moneyScale, longScale   = 4, 30
)

// binding is a statement with one cycle's values. Its buffers are reused.
type binding struct {
	// key is the SQL, a NUL and the casts, and names a prepared statement.
	key, casts, text []byte
	values           []sqldriver.Value
}

func (b *binding) bind(st *sqlop.Statement, args []kernel.Value) (err error) {
	if b.key, err = st.AppendSQL(b.key[:0], args); err != nil {
		return err
	}
	if b.text == nil {
		b.text = []byte{} // An empty value must not be nil, which is NULL.
	}
	b.casts, b.text, b.values = b.casts[:0], b.text[:0], b.values[:0]
	for _, p := range st.Params {
		v, whole := sqlop.WholeValue(p.Text, args)
		if t := v.Type(); whole && (!p.Quoted || v.IsNone() || t == kernel.Timestamp) {
			if err := b.addValue(v); err != nil {
				return fail.Bind(fmt.Errorf("{%s} %w", p.Wire, err))
			}
			continue
		}
		start := len(b.text)
		if b.text, err = driver.AppendText(b.text, p.Text, args); err != nil {
			return err
		}
		b.add(b.text[start:], noCast)
	}
	b.key = append(append(b.key, 0), b.casts...)
	return nil
}

func (b *binding) add(v sqldriver.Value, c cast) {
	b.values, b.casts = append(b.values, v), append(b.casts, c)
}

// addValue keeps a value's type. Its conversions cannot fail, since each follows a test of that type.
func (b *binding) addValue(v kernel.Value) error {
	start := len(b.text)
	switch t := v.Type(); {
	case v.IsNone():
		b.add(nil, noCast)
	case t == kernel.Bool:
		truth, _ := kernel.As[bool](v)
		b.add(truth, noCast)
	case t == kernel.Bytes:
		data, _ := kernel.As[[]byte](v)
		b.text = append(b.text, data...)
		b.add(b.text[start:], asBinary)
	case t == kernel.Timestamp, t == kernel.Date:
		return b.addTime(v)
	case t.IsFloat():
		return b.addFloat(v)
	default:
		b.text = kernel.DisplayForm.Append(b.text, v)
		text := b.text[start:]
		if t.IsInteger() || t.IsDecimal() || t == kernel.JSON && (text[0] == '-' || '0' <= text[0] && text[0] <= '9') {
			return b.addNumber(text)
		}
		b.add(text, noCast)
	}
	return nil
}

func (b *binding) addTime(v kernel.Value) error {
	at, err := kernel.As[time.Time](v)
	if at = at.UTC(); err != nil || at.Year() < 1 || at.Year() > 9999 {
		return fmt.Errorf("is %s, which is outside the years 1 to 9999", v)
	}
	start, layout, c := len(b.text), "2006-01-02 15:04:05.999999", asDatetime
	if v.Type() == kernel.Date {
		layout, c = time.DateOnly, asDate
	}
	b.text = at.AppendFormat(b.text, layout)
	b.add(b.text[start:], c)
	return nil
}

// addFloat sends the digits that an f64 shows, since a captured DECIMAL is one whenever they are the same. Beside a DOUBLE,
// the server would round a BIGINT or a DECIMAL, and so match its neighbours.
func (b *binding) addFloat(v kernel.Value) error {
	x, err := kernel.As[float64](v)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return fmt.Errorf("is %s, for which MySQL has no number", v)
	}
	start := len(b.text)
	b.text = strconv.AppendFloat(b.text, x, 'f', -1, 64)
	whole, scale := digits(b.text[start:])
	if v.Type() != kernel.F64 || scale > longScale || whole > maxDecimalDigits-longScale {
		b.add(x, noCast)
		return nil
	}
	if scale > 0 && whole+scale > shortDigits { // Where two last digits are as near, strconv may choose the other.
		b.text = kernel.DisplayForm.Append(b.text[:start], v)
	}
	if scale > shortScale || scale > moneyScale && whole+scale > shortDigits {
		scale = longScale
	}
	b.add(b.text[start:], asDecimal+cast(scale)) //nolint:gosec // It is at most longScale.
	return nil
}

// addNumber takes the text of an integer, a decimal or a JSON number, and keeps every digit.
func (b *binding) addNumber(text []byte) error {
	if bytes.ContainsAny(text, "eE") {
		x, err := strconv.ParseFloat(string(text), 64)
		if err != nil {
			return fmt.Errorf("is %s, for which MySQL has no number", text)
		}
		b.add(x, noCast)
		return nil
	}
	whole, scale := digits(text)
	if scale == 0 && whole <= len("18446744073709551615") {
		if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
			b.add(n, noCast)
			return nil
		}
		if n, err := strconv.ParseUint(string(text), 10, 64); err == nil {
			b.add(n, noCast)
			return nil
		}
	}
	if whole+scale > maxDecimalDigits || scale > maxDecimalScale {
		return fmt.Errorf("has more digits than a DECIMAL, which holds %d, with %d after the point", maxDecimalDigits, maxDecimalScale)
	}
	b.add(text, asDecimal+cast(scale)) //nolint:gosec // It is at most maxDecimalScale.
	return nil
}

// digits counts those before the point and after it.
func digits(number []byte) (whole, scale int) {
	before, after, _ := bytes.Cut(bytes.TrimPrefix(number, []byte("-")), []byte("."))
	return len(before), len(after)
}

// sql gives the statement that was last bound, with its casts.
func (b *binding) sql(st *sqlop.Statement, args []kernel.Value) (string, error) {
	if len(b.casts) == 0 {
		return string(b.key[:len(b.key)-1]), nil
	}
	sql, err := st.WithPlaceholders(func(i int) string {
		if c := b.casts[i]; c < asDecimal {
			return [...]string{noCast: "?", asBinary: "CAST(? AS BINARY)", asDatetime: "CAST(? AS DATETIME(6))", asDate: "CAST(? AS DATE)"}[c]
		}
		return fmt.Sprintf("CAST(? AS DECIMAL(%d,%d))", maxDecimalDigits, b.casts[i]-asDecimal)
	}).AppendSQL(nil, args)
	return string(sql), err
}

// texts gives the values as a dry run shows them.
func (b *binding) texts() [][]byte {
	texts := make([][]byte, len(b.values))
	for i, v := range b.values {
		switch text, isText := v.([]byte); {
		case b.casts[i] == asBinary:
			texts[i] = hex.AppendEncode([]byte(`\x`), text)
		case isText:
			texts[i] = text
		case v != nil:
			texts[i] = fmt.Append(nil, v)
		}
	}
	return texts
}
