package bulk_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pdrun/pdrun/fiber/driver/internal/loadtest"
	"github.com/pdrun/pdrun/fiber/driver/mysql/bulk"
	"github.com/pdrun/pdrun/fiber/driver/mysql/mysqltest"
	"github.com/pdrun/pdrun/fiber/driver/servertest"
	"github.com/pdrun/pdrun/fiber/driver/tableload"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// TestServer runs each test with LOAD DATA and with INSERT, on a server whose own settings would spoil a load.
func TestServer(t *testing.T) {
	servertest.Need(t, mysqltest.Missing())
	server, err := mysqltest.Start(mysqltest.Options{Flags: []string{"--default-time-zone=+05:00", "--max-error-count=0", "--max-allowed-packet=1M"}})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Stop()) })
	server.DB.SetMaxOpenConns(1)
	for _, local := range []string{"ON", "OFF"} {
		for name, test := range map[string]func(database){
			"order": testOrder, "cycles": testCycles, "names": testNames, "numbering": testNumbering, "existing rows": testExistingRows,
			"failures": testFailures, "engines": testEngines, "interrupt": testInterrupt, "values": testValues, "losses": testLosses,
			"password": testPassword, "copier": testCopier,
		} {
			t.Run("local_infile "+local+"/"+name, func(t *testing.T) {
				db := database{t, server}
				db.run(`DROP DATABASE test; CREATE DATABASE test; USE test; SET time_zone = '+00:00';
					SET GLOBAL sql_mode = 'NO_BACKSLASH_ESCAPES,EMPTY_STRING_IS_NULL', GLOBAL sql_notes = 0, GLOBAL local_infile = ` + local)
				test(db)
			})
		}
	}
}

type database struct {
	*testing.T
	server *mysqltest.Server
}

func (db database) run(statements string) {
	db.Helper()
	_, err := db.server.DB.Exec(statements)
	require.NoError(db, err)
}

// ask gives the one value of a query.
func (db database) ask(query string) string {
	db.Helper()
	text := sql.NullString{}
	require.NoError(db, db.server.DB.QueryRow(query).Scan(&text))
	if !text.Valid {
		return "NULL"
	}
	return text.String
}

func (db database) counts(tables ...string) string {
	return db.ask("SELECT concat_ws(' ', (SELECT count(*) FROM " + strings.Join(tables, "), (SELECT count(*) FROM ") + "))")
}

func (db database) load(existing tableload.Existing, sources ...tableload.Source) (tableload.Report, error) {
	return bulk.Load(db.Context(), db.server.DSN, sources, tableload.Options{Existing: existing})
}

func (db database) mustLoad(existing tableload.Existing, sources ...tableload.Source) tableload.Report {
	db.Helper()
	report, err := db.load(existing, sources...)
	require.NoError(db, err)
	return report
}

func (db database) refused(existing tableload.Existing, sources ...tableload.Source) string {
	db.Helper()
	_, err := db.load(existing, sources...)
	require.Error(db, err)
	return err.Error()
}

func (db database) source(table string, rows int, bindings ...string) tableload.Source {
	return loadtest.Source(db, table, rows, bindings...)
}

const (
	id   = "id := cycle + 1"
	shop = `CREATE TABLE users (id int AUTO_INCREMENT PRIMARY KEY, pad text);
		CREATE TABLE orders (id int PRIMARY KEY, user_id int, pad text, CONSTRAINT small CHECK (id < 9000),
			CONSTRAINT buyer FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE)`
)

// pad makes 1,000 rows fill several pieces.
var pad = fmt.Sprintf("pad := %q", strings.Repeat("x", 600))

func (db database) users() tableload.Source { return db.source("users", 1000, id, pad) }
func (db database) orders() tableload.Source {
	return db.source("orders", 1000, id, "user_id := 1000 - cycle", pad)
}

func testOrder(db database) {
	db.run(shop)
	loads := func() string {
		return db.ask("SELECT variable_value FROM information_schema.global_status WHERE variable_name = 'COM_LOAD'")
	}
	before := loads()
	assert.Equal(db, tableload.Report{Rows: 2000, Connections: 1}, db.mustLoad(tableload.Refuse, db.orders(), db.users()))
	assert.Equal(db, "1000 1000", db.counts("users", "orders"))
	assert.Equal(db, db.ask("SELECT @@local_infile") == "1", loads() != before)
}

func testCycles(db database) {
	db.run(`CREATE TABLE a (id int PRIMARY KEY, b int NOT NULL); CREATE TABLE b (id int PRIMARY KEY, a int NOT NULL REFERENCES a (id));
		ALTER TABLE a ADD CONSTRAINT to_b FOREIGN KEY (b) REFERENCES b (id); CREATE TABLE tree (id int PRIMARY KEY, up int REFERENCES tree (id));
		CREATE TABLE leaf (tree int REFERENCES tree (id))`)
	a, b, tree := db.source("a", 5, id, "b := 5 - cycle"), db.source("b", 5, id, "a := 5 - cycle"), db.source("tree", 5, id, "up := if(cycle == 4, null, cycle + 2)")
	assert.Equal(db, `table a: the foreign key constraint to_b fails: no row of b has id = "6"; nothing was loaded`,
		db.refused(tableload.Refuse, db.source("a", 5, id, "b := cycle + 2"), b))
	assert.Contains(db, db.refused(tableload.Refuse, db.source("tree", 5, id, "up := cycle + 2")), "no row of tree has")
	assert.Contains(db, db.refused(tableload.Refuse, tree, db.source("leaf", 1, "tree := 9")), "a foreign key constraint fails")
	assert.Equal(db, "0 0 0", db.counts("a", "b", "tree"))
	db.mustLoad(tableload.Refuse, a, b, tree)
	db.mustLoad(tableload.Truncate, a, b, tree)
	assert.Contains(db, db.refused(tableload.Truncate, a), "would also empty b")
	assert.Equal(db, "5 5 5", db.counts("a", "b", "tree"))

	db.run("CREATE TRIGGER grow AFTER INSERT ON tree FOR EACH ROW INSERT INTO leaf VALUES (99)")
	assert.Contains(db, db.refused(tableload.Truncate, tree), "table leaf: the foreign key constraint")
}

func testNames(db database) {
	db.run("CREATE TABLE `Or``d'er` (`Select` int, twice int AS (`Select` * 2) STORED, plan text DEFAULT 'free'); CREATE VIEW v AS SELECT 1 AS id")
	report := db.mustLoad(tableload.Refuse, db.source("test.or`d'er", 1, "twice := 7", "SELECT := 4"))
	assert.Equal(db, []string{"table Or`d'er: the column twice is generated, so the server computed it"}, report.Notes)
	assert.Equal(db, "4 8 free", db.ask("SELECT concat_ws(' ', `Select`, twice, plan) FROM `Or``d'er`"))
	assert.Contains(db, db.refused(tableload.Refuse, db.source("v", 1, id)), "has no table v")
	assert.Contains(db, db.refused(tableload.Append, db.source("Or`d'er", 1, id)), "it has no column id, only Select, twice, plan")
}

func testNumbering(db database) {
	db.run(shop)
	db.mustLoad(tableload.Refuse, db.source("users", 2000, pad))
	assert.Equal(db, "2000", db.ask("SELECT max(id) FROM users"), "the server's numbers have no gaps")
	db.mustLoad(tableload.Truncate, db.source("users", 2, "id := cycle * 5000"))
	db.run("INSERT INTO users () VALUES ()")
	assert.Equal(db, "0,5000,5001", db.ask("SELECT group_concat(id ORDER BY id) FROM users"))
}

func testExistingRows(db database) {
	db.run(shop + "; INSERT INTO users (id) VALUES (5000); INSERT INTO orders (id, user_id) VALUES (5000, 5000)")
	_, err := db.load(tableload.Refuse, db.users(), db.orders())
	assert.ErrorIs(db, err, tableload.ErrHasRows)
	assert.Contains(db, db.refused(tableload.Truncate, db.users()), "would also empty orders")
	assert.Contains(db, db.refused(tableload.Truncate, db.users(), db.source("orders", 2, "id := 1")), "nothing was loaded")
	assert.Equal(db, "1 1", db.counts("users", "orders"))
	db.mustLoad(tableload.Append, db.users(), db.orders())
	assert.Equal(db, "1001 1001", db.counts("users", "orders"))
	db.mustLoad(tableload.Truncate, db.users(), db.orders())
	assert.Equal(db, "1000 1000", db.counts("users", "orders"))
}

func testFailures(db database) {
	db.run(shop + "; CREATE TABLE needs (id int, name text NOT NULL); CREATE TABLE big (v longtext)")
	for binding, want := range map[string]tableload.Error{
		"id := cycle % 999":                        {Constraint: "PRIMARY"},
		"id := cycle + 8001":                       {Constraint: "small"},
		"user_id := cycle + 2":                     {Constraint: "buyer"},
		"id := cycle + if(cycle == 990, 0.5, 0.0)": {Row: 991, Column: "id"},
		"id := if(cycle == 990, 1T, cycle)":        {Row: 991, Column: "id"},
	} {
		bindings := []string{binding, pad}
		if !strings.HasPrefix(binding, "id") {
			bindings = append(bindings, id)
		}
		_, err := db.load(tableload.Refuse, db.users(), db.source("orders", 1000, bindings...))
		got, ok := errors.AsType[*tableload.Error](err)
		require.True(db, ok, err)
		want.Table, want.Err = "orders", got.Err
		assert.Equal(db, want, *got, err)
		assert.Equal(db, "0 0", db.counts("users", "orders"))
	}
	assert.Contains(db, db.refused(tableload.Refuse, db.source("needs", 2, id)), "column name: Field 'name' doesn't have a default value")

	// A value may be longer than a packet only with LOAD DATA, and is never cut.
	long := db.source("big", 1, `v := ""`)
	long.Write = func(_ context.Context, w io.Writer) error {
		_, err := io.WriteString(w, strings.Repeat("x", 2<<20)+"\n")
		return err
	}
	if _, err := db.load(tableload.Refuse, long); err != nil {
		assert.ErrorContains(db, err, "max_allowed_packet")
	} else {
		assert.Equal(db, "2097152", db.ask("SELECT length(v) FROM big"))
	}
}

func testEngines(db database) {
	for _, engine := range []string{"MyISAM", "Aria"} {
		db.run("CREATE OR REPLACE TABLE users (id int PRIMARY KEY, pad text) ENGINE = " + engine)
		assert.Regexp(db, "Duplicate entry .*; nothing was loaded", db.refused(tableload.Refuse, db.source("users", 1000, "id := cycle % 999", pad)))
		assert.Equal(db, "0", db.counts("users"))
		db.mustLoad(tableload.Refuse, db.users())
		assert.Contains(db, db.refused(tableload.Truncate, db.users()), "its engine "+engine+" could not take back")
		assert.Equal(db, "1000", db.counts("users"))
	}

	db.run("DELETE FROM users")
	users := db.users()
	write := users.Write
	users.Write = func(ctx context.Context, w io.Writer) error {
		_, err := db.server.DB.Exec("INSERT INTO users (id) VALUES (5000)")
		return errors.Join(err, write(ctx, w), errors.New("no more"))
	}
	assert.Contains(db, db.refused(tableload.Refuse, users), "some loaded rows may stay in users")
	assert.Equal(db, "1", db.counts("users WHERE id = 5000"))
}

func testInterrupt(db database) {
	db.run(shop + "; INSERT INTO users (id) VALUES (5000)")
	ctx, cancel := context.WithCancel(db.Context())
	defer cancel()
	opts := tableload.Options{Existing: tableload.Truncate, Progress: func(uint64) { cancel() }}
	_, err := bulk.Load(ctx, db.server.DSN, []tableload.Source{db.users()}, opts)
	assert.ErrorIs(db, err, context.Canceled)
	assert.ErrorContains(db, err, "nothing was loaded")
	assert.Equal(db, "5000", db.ask("SELECT group_concat(id) FROM users FOR UPDATE NOWAIT"))
}

func testPassword(db database) {
	for _, password := range []string{"hunter2", "hunter2/x", "hunter2%"} {
		_, err := bulk.Load(db.Context(), strings.Replace(db.server.DSN, db.server.Password, password, 1), nil, tableload.Options{})
		require.Error(db, err)
		assert.NotContains(db, err.Error(), "hunter2")
	}
}
