package bulk_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pdrun/pdrun/fiber/driver/internal/loadtest"
	"github.com/pdrun/pdrun/fiber/driver/postgres/bulk"
	"github.com/pdrun/pdrun/fiber/driver/postgres/pgtest"
	"github.com/pdrun/pdrun/fiber/driver/servertest"
	"github.com/pdrun/pdrun/fiber/driver/tableload"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// TestServer shares one cluster, since making one takes most of the time.
func TestServer(t *testing.T) {
	_, missing := pgtest.Program("initdb")
	servertest.Need(t, missing)
	cluster, err := pgtest.Start()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, cluster.Stop()) })
	conn, err := pgconn.Connect(t.Context(), cluster.DSN)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	for name, test := range map[string]func(database){
		"order": testOrder, "cycles": testCycles, "names": testNames, "sequences": testSequences, "existing rows": testExistingRows,
		"failures": testFailures, "other sessions": testOtherSessions, "interrupt": testInterrupt, "triggers": testTriggers,
		"values": testValues, "losses": testLosses, "password": testPassword,
	} {
		t.Run(name, func(t *testing.T) {
			db := database{t, cluster.DSN, conn}
			db.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
			test(db)
		})
	}
}

type database struct {
	*testing.T
	dsn  string
	conn *pgconn.PgConn
}

// sql gives the values in the last statement's rows, with spaces between them.
func (db database) sql(text string) string {
	db.Helper()
	results, err := db.conn.Exec(db.Context(), text).ReadAll()
	require.NoError(db, err)
	var values []string
	for _, row := range results[len(results)-1].Rows {
		for _, v := range row {
			values = append(values, string(v))
		}
	}
	return strings.Join(values, " ")
}

func (db database) counts(tables ...string) string {
	return db.sql("SELECT (SELECT count(*) FROM " + strings.Join(tables, "), (SELECT count(*) FROM ") + ")")
}

func (db database) load(existing tableload.Existing, sources ...tableload.Source) (tableload.Report, error) {
	return bulk.Load(db.Context(), db.dsn, sources, tableload.Options{Existing: existing, Connections: 3})
}

func (db database) mustLoad(existing tableload.Existing, sources ...tableload.Source) tableload.Report {
	db.Helper()
	report, err := db.load(existing, sources...)
	require.NoError(db, err)
	return report
}

func (db database) source(table string, rows int, bindings ...string) tableload.Source {
	return loadtest.Source(db, table, rows, bindings...)
}

const (
	id   = "id := cycle + 1"
	shop = `CREATE TABLE users (id serial PRIMARY KEY, pad text);
		CREATE TABLE orders (id int PRIMARY KEY CONSTRAINT small CHECK (id < 9000), user_id int CONSTRAINT buyer REFERENCES users ON DELETE CASCADE, pad text)`
)

// pad makes 3,000 rows fill several pieces.
var pad = fmt.Sprintf("pad := %q", strings.Repeat("x", 600))

func (db database) users() tableload.Source { return db.source("users", 3000, id, pad) }

func testOrder(db database) {
	db.sql(shop + `; CREATE TABLE events (id int, order_id int) PARTITION BY RANGE (id);
		CREATE TABLE early PARTITION OF events FOR VALUES FROM (0) TO (4); CREATE TABLE late PARTITION OF events DEFAULT;
		ALTER TABLE late ADD FOREIGN KEY (order_id) REFERENCES orders;
		CREATE TABLE numbered (id int GENERATED ALWAYS AS IDENTITY, n int, twice int GENERATED ALWAYS AS (2 * n) STORED, pad text)`)
	report := db.mustLoad(tableload.Refuse, db.source("events", 10, id, "order_id := id"), db.source("orders", 3000, id, "user_id := 3001 - id", pad),
		db.users(), db.source("numbered", 3000, "n := cycle + 1", "twice := 7", pad))
	assert.Equal(db, "3000 3000 3 7", db.counts("users", "orders", "early", "late"))
	assert.Equal(db, "3000", db.counts("numbered WHERE id = n AND twice = 2 * n"))
	assert.EqualValues(db, 9010, report.Rows)
	assert.Greater(db, report.Connections, 1)
	assert.Equal(db, []string{"table numbered: the column twice is generated, so the server computed it"}, report.Notes)
}

func testCycles(db database) {
	db.sql("CREATE TABLE people (id int PRIMARY KEY, boss int NOT NULL REFERENCES people, pad text)")
	db.mustLoad(tableload.Refuse, db.source("people", 3000, id, "boss := 3001 - id", pad))
	assert.Equal(db, "3000", db.counts("people"))
	for _, key := range []string{"NOT NULL REFERENCES staff", "REFERENCES staff", "NOT NULL REFERENCES staff DEFERRABLE INITIALLY DEFERRED"} {
		db.sql(`DROP TABLE IF EXISTS store, staff, till; CREATE TABLE store (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY);
			CREATE TABLE staff (id int PRIMARY KEY, store int NOT NULL REFERENCES store); CREATE TABLE till (staff int REFERENCES staff);
			ALTER TABLE store ADD manager int ` + key)
		till, staff := db.source("till", 5, "staff := cycle + 1"), db.source("staff", 6, id, "store := cycle % 2 + 1")
		_, err := db.load(tableload.Refuse, till, staff, db.source("store", 2, id, "manager := id + 5"))
		assert.ErrorContains(db, err, `table store: insert or update on table "store" violates foreign key constraint "store_manager_fkey"`)
		assert.Equal(db, "0 0 0", db.counts("store", "staff", "till"))
		db.mustLoad(tableload.Refuse, till, staff, db.source("store", 2, id, "manager := id + 4"))
		assert.Equal(db, "5 6", db.sql("SELECT manager FROM store ORDER BY id"))
		assert.Equal(db, "6 5", db.counts("staff", "till"))
	}
}

func testNames(db database) {
	db.sql(`CREATE SCHEMA "My Shop"; CREATE TABLE "My Shop"."Order" ("ID" int, "user" int); CREATE TABLE "Ab" (id int); CREATE TABLE ab (id int)`)
	db.mustLoad(tableload.Refuse, db.source("my shop.order", 2, id, "user := 1"), db.source("Ab", 3, id), db.source("public.ab", 4, id))
	assert.Equal(db, "2 3 4", db.counts(`"My Shop"."Order"`, `"Ab"`, "ab"))
	for want, sources := range map[string][]tableload.Source{
		"no table Order, but it has My Shop.Order": {db.source("Order", 1, id)},
		"fits each of the tables":                  {db.source("AB", 1, id)},
		"no table none":                            {db.source("none", 1, id)},
		"table ab: it has no column n, only id":    {db.source("ab", 1, "n := 1")},
		"table ab is named twice":                  {db.source("ab", 1, id), db.source("public.ab", 1, id)},
	} {
		_, err := db.load(tableload.Append, sources...)
		assert.ErrorContains(db, err, want)
	}
}

func testSequences(db database) {
	db.sql(`CREATE SEQUENCE loose; CREATE SEQUENCE ahead START 500; CREATE SEQUENCE down INCREMENT -1; CREATE SEQUENCE late; CREATE SEQUENCE short MAXVALUE 50;
		CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY, one serial, a int DEFAULT nextval('loose'), b int DEFAULT nextval('ahead'),
			c int DEFAULT nextval('down'), d numeric DEFAULT nextval('late'::text), e int DEFAULT nextval('short'))`)
	db.mustLoad(tableload.Refuse, db.source("t", 3, id, "one := 1", "a := id * 2", "b := id", "c := (0 as i64) - (id as i64)", "d := id", "e := id * 20"))
	assert.Equal(db, "4 2 7 500 -4 4 41", db.sql("INSERT INTO t DEFAULT VALUES RETURNING *"))
}

func testExistingRows(db database) {
	db.sql(shop + "; CREATE TABLE heirs () INHERITS (users); INSERT INTO heirs VALUES (7); INSERT INTO users VALUES (9000); INSERT INTO orders VALUES (1, 9000)")
	_, err := db.load(tableload.Refuse, db.users())
	assert.ErrorIs(db, err, tableload.ErrHasRows)
	_, err = db.load(tableload.Truncate, db.users())
	assert.ErrorContains(db, err, "emptying users would also empty orders")
	for _, existing := range []tableload.Existing{tableload.Append, tableload.Truncate} {
		_, err = db.load(existing, db.users(), db.source("orders", 2, "id := cycle + 2", "user_id := 5000"))
		assert.ErrorContains(db, err, `"buyer"`)
		assert.Equal(db, "9000 1", db.sql("SELECT id FROM ONLY users UNION ALL SELECT id FROM orders"))
	}
	db.mustLoad(tableload.Append, db.users())
	assert.Equal(db, "3001 9001", db.sql("SELECT count(*), nextval('users_id_seq') FROM ONLY users"))
	db.mustLoad(tableload.Truncate, db.source("users", 5, id), db.source("orders", 2, id))
	assert.Equal(db, "5 2 1", db.counts("ONLY users", "orders", "heirs"))
	db.sql("DELETE FROM orders")
	db.mustLoad(tableload.Truncate, db.source("users", 4, id))
	assert.Equal(db, "4 9002", db.sql("SELECT count(*), nextval('users_id_seq') FROM ONLY users"))
}

func testFailures(db database) {
	db.sql(shop)
	for _, c := range []struct {
		id, user, constraint string
		row                  uint64
	}{
		{"id := cycle + 1", "user_id := id + 1", "buyer", 0},
		{"id := cycle + 6500", "user_id := 1", "small", 2501},
		{"id := cycle % 2999", "user_id := 1", "orders_pkey", 0},
	} {
		for _, connections := range []int{1, 3} {
			orders := db.source("orders", 3000, c.id, c.user, pad)
			if c.row > 0 {
				orders = db.source("orders", int(c.row), c.id, c.user, pad)
			}
			_, err := bulk.Load(db.Context(), db.dsn, []tableload.Source{db.users(), orders}, tableload.Options{Connections: connections})
			e, ok := errors.AsType[*tableload.Error](err)
			require.True(db, ok, err)
			assert.Equal(db, "orders "+c.constraint, e.Table+" "+e.Constraint)
			assert.True(db, c.row == 0 || c.row == e.Row, err)
			assert.ErrorContains(db, err, "nothing was loaded")
			assert.Equal(db, "0 0 f", db.counts("users", "orders")+" "+db.sql("SELECT is_called FROM users_id_seq"))
		}
	}
}

// after makes a source do something once it has written its rows.
func after(s tableload.Source, then func() error) tableload.Source {
	write := s.Write
	s.Write = func(ctx context.Context, w io.Writer) error { return errors.Join(write(ctx, w), then()) }
	return s
}

func testOtherSessions(db database) {
	db.sql(shop + "; CREATE INDEX ON orders (user_id); CREATE TABLE tree (id int PRIMARY KEY, up int REFERENCES tree)")
	_, err := db.load(tableload.Refuse, db.source("tree", 9, id, "up := 1"), db.users(), after(db.source("orders", 3000, id, "user_id := id", pad), func() error {
		db.sql("INSERT INTO users VALUES (8000); INSERT INTO orders VALUES (8001, 5)")
		return errors.New("broken")
	}))
	assert.EqualError(db, err, "table orders: broken; some loaded rows stay in users, since rows of another session may depend on them")
	assert.Equal(db, "5 8000 8001", db.sql("SELECT id FROM users UNION SELECT id FROM orders UNION SELECT id FROM tree ORDER BY 1"))
}

func testInterrupt(db database) {
	db.sql(shop)
	for _, connections := range []int{1, 3} {
		ctx, cancel := context.WithCancel(db.Context())
		orders := after(db.source("orders", 3000, id, pad), func() error { cancel(); return nil })
		_, err := bulk.Load(ctx, db.dsn, []tableload.Source{db.users(), orders}, tableload.Options{Connections: connections})
		assert.ErrorIs(db, err, context.Canceled)
		assert.ErrorContains(db, err, "nothing was loaded")
		assert.Equal(db, "0 0", db.counts("users", "orders"))
	}
}

func testTriggers(db database) {
	db.sql(shop + `; CREATE TABLE audit (id int);
		CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO audit VALUES (NEW.id); RETURN NEW; END';
		CREATE TRIGGER noted AFTER INSERT ON users FOR EACH ROW EXECUTE FUNCTION note()`)
	_, err := db.load(tableload.Refuse, db.users(), db.source("orders", 1, id, "user_id := 0"))
	assert.Error(db, err)
	assert.Equal(db, "0", db.counts("audit"))
	db.mustLoad(tableload.Refuse, db.users())
	assert.Equal(db, "3000", db.counts("audit"))
}

func testPassword(db database) {
	for _, address := range []string{
		db.dsn + "&password=hunter2", db.dsn + "&password=hunter2&sslmode=bad",
		strings.Replace(db.dsn, "@", "@hunter2@", 1),
	} {
		_, err := bulk.Load(db.Context(), address, nil, tableload.Options{})
		require.Error(db, err)
		assert.NotContains(db, fmt.Sprintf("%+v", err), "hunter2")
	}
}
