package sqllex_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

func TestControl(t *testing.T) {
	const atomic = "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; END"
	for sql, want := range map[string][2]string{
		"begin":                               {"BEGIN", "BEGIN"},
		"; /* a */ Start -- b\n Transaction;": {"START TRANSACTION", "START TRANSACTION"},
		"BEGIN WORK; INSERT INTO t VALUES(1)": {"BEGIN", "BEGIN"},
		"BEGIN; SELECT 1; END":                {"BEGIN", ""},
		"BEGIN; COMMIT WORK AND CHAIN":        {"BEGIN", "COMMIT"},
		"BEGIN; COMMIT AND NO CHAIN":          {"BEGIN", ""},
		"BEGIN; SAVEPOINT a; ROLLBACK TO a":   {"BEGIN", "BEGIN"},
		"abort":                               {"ABORT", "ABORT"},
		"END TRANSACTION":                     {"END", "END"},
		"PREPARE TRANSACTION 'a'":             {"PREPARE TRANSACTION", "PREPARE TRANSACTION"},
		"rollback work to savepoint a":        {"", "ROLLBACK WORK TO"},
		"SET TRANSACTION READ ONLY":           {"", "SET TRANSACTION"},
		"COMMIT PREPARED 'a'":                 {},
		"SELECT 'x; BEGIN', beginning":        {},
		"DO $$ BEGIN NULL; END $$":            {},
		atomic:                                {},
		atomic + "; BEGIN":                    {"BEGIN", "BEGIN"},
	} {
		assert.Equal(t, sqllex.Control{Bound: want[0], Stray: want[1]}, sqllex.Postgres().Control(sql), sql)
	}
}

func TestControlOfMySQL(t *testing.T) {
	for sql, want := range map[string][2]string{
		"create table t (a int)":                          {"CREATE", ""},
		"/*!50000 truncate t */":                          {"TRUNCATE", ""},
		"create temporary table t (a int)":                {},
		"create procedure p() begin select 1; begin; end": {"CREATE", ""},
		"begin not atomic select 1; select 2; end":        {},
		"begin":               {"BEGIN", "BEGIN"},
		"lock tables t write": {"LOCK", "LOCK"},
		"lock tables t write; delete from t; unlock tables": {"LOCK", ""},
		"xa start 'a'":       {"XA", "XA"},
		"select 1 # ; begin": {},
	} {
		assert.Equal(t, sqllex.Control{Bound: want[0], Stray: want[1]}, sqllex.MySQL().Control(sql), sql)
	}
	assert.True(t, sqllex.MySQL().WritesRows("replace into t values (1)"))
	assert.False(t, sqllex.MySQL().WritesRows("truncate t"), "it cannot be rolled back")
}
