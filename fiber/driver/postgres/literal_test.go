package postgres_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/postgres"
)

// testTypedLiterals holds each bound constant to what the server makes of the same constant written out.
func testTypedLiterals(t *testing.T, dsn string) {
	constants := map[string]string{
		"interval '{a}' hour to minute": "1:30", "INTERVAL'{a}'MINUTE TO SECOND": "1:30", "interval '{a}' year to month": "1-2",
		"interval '{a}' day to second (1)": "1 2:03:04.567", "interval '{a}' second(2)": "1.2345", "interval(1) '{a}'": "1.25 s",
		"interval '{a}' day to hour": "3", "interval '{a}' day to minute": "3", "interval '{a}' hour to second": "3",
		"interval '-{a}' day * 2": "3", "timestamp(0) with time zone '{a}'": "2024-01-01 10:00:00.7+02", "time (1) '{a}'": "1:02:03.45",
		"timestamp without time zone '{a}'": "2024-01-01", "now() AT TIME ZONE '{a}' IS NULL": "UTC", "double precision '{a}'": "1.5",
		"numeric(4, 1) '{a}'": "1.25", "char '{a}'": "abc", "char(2) '{a}'": "abc", "character varying(2) '{a}'": "abc", "bit '{a}'": "101",
		"bit varying '{a}'": "101", "point '({a})'": "1,2", "pg_catalog.int4 '{a}'": "7", "boolean '{a}'": "yes", "int4range '[{a})'": "1,5",
		"bytea '{a}'": "ab", "text '{a}'": "a", "regclass '{a}'": "pg_class", "tsquery '{a}'": "a & b",
	}
	for _, field := range strings.Fields("year month day hour minute second") {
		constants["interval '{a}' "+field] = "3"
	}
	for constant, text := range constants {
		sql := "SELECT (" + constant + ")::text AS v"
		assert.Equal(t, query(t, dsn, strings.ReplaceAll(sql, "{a}", text)), query(t, dsn, sql, text), constant)
	}
	assert.JSONEq(t, `[{"v":"3 days"}]`, query(t, dsn, "SELECT interval '{a}' day AS v", 3))
}

func TestSortKeys(t *testing.T) {
	for sql, refused := range map[string]bool{
		"TABLE t ORDER BY f(n, 1), {a} DESC": true, "SELECT DISTINCT ON ({a}) n FROM t": true, "TABLE t ORDER /**/ BY {a}": true,
		"TABLE t ORDER BY f(n, {a})": false, "TABLE t ORDER BY n IN ({a}, {b}), ARRAY[1, {a}, 2] LIMIT {a}": false,
		"SELECT max(n ORDER BY n), {a}": false, "SELECT 1 GROUP BY 1 UNION SELECT 1, {a}": false, "SELECT DISTINCT ON (n) n, {a}, 1": false,
	} {
		assert.Equal(t, refused, postgres.New().(driver.Checker).Check(stmt(sql)) != nil, sql)
	}
}
