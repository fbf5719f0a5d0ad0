package bulk_test

import (
	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/fiber/driver/tableload"
)

func (db database) loadValue(typ, expression string) (tableload.Report, error) {
	db.sql("DROP TABLE IF EXISTS t; CREATE TABLE t (v " + typ + ")")
	return db.load(tableload.Refuse, db.source("t", 1, "v := "+expression))
}

func testValues(db database) {
	db.sql("CREATE TYPE mood AS ENUM ('ok', 'so so'); CREATE DOMAIN blob AS bytea; CREATE TYPE item AS (name text, price numeric(6,2))")
	for _, c := range [][3]string{
		{"text", `"a\tb\\N\n\\.é"`, "a\tb\\N\n\\.é"},
		{"text", `""`, ""},
		{"bytea", `if(cycle == 0, null, from_hex("00"))`, "NULL"},
		{"blob", `from_hex("00ff5c")`, `\x00ff5c`},
		{"bytea", `"00112233-4455-6677-8899-aabbccddeeff" as uuid`, `\x00112233445566778899aabbccddeeff`},
		{"numeric", "18446744073709551615", "18446744073709551615"},
		{"int", "cycle + 300.0", "300"},
		{"numeric(6,2)", "1.5 as decimal(9,4)", "1.50"},
		{"numeric(6,-2)", "1200", "1200"},
		{"real", "0.1 as decimal(3,2)", "0.1"},
		{"bool", "cycle == 0", "true"},
		{"timestamptz", `"2024-03-01" as date`, "2024-03-01 00:00:00+00"},
		{"timestamp(3)", `"2024-03-01T10:00:00.120+01:00" as timestamp`, "2024-03-01 09:00:00.12"},
		{"date", `"2024-03-01" as timestamp`, "2024-03-01"},
		{"jsonb", `str_to_json('{"a":"x\\ty"}')`, `{"a": "x\ty"}`},
		{"jsonb", `'["a"]' as vec_str`, `["a"]`},
		{"text[]", `'["a\\"\\\\\\t,", "NULL", ""]' as vec_str`, "{\"a\\\"\\\\\t,\",\"NULL\",\"\"}"},
		{"mood[]", `'["so so"]' as vec_str`, `{"so so"}`},
		{"int[]", `str_to_json('[[1,null],[3,4]]')`, "{{1,NULL},{3,4}}"},
		{"jsonb[]", `str_to_json('[[1],"a"]')`, `{[1],"\"a\""}`},
		{"numeric(4,2)[]", `str_to_vec_f32('[1.5,-2]')`, "{1.50,-2.00}"},
		{"int[]", `"{1,2}"`, "{1,2}"},
		{"interval year to month", `"1 year 3 months"`, "1 year 3 mons"},
		{"interval day to minute", `"2 days 01:30:00"`, "2 days 01:30:00"},
		{"daterange", `"[2024-03-01,infinity)"`, "[2024-03-01,infinity)"},
		{"tsrange", `"empty"`, "empty"},
		{"item", `'("a,1.005",1.50)'`, `("a,1.005",1.50)`},
		{"interval", `"1.5 days"`, "1 day 12:00:00"},
	} {
		report, err := db.loadValue(c[0], c[1])
		assert.NoError(db, err, c)
		assert.Empty(db, report.Notes, c)
		assert.Equal(db, c[2], db.sql("SELECT coalesce(v::text, 'NULL') FROM t"), c)
	}
}

func testLosses(db database) {
	db.sql("CREATE DOMAIN price AS numeric(6,2); CREATE TYPE item AS (name text, price price, past price[])")
	for _, c := range [][2]string{
		{"price", "1.005"}, {"numeric(6,2)", "1.005 as decimal(6,3)"}, {"numeric(6,2)", `"15e-3"`}, {"numeric(6)", "0.5"}, {"numeric(6,-2)", "1250"},
		{"money", "1.005"}, {"price[]", "str_to_vec_f32('[1,1.005]')"}, {"real", "16777217"}, {"float8", "9007199254740993"},
		{"varchar(2)", `"ab "`}, {"varchar(2)[]", `'["ab "]' as vec_str`}, {`"char"`, `"ab"`}, {"name", pad[len("pad := "):]},
		{"date", `"2024-03-01T00:00:01Z" as timestamp`}, {"timestamptz(0)", `"2024-03-01T00:00:00.5Z" as timestamp`},
		{"timestamp", `"2024-03-01 10:00:00+02"`}, {"time", `"2024-03-01 10:00:00"`}, {"interval(1)", `"00:00:00.25"`},
		{"daterange", `"[2024-03-01,2024-03-02 10:00)"`}, {"tsrange", `'["2024-03-01 10:00:00+02",)'`}, {"item", `'("a"",",1.005,)'`},
		{"item", `'(a,1,"{1,1.005}")'`}, {"item[]", `'["(a,1.005,)"]' as vec_str`},
		{"datemultirange", `'{[2024-01-01,2024-01-02), [2024-03-01,2024-03-02 10:00)}'`},
		{"interval year", `"1 year 3 months"`}, {"interval day", `"1.5 days"`}, {"interval day to hour", `"1 day 02:30"`},
	} {
		_, err := db.loadValue(c[0], c[1])
		assert.Regexp(db, `^table t, row 1, column v: ".*" would be .*; nothing was loaded$`, err, c)
	}
	report, err := db.loadValue("real", "0.123456789012")
	assert.NoError(db, err)
	assert.Equal(db, []string{"table t: the column v is a real, so floats were rounded to 32 bits"}, report.Notes)
}
