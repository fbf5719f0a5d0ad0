package cql_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/cql"
	"github.com/pdrun/pdrun/fiber/driver/cql/cqltest"
	"github.com/pdrun/pdrun/fiber/driver/drivertest"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/fiber/driver/servertest"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

const (
	password    = "s3cret-word"
	replication = " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}"
	// readsBody makes an op keep its rows.
	readsBody = `, result: "rows := body"`
)

type server struct{ *cqltest.Server }

// TestServer has all that needs Cassandra, which is slow to start.
func TestServer(t *testing.T) {
	servertest.Need(t, cqltest.Missing())
	started, err := cqltest.Start(cqltest.Options{Guarded: true})
	require.NoError(t, err)
	defer func() { assert.NoError(t, started.Stop()) }()
	s := server{started}
	s.exec(t, "CREATE ROLE tester WITH LOGIN = true AND PASSWORD = '"+password+"'", "CREATE KEYSPACE k"+replication)
	t.Run("values", s.testValues)
	t.Run("literals", s.testLiterals)
	t.Run("tuples", s.testTuples)
	t.Run("pages", s.testPages)
	t.Run("conditions", s.testConditions)
	t.Run("batches", s.testBatches)
	t.Run("errors", s.testErrors)
	t.Run("logins", s.testLogins)
	t.Run("new keyspace", s.testNewKeyspace)
	t.Run("sent once", s.testSentOnce)
	t.Run("repeats", s.testRepeats)
	t.Run("conformance", s.testConformance)
}

func (s server) exec(t *testing.T, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		require.NoError(t, s.Session.Query(statement).Exec(), statement)
	}
}

func (s server) count(t *testing.T, table string) (n int) {
	t.Helper()
	require.NoError(t, s.Session.Query("SELECT count(*) FROM "+table).Scan(&n))
	return n
}

func (s server) op(t *testing.T, fields string, settings ...string) *workload.Op {
	t.Helper()
	return load(t, fields, append([]string{"hosts=" + s.Address, "username=tester", "password=" + password, "keyspace=k"}, settings...)...)
}

// calls opens one session, and gives a function that performs one of its ops with a value for every hole.
func calls(t *testing.T, ops ...*workload.Op) func(op int, v any) (driver.Reply, error) {
	t.Helper()
	session := optest.Open(t, cql.New(), ops...)
	return func(op int, v any) (driver.Reply, error) {
		return session.Do(t.Context(), op, optest.Args(t, ops[op], v))
	}
}

func (s server) testPages(t *testing.T) {
	s.exec(t, "CREATE TABLE k.pages (p int, c int, PRIMARY KEY (p, c))")
	for c := range 5 {
		s.exec(t, fmt.Sprintf("INSERT INTO k.pages (p, c) VALUES (1, %d)", c))
	}
	const all, query = `[{"c":0},{"c":1},{"c":2},{"c":3},{"c":4}]`, `prepared: "SELECT c FROM pages WHERE p = {v}", page_size: 2`
	do := calls(t, s.op(t, query+readsBody, "max_body="+strconv.Itoa(len(all))), s.op(t, query, "max_body=1"),
		s.op(t, query+readsBody, "max_body="+strconv.Itoa(len(all)-1)))
	reply, err := do(0, 1)
	require.NoError(t, err)
	assert.Equal(t, driver.Reply{Body: []byte(all), Columns: []string{"c"}, Count: 5, Counted: true}, reply)
	reply, err = do(0, 2)
	require.NoError(t, err)
	assert.Equal(t, driver.Reply{Body: []byte("[]"), Columns: []string{"c"}, Counted: true}, reply)
	reply, err = do(1, 1)
	require.NoError(t, err)
	assert.EqualValues(t, 5, reply.Count)
	_, err = do(2, 1)
	assert.False(t, optest.Failure(t, err, "BodyTooLarge").Retryable)
}

func (s server) testConditions(t *testing.T) {
	s.exec(t, "CREATE TABLE k.claims (id int PRIMARY KEY)")
	const claim = `prepared: "INSERT INTO claims (id) VALUES ({v}) IF NOT EXISTS"`
	do := calls(t, s.op(t, claim), s.op(t, claim+`, result: "won := count"`), s.op(t, claim+", batch: 1"),
		s.op(t, claim+", metrics: {n: count}"))
	for _, want := range []uint64{1, 0} {
		reply, err := do(1, 7)
		require.NoError(t, err)
		assert.Equal(t, want, reply.Count)
	}
	for _, op := range []int{0, 2, 3} {
		_, err := do(op, op)
		require.NoError(t, err)
		_, err = do(op, op)
		assert.False(t, optest.Failure(t, err, "NotApplied").Retryable)
	}
}

func (s server) testBatches(t *testing.T) {
	s.exec(t, "CREATE TABLE k.wide (id text PRIMARY KEY, pad text)")
	const rows = 500
	insert := `batch: 501, prepared: "INSERT INTO wide (id, pad) VALUES ({v}, '` + strings.Repeat("x", 200) + `{v}')"`
	var args []kernel.Value
	for i := range rows {
		v, err := kernel.ValueOf(strconv.Itoa(i))
		require.NoError(t, err)
		args = append(args, v, v)
	}
	session := optest.Open(t, cql.New(), s.op(t, insert), s.op(t, insert+", max_batch_size: cql_server_batch_limit(cql_session(cql_session_key))"),
		s.op(t, insert+", batchtype: logged, max_batch_size: 1KiB"))
	_, err := session.Do(t.Context(), 0, args)
	require.ErrorContains(t, optest.Failure(t, err, "InvalidQuery"), "too large")
	reply, err := session.Do(t.Context(), 1, args)
	require.NoError(t, err)
	assert.EqualValues(t, rows, reply.Count)
	leveled := s.op(t, `batch: 2, consistency: "{v}", prepared: "INSERT INTO wide (id) VALUES ({v})"`)
	_, err = optest.Open(t, cql.New(), leveled).Do(t.Context(), 0, append(optest.Args(t, leveled, "ONE"), optest.Args(t, leveled, "ALL")...))
	require.ErrorContains(t, optest.Failure(t, err, "BindError"), "share one 'consistency'")
	assert.Equal(t, rows, s.count(t, "k.wide"))
	_, err = session.Do(t.Context(), 2, append(args, kernel.Value{}, args[0]))
	assert.ErrorContains(t, err, "the earlier batches of these cycles were applied")
}

func (s server) testErrors(t *testing.T) {
	s.exec(t, "CREATE TABLE k.faults (id int PRIMARY KEY)")
	const read = `prepared: "SELECT * FROM faults", consistency: "{v}"`
	do := calls(t, s.op(t, "raw: SELEC"), s.op(t, "prepared: SELECT * FROM absent"), s.op(t, "raw: CREATE TABLE faults (id int PRIMARY KEY)"), s.op(t, read))
	for op, name := range []string{"SyntaxError", "InvalidQuery", "AlreadyExists", "Unavailable"} {
		_, err := do(op, "three")
		assert.Equal(t, name == "Unavailable", optest.Failure(t, err, name).Retryable)
	}
	_, err := do(3, "ONE")
	require.NoError(t, err)
	_, err = do(3, "MOST")
	assert.False(t, optest.Failure(t, err, "BindError").Retryable)
}

func (s server) testLogins(t *testing.T) {
	const query = `raw: "SELECT ssl_enabled FROM system_views.clients"` + readsBody
	body, err := optest.Do(t, cql.New(), s.op(t, query, "ca_file="+s.CertFile), nil)
	require.NoError(t, err)
	assert.Contains(t, body, "true")
	_, err = optest.Do(t, cql.New(), s.op(t, query, "tls=true"), nil)
	require.ErrorContains(t, optest.Failure(t, err, "ConnectionError"), "certificate")
	_, err = optest.Do(t, cql.New(), s.op(t, query, "datacenter=moon"), nil)
	require.ErrorContains(t, err, "no node is in the datacenter 'moon'")
	_, err = optest.Do(t, cql.New(), s.op(t, query, "password=wrong-word"), nil)
	assert.NotContains(t, optest.Failure(t, err, "AuthenticationError").Error(), "wrong-word")
	_, err = optest.Do(t, cql.New(), s.op(t, query, "username=", "password="), nil)
	assert.False(t, optest.Failure(t, err, "AuthenticationError").Retryable)
	_, err = optest.Do(t, cql.New(), s.op(t, "raw: SELECT * FROM t '"+password+"'"), nil)
	assert.NotContains(t, optest.Failure(t, err, "SyntaxError").Error(), password)
}

func (s server) testNewKeyspace(t *testing.T) {
	do := calls(t, s.op(t, `raw: "CREATE TABLE t (id int PRIMARY KEY)"`, "keyspace=Later"), s.op(t, `raw: "CREATE KEYSPACE Later`+replication+`"`, "keyspace=Later"))
	_, err := do(0, nil)
	require.ErrorContains(t, err, "the keyspace 'later' does not exist")
	for _, op := range []int{1, 0} {
		_, err = do(op, nil)
		require.NoError(t, err)
	}
	assert.Zero(t, s.count(t, "later.t"))
}

const echo = `prepared: "SELECT (text)'<<{v}>> {n}' AS echo FROM system.local"`

func (s server) testSentOnce(t *testing.T) {
	p := startProxy(t, s.Address)
	through := "hosts=" + p.address
	do := calls(t, s.op(t, strings.Replace(echo, "{n}", "lost!", 1)+", timeout: 300ms, idempotent: false", through),
		s.op(t, strings.Replace(echo, "{n}", "cut!", 1), through), s.op(t, echo, through))
	_, err := do(0, "a")
	assert.False(t, optest.Failure(t, err, "Timeout").Retryable)
	_, err = do(1, "b")
	assert.True(t, optest.Failure(t, err, "ConnectionError").Retryable)
	require.Eventually(t, func() bool { _, err := do(2, "c"); return err == nil }, 20*time.Second, 20*time.Millisecond)
	tokens, _ := p.received()
	assert.Equal(t, []string{"a", "b", "c"}, tokens)
}

// testRepeats loses each write on its way, so the adapter cannot know whether it was applied.
func (s server) testRepeats(t *testing.T) {
	through := "hosts=" + startProxy(t, s.Address).address
	cases := []struct {
		write, more string
		retried     bool
	}{
		{"UPDATE t SET n = n + 1", "", false}, {"UPDATE t SET n = n-1", "", false}, {"UPDATE t SET n -= 1", "", false},
		{"UPDATE t SET l = [1] + l", "", false}, {"DELETE l[0] FROM t", "", false}, {"UPDATE t SET n = 1 IF n = 0", "", false},
		{"INSERT INTO t (k) VALUES (now())", "", false}, {"UPDATE t SET {v!}", "", false}, {"{v}", "", false},
		{"BEGIN COUNTER BATCH UPDATE t SET n = n + 1; APPLY BATCH", "", false}, {"UPDATE t SET s = s + {1}", ", idempotent: true", true},
		{"UPDATE t SET n = -1, m[1] = 'if +', l = [-1]", "", true}, {"INSERT INTO {v} (k, l) VALUES (-1, [1])", "", true},
		{"SELECT n + 1, now() FROM t", "", true}, {"CREATE TABLE IF NOT EXISTS t", "", true},
	}
	var ops []*workload.Op
	for _, c := range cases {
		ops = append(ops, s.op(t, `raw: "`+c.write+` 'lost!'", timeout: 20ms`+c.more, through))
	}
	do := calls(t, ops...)
	for i, c := range cases {
		_, err := do(i, "a")
		assert.Equal(t, c.retried, optest.Failure(t, err, "Timeout").Retryable, c.write)
	}
}

func (s server) testConformance(t *testing.T) {
	p := startProxy(t, s.Address)
	op := func(after string) string {
		return "{" + strings.NewReplacer("{v}", "{token}", " {n}", after).Replace(echo) + ", capture: {got: echo}}"
	}
	require.NoError(t, drivertest.Check(t.Context(), drivertest.Config{
		Driver: cql.New(), Settings: map[string]string{"hosts": p.address, "username": "tester", "password": password},
		Op: op(""), Echoes: true, SlowOp: strings.Replace(op("lost!"), "<<", "", 1), FailingOp: "{raw: SELEC}",
		Unreachable: map[string]string{"hosts": optest.DownServer(t)},
		Received:    p.received, Connections: p.connections,
	}))
}
