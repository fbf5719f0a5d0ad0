package cql_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// valueCase binds a value to a column. Want is the column in a reply, or empty if the value must be refused. Stored is the
// server's own JSON for it, where that differs. Raw says that a constant gives the same.
type valueCase struct {
	column       string
	v            any
	want, stored string
	raw          bool
}

func valueCases(t *testing.T) []valueCase {
	t.Helper()
	const id = "f81d4fae-7dec-11d0-a765-00a0c91e6bf6"
	of := func(expr string) kernel.Value {
		program, err := kernel.Compile("v := " + expr)
		require.NoError(t, err)
		state, err := program.NewState()
		require.NoError(t, err)
		v, err := state.Pull("v")
		require.NoError(t, err)
		return v
	}
	json := func(text string) kernel.Value { return of(fmt.Sprintf("str_to_json(%q)", text)) }
	return []valueCase{
		{"text", "it's é", `"it's é"`, "", true}, {"text", "", `""`, "", true}, {"text", nil, "null", "", true},
		{"text", 12, `"12"`, "", false}, {"text", json(`{"a":1}`), `"{\"a\":1}"`, "", true},
		{"tinyint", int8(-128), "-128", "", true}, {"tinyint", 128, "", "", false},
		{"smallint", 32767, "32767", "", true}, {"smallint", 32768, "", "", false},
		{"int", "42", "42", "", false}, {"int", 3.0, "3", "", false}, {"int", 2.5, "", "", false}, {"int", 1 << 31, "", "", false},
		{"int", json("null"), "null", "", false}, {"int", "", "", "", false},
		{"bigint", int64(math.MinInt64), "-9223372036854775808", "", true}, {"bigint", uint64(1 << 63), "", "", false},
		{"varint", uint64(math.MaxUint64), "18446744073709551615", "", true},
		{"float", 0.1, "0.1", "", true}, {"float", 1e39, "", "", false}, {"float", 1e-60, "", "", false}, {"float", 1<<24 + 1, "", "", false},
		{"double", -0.1, "-0.1", "", true}, {"double", 1<<53 + 1, "", "", false}, {"double", math.Inf(-1), `"-Inf"`, "null", true},
		{"decimal", of(`"-0.50" as decimal(12,2)`), "-0.50", "", true}, {"decimal", math.NaN(), "", "", false},
		{"boolean", true, "true", "", true}, {"boolean", 2, "", "", false},
		{"blob", []byte{0, 255}, `"0x00ff"`, "", true}, {"blob", []byte{}, `"0x"`, "", true}, {"blob", "cafe", "", "", false},
		{"text", []byte("a"), "", "", false}, {"int", []byte{0x12}, "", "", false},
		{"uuid", of(`"` + id + `" as uuid`), `"` + id + `"`, "", true}, {"uuid", id, `"` + id + `"`, "", false}, {"uuid", "x", "", "", false},
		{"inet", "::1", `"::1"`, `"0:0:0:0:0:0:0:1"`, true},
		{"timestamp", of(`"1969-12-31T23:59:59.999Z" as timestamp`), `"1969-12-31T23:59:59.999Z"`, `"1969-12-31 23:59:59.999Z"`, true},
		{"timestamp", 1500, `"1970-01-01T00:00:01.500Z"`, `"1970-01-01 00:00:01.500Z"`, true},
		{"timestamp", of(`"2024-01-01T00:00:00.000001Z" as timestamp`), "", "", false},
		{"date", of(`"1969-02-28" as date`), `"1969-02-28"`, "", true}, {"date", "2024-01-01T10:00:00Z", "", "", false},
		{"time", "13:30:00.5", `"13:30:00.5"`, `"13:30:00.500000000"`, true},
		{"duration", "-2d1h", `"-0mo2d3600000000000ns"`, `"-2d1h"`, false},
		{"list<text>", of(`split("a',b", ",")`), `["a'","b"]`, "", true}, {"list<text>", json(`["a",null]`), "", "", false},
		{"list<tinyint>", []int64{1, -2}, "[1,-2]", "", true}, {"list<tinyint>", []int64{300}, "", "", false},
		{"set<int>", json("[2,1]"), "[1,2]", "", false},
		{"map<int,frozen<list<text>>>", json(`{"2":["b"],"1":[]}`), `{"1":[],"2":["b"]}`, "", false},
		{"list<frozen<tuple<int,text>>>", json(`[[1,null]]`), `[[1,null]]`, "", false},
		{"frozen<point>", json(`{"x":1}`), `{"x":1,"y":null}`, "", false}, {"frozen<point>", json(`{"z":1}`), "", "", false},
		{"vector<float,2>", []float32{0.1, -2.5}, "[0.1,-2.5]", "", true}, {"vector<float,2>", []float64{0.1, 2.5}, "[0.1,2.5]", "", true},
		{"vector<float,2>", []float32{1}, "", "", false}, {"vector<float,2>", []float64{1, 1e39}, "", "", false},
	}
}

func (s server) testValues(t *testing.T) {
	cases := valueCases(t)
	var types, columns []string
	var ops []*workload.Op
	for _, c := range cases {
		if !slices.Contains(types, c.column) {
			name := fmt.Sprint("c", len(types))
			types, columns = append(types, c.column), append(columns, name+" "+c.column)
			write := `"UPDATE typed SET ` + name + ` = {v} WHERE id = 1"`
			ops = append(ops, s.op(t, "prepared: "+write), s.op(t, "raw: "+write),
				s.op(t, `prepared: "SELECT `+name+` AS v, toJson(`+name+`) AS stored FROM typed"`+readsBody))
		}
	}
	s.exec(t, "CREATE TYPE k.point (x int, y int)", "CREATE TABLE k.typed (id int PRIMARY KEY, "+strings.Join(columns, ", ")+")",
		"INSERT INTO k.typed (id) VALUES (1)")
	do := calls(t, ops...)
	for _, c := range cases {
		t.Run(fmt.Sprint(c.column, " ", c.v), func(t *testing.T) {
			prepared := 3 * slices.Index(types, c.column)
			check := func(op int, v any) {
				_, err := do(prepared, nil)
				require.NoError(t, err)
				if _, err = do(op, v); c.want == "" {
					assert.ErrorContains(t, optest.Failure(t, err, "BindError"), "{v}: ")
					return
				}
				require.NoError(t, err)
				reply, err := do(prepared+2, nil)
				require.NoError(t, err)
				assert.Equal(t, c.want, gjson.GetBytes(reply.Body, "0.v").Raw)
				if c.stored == "" {
					c.stored = c.want
				}
				assert.JSONEq(t, c.stored, gjson.GetBytes(reply.Body, "0.stored").Str)
			}
			if check(prepared, c.v); c.raw {
				check(prepared+1, c.v)
			}
			if captured := gjson.Parse(c.want); captured.Type == gjson.String {
				check(prepared, captured.Str)
			}
		})
	}
}

// testLiterals has wires within collections and JSON text.
func (s server) testLiterals(t *testing.T) {
	s.exec(t, `CREATE TABLE k.nested (id int PRIMARY KEY, t text, n bigint, l list<text>, s set<bigint>, m map<text, frozen<list<double>>>,
		v vector<float, 2>)`)
	const text, quoted = "a\", \"n\": 'b' \\t\n", `"a\", \"n\": 'b' \\t\n"`
	const insertJSON = `INSERT INTO nested JSON '{"id": 1, "t": "{v}", "l": [{v}], "n": {n}}'`
	const least = "-9223372036854775808"
	for _, c := range []struct{ field, write, columns, want string }{
		{"prepared", "UPDATE nested SET l = [{v}, 'x', ''] WHERE id = 1", "l", `{"l":[` + quoted + `,"x",""]}`},
		{"prepared", "UPDATE nested SET l = l + ['<{n}']WHERE id = 1", "l", `{"l":[` + quoted + `,"x","","<` + least + `"]}`},
		{"prepared", "INSERT INTO nested (id, s, t) VALUES (1, { 2, {n} }, {v})", "s, t", `{"s":[` + least + `,2],"t":` + quoted + `}`},
		{"prepared", "UPDATE nested SET s = s - { {n} } WHERE id = 1", "s", `{"s":[2]}`},
		{"prepared", "UPDATE nested SET m = { {v}: [-1.5e3], 'k': [] } WHERE id = 1", "m", `{"m":{` + quoted + `:[-1500],"k":[]}}`},
		{"prepared", "UPDATE nested SET m[{v}] = [{n}], v = [0.5, {n}] WHERE id = 1", "v", `{"v":[0.5,-9.223372e+18]}`},
		{"prepared", insertJSON, "t, l, n", `{"t":` + quoted + `,"l":[` + quoted + `],"n":` + least + `}`},
		{"raw", `UPDATE nested SET l = fromJson('["<{v}"]') WHERE id = 1`, "l", `{"l":["<` + quoted[1:] + `]}`},
		{"raw", insertJSON, "t, l", `{"t":` + quoted + `,"l":[` + quoted + `]}`},
	} {
		do := calls(t, s.op(t, fmt.Sprintf("%s: %q", c.field, c.write)), s.op(t, `prepared: "SELECT `+c.columns+` FROM nested"`+readsBody))
		_, err := do(0, text)
		require.NoError(t, err, c.write)
		reply, err := do(1, nil)
		require.NoError(t, err)
		assert.Equal(t, "["+c.want+"]", string(reply.Body), c.write)
	}
	for set, v := range map[string]any{"l = [{v}]": nil, "s = { {v} }": "x", "s = { {v}, 1.5 }": 1, "m = [{v}]": "x", "v = [{v}]": 1} {
		_, err := calls(t, s.op(t, `prepared: "UPDATE nested SET `+set+` WHERE id = 1"`))(0, v)
		assert.ErrorContains(t, optest.Failure(t, err, "BindError"), "{v}: ", set)
	}
}

// testTuples has a column that the library takes apart.
func (s server) testTuples(t *testing.T) {
	s.exec(t, "CREATE TABLE k.tuples (id int PRIMARY KEY, pair tuple<int, text>, z int)", "INSERT INTO k.tuples (id, z) VALUES (1, 9)")
	do := calls(t, s.op(t, `prepared: "SELECT * FROM tuples"`+readsBody), s.op(t, `prepared: "UPDATE tuples SET pair = ({v}, {v}) WHERE id = 1"`),
		s.op(t, `prepared: "UPDATE tuples SET pair = {v} WHERE id = 1"`))
	for _, want := range []string{`null`, `[7,"7"]`} {
		reply, err := do(0, nil)
		require.NoError(t, err)
		assert.Equal(t, `[{"id":1,"pair":`+want+`,"z":9}]`, string(reply.Body))
		_, err = do(1, 7)
		require.NoError(t, err)
	}
	_, err := do(2, "[1, 2]")
	assert.ErrorContains(t, optest.Failure(t, err, "BindError"), "write a tuple as ({a}, {b})")
}
