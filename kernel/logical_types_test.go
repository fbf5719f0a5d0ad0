package kernel_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

// logicalWires has a wire of each logical type, as externs so that nothing is folded.
const logicalWires = `extern d: date = "1965-03-01"
extern t: timestamp = "2024-01-01T00:00:00Z"
extern p: decimal(12,2) = 19.9
extern u: uuid = "00112233-4455-6677-8899-AABBCCDDEEFF"
extern l: vec_str = '["a,b", "c\\"d"]'
extern n: u64 = 3
extern x: f64 = 0.5
extern anyd: dyn
`

func TestLogicalTypesGiveTheirValues(t *testing.T) {
	for _, c := range [][3]string{
		{`"2024-03-01T01:30:00+05:30" as timestamp`, "timestamp", "2024-02-29T20:00:00.000Z"},
		{`"2024-03-01 01:30:00.1234567-03" as timestamp`, "timestamp", "2024-03-01T04:30:00.123456Z"},
		{`"20240301t0130z" as timestamp`, "timestamp", "2024-03-01T01:30:00.000Z"},
		{`"9999-12-31T23:59:59.999999" as timestamp`, "timestamp", "9999-12-31T23:59:59.999999Z"},
		{`"0001-01-01" as timestamp`, "timestamp", "0001-01-01T00:00:00.000Z"},
		{`-1 as timestamp`, "timestamp", "1969-12-31T23:59:59.999Z"},
		{`-1 as timestamp as date`, "date", "1969-12-31"},
		{`-0.5 as timestamp as i64`, "i64", "-1"},
		{`t as u64`, "u64", "1704067200000"},
		{`d + n`, "date", "1965-03-04"},
		{`n + d`, "date", "1965-03-04"},
		{`d + -1`, "date", "1965-02-28"},
		{`d + (n - 5)`, "date", "1965-02-27"},
		{`d - (d + 400)`, "i64", "-400"},
		{`d - "1965-01-01"`, "i64", "59"},
		{`t - 86400000 + x`, "timestamp", "2023-12-31T00:00:00.000500Z"},
		{`t - (t as date + 1)`, "i64", "-86400000"},
		{`d < t && d >= "1965-03-01" && d != "1965-03-01T00:00:01Z"`, "u64", "1"},
		{`max(d, t, d + 1)`, "timestamp", "2024-01-01T00:00:00.000Z"},
		{`min("1965-02-01", d)`, "date", "1965-02-01"},
		{`if n > 5 { t } else { d }`, "timestamp", "1965-03-01T00:00:00.000Z"},
		{`"on " + d`, "str", "on 1965-03-01"},
		{`1.005 as decimal(12,2)`, "decimal(12,2)", "1.01"},
		{`(x + 0.505 - 2.01) as decimal(12, 1)`, "decimal(12,1)", "-1.0"},
		{`(-5 * x) as decimal(1)`, "decimal(1,0)", "-3"},
		{`1234567890123456.78 as decimal(18,2)`, "decimal(18,2)", "1234567890123456.78"},
		{`" -.5e-1" as decimal(2,1)`, "decimal(2,1)", "-0.1"},
		{`p * 3`, "decimal(13,2)", "59.70"},
		{`p * n`, "decimal(18,2)", "59.70"},
		{`p * 1.07`, "decimal(15,4)", "21.2930"},
		{`p * -0.10`, "decimal(14,4)", "-1.9900"},
		{`1 - p`, "decimal(13,2)", "-18.90"},
		{`n - 5 + p`, "decimal(18,2)", "17.90"},
		{`p * (1 - p) * (1 + p)`, "decimal(18,6)", "-7860.699000"},
		{`-p % 0.3`, "decimal(2,2)", "-0.10"},
		{`p * (1 + 0.07)`, "decimal(15,4)", "21.2930"},
		{`p * (1 - 0.1 * 3)`, "decimal(13,3)", "13.930"},
		{`0.1 + 0.2 + p`, "decimal(13,2)", "20.20"},
		{`p * -(0.1 + 0.2)`, "decimal(13,3)", "-5.970"},
		{`p * (if cycle > 99 { 1.19 } else { 1 + 0.07 })`, "decimal(15,4)", "21.2930"},
		{"p * (1 + rate)\nrate := 0.07", "decimal(15,4)", "21.2930"},
		{"p * rate\nconst rate := 1 + 0.07", "decimal(15,4)", "21.2930"},
		{"sum\nsum := 0.1 + 0.2\nb := p * sum", "f64", "0.30000000000000004"},
		{`p == 19.6 + 0.1 * 3 && p > 19.899999999999999999 && 19.900000000000000001 > p`, "u64", "1"},
		{`max(p, 20.005 as dyn, 3)`, "dyn", "20.005"},
		{`max(d, "1965-03-01T12:00:00Z")`, "timestamp", "1965-03-01T12:00:00.000Z"},
		{`max(d, t as dyn)`, "dyn", "2024-01-01T00:00:00.000Z"},
		{`p / 2`, "f64", "9.95"},
		{`p * x`, "f64", "9.95"},
		{`p as i64`, "i64", "20"},
		{`p == 19.9 && p < 18446744073709551615 && p > -3 && p > n as u128`, "u64", "1"},
		{`if n > 5 { p } else { 0 }`, "decimal(12,2)", "0.00"},
		{`max(p, 20.125, n)`, "decimal(18,3)", "20.125"},
		{`if n < 5 { p } else { null }`, "decimal(12,2)", "19.90"},
		{`default_or(p, 0)`, "decimal(12,2)", "19.90"},
		{`format_f64(p * 0.05, 2)`, "str", "1.00"},
		{`printf("{:.1}|{:08}|{:.3}", p * 0.5, -p, p)`, "str", "10.0|-0019.90|19.900"},
		{`u`, "uuid", "00112233-4455-6677-8899-aabbccddeeff"},
		{`u as bytes as uuid == "00112233445566778899aabbccddeeff"`, "u64", "1"},
		{`l`, "vec_str", `["a,b","c\"d"]`},
		{`(p as dyn) * 3 - 0.7`, "dyn", "59.00"},
		{`(d as dyn) + 1`, "dyn", "1965-03-02"},
		{`t - (d as dyn) > 0 && ("1965-03-01" as dyn) == d && ("19.9" as dyn) == p && (u as dyn) <= u`, "u64", "1"},
		{`default_or(anyd, p) as decimal(3,1)`, "decimal(3,1)", "19.9"},
		{"due(\"2024-02-28\", 1.5)\ndue(from: date, fee: decimal(4,2)) -> (s: str) := { s := \"{from + 1} {fee}\" }", "str", "2024-02-29 1.50"},
		{"s\nshared s: decimal(6,2) := 1", "decimal(6,2)", "1.00"},
		{"j\ntile j : json := {\"d\": ${d}, \"p\": ${p}, \"l\": ${l}, \"s\": \"${l} ${p: decimal(14, 3)}\"}", "str",
			`{"d": "1965-03-01", "p": 19.90, "l": ["a,b","c\"d"], "s": "[\"a,b\",\"c\\\"d\"] 19.900"}`},
		{"date + decimal\ndate := n as u64\ndecimal := 2\ntimestamp := 1\nuuid := 1", "u64", "5"},
	} {
		eachEngine(t, func(t *testing.T, engine kernel.Option) {
			p, st := started(t, withCycle+logicalWires+"a := "+c[0], engine)
			w, _ := p.Wire("a")
			assert.Equal(t, c[1], w.Type.String(), c[0])
			assert.Equal(t, c[2], shown(t, st, "a"), c[0])
			batch, err := st.NewBatch("a")
			require.NoError(t, err)
			_, err = batch.Fill(0, 2)
			require.NoError(t, err, c[0])
			assert.Equal(t, c[2], batch.Value(0, 1).String(), c[0])
		})
	}
}

func TestSumsOfLiteralsStayExactInInnerScopes(t *testing.T) {
	outer, err := kernel.Compile(withCycle + `rate := 1 - 0.1 * 3
tile a := "@for i in 1..2 {${(19.9 as decimal(12,2)) * rate}}"`)
	require.NoError(t, err)
	st, err := outer.NewState()
	require.NoError(t, err)
	assert.Equal(t, "13.930", shown(t, st, "a"))
}

func TestWhereComparesDecimalsAndTimes(t *testing.T) {
	got, err := firstTuples(t.Context(), `i in 1..6 where {i} > ("2.5" as decimal(2,1)) && ("2024-01-01" as date) + {i} < "2024-01-06"`)
	require.NoError(t, err)
	want, err := firstTuples(t.Context(), "i in 3..5")
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestLogicalTypesRefuseWhatDoesNotFit(t *testing.T) {
	for src, want := range map[string]string{
		`"2023-02-29" as date`:                     "not an ISO 8601",
		`"0001-01-01T00:00:00+01:00" as timestamp`: "outside the years",
		`253402300800000 as timestamp`:             "outside the years",
		`"9.995" as decimal(3,2)`:                  "out of range",
		`"1,5" as decimal(3,2)`:                    "not a number",
		`1 as decimal(19,2)`:                       "from 1 to 18 digits",
		`1 as decimal`:                             "from 1 to 18 digits",
		`"0011" as uuid`:                           "32 hex digits",
		`"[1]" as vec_str`:                         "element 0",
		`d + d`:                                    "'+' does not apply to date and date",
		`d + 1.5`:                                  "'+' does not apply to date and f64",
		`3 - d`:                                    "'-' does not apply to u64 and date",
		`t > 5`:                                    "'>' does not apply to timestamp and u64",
		`u + 1`:                                    "'+' does not apply to uuid and u64",
		`p * 0.00000000000000001`:                  "more than 18 digits after the point",
		`max(p, "20.005")`:                         "type mismatch",
		`hash(p)`:                                  "as u64",
	} {
		_, err := kernel.Compile(withCycle + logicalWires + "a := " + src)
		assert.ErrorContains(t, err, want, src)
	}
	assertFailsAt(t, 3, "9999-12-29 + 3: it is outside the years 1 to 9999", `a := ("9999-12-29" as date) + cycle`)
	assertFailsAt(t, 1, "outside the years", `a := (0 as timestamp) + cycle * 18446744073709552`)
	assertFailsAt(t, 2, "overflows decimal(18,2)", `a := (5000000000000000 as decimal(18,2)) * cycle`)
	assertFailsAt(t, 10, "out of range", `a := cycle as decimal(3,2)`)
	assertRows(t, "0001-01-02 0001-01-01 0001-01-02", "d := \"0001-01-02\" as date\na := if cycle < 2 { d - cycle } else { d }")
}

func TestDecimalArithmeticAgreesWithFractions(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	operand := func() (typ, text string) {
		if r.IntN(4) == 0 {
			return anyOf(r, "u64", "i64"), fmt.Sprint(edgeWord(r) >> 1)
		}
		p := 1 + r.IntN(18)
		s := r.IntN(min(p, 9) + 1)
		most := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(p)), nil).Int64()
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(s)), nil).Int64()
		return kernel.Decimal(p, s).String(), big.NewRat(anyOf[int64](r, 1, -1)*anyOf(r, most-1, r.Int64N(most)), unit).FloatString(s)
	}
	for range 500 {
		typeX, x := operand()
		typeY, y := operand()
		if typeX[0] != 'd' && typeY[0] != 'd' {
			continue
		}
		src := fmt.Sprintf("extern x: %s = %q\nextern y: %s = %q\nsum := x + y\nless := x - y\nproduct := x * y\nbelow := x < y", typeX, x, typeY, y)
		p, st := started(t, src)
		a, _ := new(big.Rat).SetString(x)
		b, _ := new(big.Rat).SetString(y)
		assert.Equal(t, a.Cmp(b) < 0, shown(t, st, "below") == "1", src)
		for name, want := range map[string]*big.Rat{"sum": new(big.Rat).Add(a, b), "less": new(big.Rat).Sub(a, b), "product": new(big.Rat).Mul(a, b)} {
			out, err := kernel.OutputOf[*big.Rat](p, name)
			require.NoError(t, err)
			got, err := out.Pull(st)
			limit := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(18-out.Wire().Type.Scale())), nil))
			if new(big.Rat).Abs(want).Cmp(limit) >= 0 {
				assert.ErrorContains(t, err, "overflows", src)
			} else if assert.NoError(t, err, src) {
				assert.Equal(t, want.String(), got.String(), "%s of\n%s", name, src)
			}
		}
	}
}

func TestTimesAreWrittenAsGoWritesThem(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	first, last := time.Date(1, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro(), time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
	for range 20000 {
		at, layout := time.UnixMicro(first+r.Int64N(last-first)).UTC(), "2006-01-02T15:04:05.000000Z"
		if at.Nanosecond()%1e6 == 0 {
			layout = "2006-01-02T15:04:05.000Z"
		}
		v, err := kernel.ValueOf(at)
		require.NoError(t, err)
		require.Equal(t, at.Format(layout), v.String())
	}
}

type UUID [16]byte

func TestLogicalTypesReachGo(t *testing.T) {
	p, st := started(t, logicalWires+"later := next_year(d)\nsame := same_id(u)\ncents := in_cents(p)",
		kernel.WithFunc("next_year", func(t time.Time) time.Time { return t.AddDate(1, 0, 0) }),
		kernel.WithFunc("same_id", func(u UUID) UUID { return u }),
		kernel.WithFunc("in_cents", func(x *big.Rat) string { return x.Mul(x, big.NewRat(100, 1)).RatString() }))
	assert.Equal(t, "1966-03-01T00:00:00.000Z", shown(t, st, "later"))
	assert.Equal(t, "1990", shown(t, st, "cents"))

	at := time.Date(1969, 7, 20, 22, 17, 40, 5000, time.FixedZone("", 7200))
	for name, x := range map[string]any{"t": at, "d": time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC), "p": 0.1, "u": [16]byte{15: 1}, "l": []string{"<é>"}} {
		require.NoError(t, st.SetWire(name, x), name)
	}
	assert.Equal(t, at.UTC(), pulled[time.Time](t, p, st, "t"))
	assert.Equal(t, any(time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC)), pulled[any](t, p, st, "d"))
	assert.Equal(t, "0.10", pulled[string](t, p, st, "p"))
	assert.Equal(t, UUID{15: 1}, pulled[UUID](t, p, st, "same"))
	assert.Equal(t, [16]byte{15: 1}, pulled[[16]byte](t, p, st, "u"))
	assert.Equal(t, []string{"<é>"}, pulled[[]string](t, p, st, "l"))
	for name, x := range map[string]any{"t": at.AddDate(9000, 0, 0), "d": at, "p": "1.005", "u": "x", "l": []int{1}} {
		assert.ErrorIs(t, st.SetWire(name, x), kernel.ErrTypeMismatch, name)
	}
}

func pulled[T any](t *testing.T, p *kernel.Program, st *kernel.PolydatState, name string) T {
	t.Helper()
	out, err := kernel.OutputOf[T](p, name)
	require.NoError(t, err)
	x, err := out.Pull(st)
	require.NoError(t, err)
	return x
}

func TestLogicalRowsAllocateNothing(t *testing.T) {
	const src = withCycle + `born := ("1940-01-01" as date) + hash(cycle) % 25000
seen := ("2024-01-01T00:00:00Z" as timestamp) + hash(cycle) % 31536000000
price := (hash(cycle) % 100000 / 1000.0) as decimal(12,2)
total := max(price * 3, 10)
account := hashed_uuid(cycle) as uuid`
	for _, form := range []kernel.Form{kernel.CSVForm, kernel.JSONForm} {
		next := batchEncoder(t, src, []string{"born", "seen", "price", "total", "account"}, form)
		require.NoError(t, next())
		assert.Zero(t, testing.AllocsPerRun(10, func() { _ = next() }))
	}
}
