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
