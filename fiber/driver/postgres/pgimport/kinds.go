package pgimport

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
	"github.com/pdrun/pdrun/fiber/driver/postgres/pgimport/internal/sqlexpr"
)

type class uint8

// The classes from integer on have an order. Their values are counted in ticks: units of the last digit, days or seconds.
const (
	other class = iota
	text
	boolean
	enum
	uuid
	document
	binary
	array
	integer
	decimal
	float
	date
	timestamp
	clock
	interval
)

const (
	day  = 24 * 60 * 60
	year = 365 * day
	// boundless is beyond any bound, with room left for sums.
	boundless = 1 << 61
	// plenty is a number of values that is taken never to run out.
	plenty = 2_000_000_000
)

// kind is how a type's values are made.
type kind struct {
	class class
	// scale is the number of digits after the point, and precision that of all digits.
	scale, precision int
	// unit is the least field that an interval keeps.
	unit intervalUnit
	// whole is all that the type holds.
	whole domain
}

// intervalUnit is a field of an interval, with its bit in the type's modifier.
type intervalUnit struct {
	name    string
	bit     int
	seconds int64
}

var intervalUnits = []intervalUnit{
	{"seconds", 28, 1}, {"minutes", 27, 60}, {"hours", 26, 3600}, {"days", 19, day}, {"months", 17, 30 * day}, {"years", 18, year + day/4},
}

func (k kind) ordered() bool { return k.class >= integer }

func (k kind) numeric() bool { return k.class >= integer && k.class <= float }

func (k kind) instant() bool { return k.class == date || k.class == timestamp }

func kindOf(t catalog.Type) kind {
	k := kind{whole: domain{low: -boundless, high: boundless, longest: boundless, notNull: t.NotNull}}
	within := func(c class, low, high int64) { k.class, k.whole.low, k.whole.high = c, low, high }
	switch name := t.Name; {
	case t.Array:
		k.class = array
	case t.Kind == "e":
		k.class, k.whole.listed, k.whole.values = enum, true, t.Labels
	case t.Kind != "b":
	case name == "bool":
		k.class, k.whole.listed, k.whole.values = boolean, true, []string{"false", "true"}
	case name == "int2":
		within(integer, math.MinInt16, math.MaxInt16)
	case name == "int4":
		within(integer, math.MinInt32, math.MaxInt32)
	case name == "oid":
		within(integer, 0, math.MaxInt32)
	case name == "int8":
		k.class = integer
	case name == "numeric" || name == "money":
		digits, scale := 15, 2
		if t.Modifier >= 4 {
			digits, scale = (t.Modifier-4)>>16, (t.Modifier-4)&0x7ff
		}
		if scale > 1000 || scale > digits { // A negative scale, or one beyond the digits, leaves zero as the safe value.
			within(integer, 0, 0)
			break
		}
		k.scale = min(scale, max(6, scale-digits+1))
		k.precision = min(digits-scale+k.scale, 15) // So many digits pass through a float unharmed.
		limit := int64(math.Pow10(k.precision)) - 1
		if within(decimal, -limit, limit); scale == 0 {
			k.class = integer
		}
	case name == "float4":
		k.scale = 2
		within(float, -9_999_999, 9_999_999)
	case name == "float8":
		k.scale = 4
		within(float, -1e15, 1e15)
	case name == "date":
		within(date, -700_000, 2_900_000)
	case name == "timestamp" || name == "timestamptz":
		within(timestamp, -700_000*day, 2_900_000*day)
	case name == "time" || name == "timetz":
		within(clock, 0, day-1)
	case name == "interval":
		k.unit = intervalUnits[max(0, slices.IndexFunc(intervalUnits, func(u intervalUnit) bool { return t.Modifier>>u.bit&1 == 1 }))]
		within(interval, 0, math.MaxInt32/max(1, k.unit.seconds/(30*day)))
	case slices.Contains([]string{"text", "varchar", "bpchar", "citext", "name", "char"}, name):
		if k.class = text; t.Modifier >= 4 {
			k.whole.longest = int64(t.Modifier - 4)
		} else if limit := map[string]int64{"name": 63, "char": 1}[name]; limit > 0 {
			k.whole.longest = limit
		}
	default:
		k.class = map[string]class{"uuid": uuid, "json": document, "jsonb": document, "bytea": binary}[name]
	}
	return k
}

// tick is the size of a tick, in ones or in seconds.
func (k kind) tick() *big.Rat {
	switch k.class {
	case date:
		return big.NewRat(day, 1)
	case interval:
		return big.NewRat(k.unit.seconds, 1)
	}
	return big.NewRat(1, int64(math.Pow10(k.scale)))
}

// ticks gives the ticks at or below a value, and those at or above it.
func (k kind) ticks(value *big.Rat) (floor, ceiling int64) {
	exact := new(big.Rat).Quo(value, k.tick())
	n := new(big.Int).Div(exact.Num(), exact.Denom())
	if n.CmpAbs(big.NewInt(boundless)) > 0 {
		return int64(n.Sign()) * (boundless + 1), int64(n.Sign()) * (boundless + 1)
	} else if exact.IsInt() {
		return n.Int64(), n.Int64()
	}
	return n.Int64(), n.Int64() + 1
}

func (k kind) value(ticks int64) *big.Rat { return new(big.Rat).Mul(big.NewRat(ticks, 1), k.tick()) }

// spell writes ticks as both SQL and Polydat read them.
func (k kind) spell(ticks int64) string {
	switch k.class {
	case date:
		return time.Unix(ticks*day, 0).UTC().Format(time.DateOnly)
	case timestamp:
		return strings.TrimSuffix(time.Unix(ticks, 0).UTC().Format("2006-01-02T15:04:05"), "T00:00:00")
	case clock:
		return time.Unix(ticks, 0).UTC().Format(time.TimeOnly)
	case interval:
		return strconv.FormatInt(ticks, 10)
	}
	return k.value(ticks).FloatString(k.scale)
}

// constant gives the value of an expression without columns, in ones or in seconds, and whether it moves with the clock.
func constant(e *sqlexpr.Expr) (value *big.Rat, moves bool) {
	switch bare := e.Bare(); {
	case bare.Kind == sqlexpr.Literal:
		return parseOrdered(bare.Text), false
	case bare.Kind == sqlexpr.Call && slices.Contains([]string{"now", "clock_timestamp", "statement_timestamp", "transaction_timestamp"}, bare.Text):
		return big.NewRat(time.Now().Unix()/day*day, 1), true
	case bare.Kind == sqlexpr.Operator && (bare.Text == "+" || bare.Text == "-"):
		a, moves := constant(bare.Args[0])
		b, _ := constant(bare.Args[1])
		if a == nil || b == nil {
			return nil, false
		}
		if moves && bare.Args[1].Kind == sqlexpr.Literal { // A bare number beside a date counts days.
			b.Mul(b, big.NewRat(day, 1))
		}
		if bare.Text == "-" {
			b.Neg(b)
		}
		return a.Add(a, b), moves
	}
	return nil, false
}

// parseOrdered reads a number, a time or an interval as PostgreSQL prints it, or gives nil.
func parseOrdered(s string) *big.Rat {
	if number, ok := new(big.Rat).SetString(strings.NewReplacer("$", "", ",", "").Replace(s)); ok {
		return number
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02T15:04:05", time.DateTime + "-07"} {
		if at, err := time.Parse(layout, s); err == nil {
			return big.NewRat(at.UnixMicro(), 1e6)
		}
	}
	var seconds int64
	for fields := strings.Fields(s); len(fields) > 0; fields = fields[1:] {
		if parts := strings.Split(fields[0], ":"); len(parts) == 3 {
			d, err := time.ParseDuration(parts[0] + "h" + parts[1] + "m" + parts[2] + "s")
			if err != nil {
				return nil
			}
			seconds += int64(d.Seconds())
			continue
		}
		n, err := strconv.ParseInt(fields[0], 10, 32)
		if fields = fields[1:]; err != nil || len(fields) == 0 {
			return nil
		}
		unit := map[string]int64{"day": day, "mon": 30 * day, "year": year + day/4}[strings.TrimSuffix(fields[0], "s")]
		if unit == 0 {
			return nil
		}
		seconds += n * unit
	}
	if s == "" {
		return nil
	}
	return big.NewRat(seconds, 1)
}
