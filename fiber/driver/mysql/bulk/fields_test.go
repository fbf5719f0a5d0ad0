package bulk_test

import (
	"database/sql/driver"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/mysql/bulk"
	"github.com/pdrun/pdrun/fiber/driver/tableload"
	"github.com/pdrun/pdrun/kernel"
)

func (db database) loadValue(typ, expression string) (tableload.Report, error) {
	db.run("CREATE OR REPLACE TABLE t (v " + typ + ")")
	return db.load(tableload.Refuse, db.source("t", 1, "v := "+expression))
}

const uuid = "00112233-4455-6677-8899-aabbccddeeff"

func testValues(db database) {
	for _, c := range [][3]string{
		{"text", `"a\tb\\N\n\\.é😀'"`, "a\tb\\N\n\\.é😀'"},
		{"text", `""`, ""},
		{"text", `"NULL"`, "NULL"},
		{"text", `"\\N"`, `\N`},
		{"text CHARACTER SET latin1", `"é"`, "é"},
		{"text", `from_hex("00ff")`, "00ff"},
		{"blob", `if(cycle == 0, null, from_hex("00"))`, "NULL"},
		{"blob", `from_hex("00ff5c0a")`, "\x00\xff\\\n"},
		{"blob", `from_hex("")`, ""},
		{"varbinary(9)", `"é\t"`, "é\t"},
		{"binary(16)", `"` + uuid + `" as uuid`, "\x00\x11\x22\x33\x44\x55\x66\x77\x88\x99\xaa\xbb\xcc\xdd\xee\xff"},
		{"uuid", `"` + uuid + `" as uuid`, uuid},
		{"inet6", `"::1"`, "::1"},
		{"bit(1)", "cycle == 0", "\x01"},
		{"bit(8)", "49", "1"},
		{"bit(64)", "18446744073709551615", "\xff\xff\xff\xff\xff\xff\xff\xff"},
		{"bigint unsigned", "18446744073709551615", "18446744073709551615"},
		{"int", "cycle + 300.0", "300"},
		{"int", "300.0 as decimal(6,2)", "300"},
		{"bool", "cycle == 1", "0"},
		{"decimal(6,2)", "1.5 as decimal(9,4)", "1.50"},
		{"float", "0.1 as decimal(3,2)", "0.1"},
		{"double", "0.1 + 0.2", "0.30000000000000004"},
		{"year", "2024", "2024"},
		{"enum('2','1')", "1", "1"},
		{"set('a','b')", `"a,b"`, "a,b"},
		{"timestamp", `"2024-03-01" as date`, "2024-03-01 00:00:00"},
		{"timestamp(1)", `"2024-03-01 10:00:00.5+02"`, "2024-03-01 08:00:00.5"},
		{"datetime(3)", `"2024-03-01T10:00:00.120+01:00" as timestamp`, "2024-03-01 09:00:00.120"},
		{"datetime", `"2024-03-01T10:00:00Z"`, "2024-03-01 10:00:00"},
		{"date", `"2024-03-01" as timestamp`, "2024-03-01"},
		{"date", `"2024/3/1"`, "2024-03-01"},
		{"date", "20240301", "2024-03-01"},
		{"datetime", "20240301100000", "2024-03-01 10:00:00"},
		{"time(1)", `"-100:00:00.5"`, "-100:00:00.5"},
		{"json", `str_to_json('{"a":"x\\ty"}')`, `{"a":"x\ty"}`},
		{"json", `str_to_vec_f32('[1.5,-2]')`, "[1.5,-2.0]"},
		{"json", `'["a"]' as vec_str`, `["a"]`},
	} {
		report, err := db.loadValue(c[0], c[1])
		if assert.NoError(db, err, c) {
			assert.Empty(db, report.Notes, c)
			assert.Equal(db, c[2], db.ask("SELECT v FROM t"), c)
		}
	}
}

func testLosses(db database) {
	for _, c := range [][2]string{
		{"decimal(6,2)", "1.005"}, {"decimal(6,2)", `"15e-3"`}, {"decimal(3,2)", "10"}, {"int", "1.5"}, {"int", `"1x"`}, {"int", `""`},
		{"tinyint", "128"}, {"int unsigned", "-1"}, {"float", "16777217"}, {"double", "9007199254740993"}, {"double(5,2)", "1.234"},
		{"double", `"NaN"`}, {"float", "1e300"}, {"bit(2)", "4"}, {"bit(64)", "-1"}, {"year", "24"}, {"year", "3000"},
		{"varchar(2)", `"abc"`}, {"varchar(2)", `"ab "`}, {"text CHARACTER SET latin1", `"😀"`}, {"tinytext", pad[len("pad := "):]},
		{"binary(2)", `from_hex("00")`}, {"varbinary(1)", `from_hex("0000")`}, {"point", `"POINT(1 2)"`},
		{"enum('a','b')", "2"}, {"enum('a','b')", `"c"`}, {"enum('a','b')", `""`}, {"set('a','b')", `"3"`}, {"set('a','b')", `"a,c"`}, {"uuid", `"x"`},
		{"date", `"2024-03-01T00:00:01Z" as timestamp`}, {"date", `"2024-02-30"`}, {"date", `"0000-00-00"`}, {"date", `"2024-00-01"`},
		{"datetime", `"2024-03-01T00:00:00.5Z" as timestamp`}, {"datetime", `"2024-03-01 10:00:00+02"`}, {"timestamp", `"1960-01-01" as date`},
		{"date", `"31.12.24"`}, {"date", "240301"}, {"datetime", `"01/02/03 10:00"`}, {"timestamp", "240301100000"}, {"date", `"2403-01"`},
		{"time", `"2024-03-01 10:00:00"`}, {"time", `"2024-03-01" as date`}, {"time", `"900:00:00"`},
		{"int NOT NULL", "if(cycle == 0, null, 1)"}, {"int AUTO_INCREMENT KEY", "if(cycle == 0, null, 1)"},
		{"timestamp NOT NULL", `if(cycle == 0, null, "x")`}, {"blob NOT NULL", `if(cycle == 0, null, "x")`}, {"json", `"{a"`},
	} {
		_, err := db.loadValue(c[0], c[1])
		assert.Regexp(db, "^table t(, row 1)?(, column v: .*|: CONSTRAINT `t.v` .*); nothing was loaded$", err, c)
		assert.Equal(db, "0", db.counts("t"), c)
	}
	report, err := db.loadValue("float", "0.123456789012")
	assert.NoError(db, err)
	assert.Equal(db, []string{"table t: the column v is a float, so floats were rounded to 32 bits"}, report.Notes)
}

func testCopier(db database) {
	db.run("CREATE TABLE t (id int PRIMARY KEY, b blob, at datetime); SET sql_mode = 'NO_BACKSLASH_ESCAPES'")
	defer db.run("SET sql_mode = ''")
	var values []kernel.Value
	for _, x := range []any{1, []byte{0xff}, time.Unix(60, 0), "2", "a\\\t\r\x00", nil} {
		v, err := kernel.ValueOf(x)
		require.NoError(db, err)
		values = append(values, v)
	}
	c, err := db.server.DB.Conn(db.Context())
	require.NoError(db, err)
	err = c.Raw(func(raw any) error {
		copier, err := bulk.NewCopier(db.Context(), raw.(driver.Conn), "t", []string{"id", "b", "at"})
		if err != nil {
			return err
		}
		assert.NoError(db, copier.Copy(db.Context(), values))
		return copier.Copy(db.Context(), values)
	})
	assert.NoError(db, c.Close())
	assert.EqualError(db, err, "table t: Duplicate entry '1' for key 'PRIMARY'")
	assert.Equal(db, "1 FF 1970-01-01 00:01:00,2 615C090D00", db.ask("SELECT group_concat(concat_ws(' ', id, hex(b), at) ORDER BY id) FROM t"))
}
