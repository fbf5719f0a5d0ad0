package postgres_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/fiber/driver/postgres"
)

// testLateCommits has each write wait at its commit until the cancel comes. With 'stays', it then commits all the same.
func testLateCommits(t *testing.T, dsn string) {
	query(t, dsn, `CREATE TABLE tardy (v text);
CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  IF NEW.v <> 'quick' THEN PERFORM pg_sleep(30); END IF; RETURN NULL;
EXCEPTION WHEN query_canceled THEN
  IF NEW.v <> 'stays' THEN RAISE; END IF; RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER linger AFTER INSERT ON tardy INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION linger()`)
	const begin, commit, insert, lone, load = 0, 1, 3, 4, 5
	const sql = "INSERT INTO tardy VALUES ({b})"
	ops := append(transaction(sql), stmt(sql), copyOp("tardy"))
	for _, op := range ops {
		with(op, dsn, "400ms")
	}
	s := optest.Open(t, postgres.New(), ops...)
	do := func(op int, args ...any) error {
		_, err := s.Do(t.Context(), op, values(t, args...))
		return err
	}
	for name, write := range map[string]func(v string) error{
		"statement": func(v string) error { return do(lone, 1, v) },
		"copy":      func(v string) error { return do(load, 1, v, 1, 1) },
		"commit": func(v string) error {
			body(t, s, begin)
			body(t, s, insert, 1, v)
			return do(commit)
		},
		"pipeline": func(v string) error {
			calls := []driver.Call{{Op: begin}, {Op: insert, Args: values(t, 1, v)}, {Op: commit}}
			return s.(driver.Pipeliner).DoAll(t.Context(), calls, func(driver.Reply) error { return nil })
		},
	} {
		require.NoError(t, write("quick"), name)
		assert.NoError(t, write("stays"), name)
		assert.ErrorContains(t, write("goes"), "Timeout", name)
		assert.JSONEq(t, `[{"v":"quick"},{"v":"stays"}]`, query(t, dsn, "SELECT v FROM tardy ORDER BY v; TRUNCATE tardy"), name)
	}
}
