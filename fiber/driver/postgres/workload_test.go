package postgres_test

import (
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors" //nolint:depguard // Only this external test looks upward, to run whole workloads.
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/postgres"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// run runs a workload under the default policy, so that any op's final error is returned.
func run(t *testing.T, dsn, source string) error {
	t.Helper()
	_, err := runWith(t, map[string]string{"dsn": dsn}, source)
	return err
}

func runWith(t *testing.T, overrides map[string]string, source string) (*report.Report, error) {
	t.Helper()
	d := postgres.New()
	w, err := workload.Load("test.yaml", []byte(source), workload.Options{
		Overrides: overrides,
		Adapters:  driver.Adapters(map[string]driver.Driver{"postgres": d}),
	})
	if err != nil {
		return nil, err
	}
	r, err := actors.Start(nil)
	require.NoError(t, err)
	defer r.Close()
	return r.RunWorkload(t.Context(), actors.Load{Workload: w, Drivers: map[string]driver.Driver{"postgres": d}})
}

func testBank(t *testing.T, dsn string) {
	source, err := os.ReadFile("../../../testdata/examples/bank.yaml")
	require.NoError(t, err)
	require.NoError(t, run(t, dsn, string(source)))
	assert.JSONEq(t, `[{"accounts":2000,"history":200,"moved":true,"balanced":true}]`, query(t, dsn, `
		SELECT (SELECT count(*) FROM bank_accounts) AS accounts, count(*) AS history, sum(delta) <> 0 AS moved,
			sum(delta) = ALL (
				SELECT sum(balance) FROM bank_accounts UNION ALL SELECT sum(balance) FROM bank_tellers
				UNION ALL SELECT sum(balance) FROM bank_branches) AS balanced
		FROM bank_history`))
}

func testCaptures(t *testing.T, dsn string) {
	require.NoError(t, run(t, dsn, `
params: {adapter: postgres}
phases:
  echo:
    ops:
      create: CREATE TABLE echoed (low bigint, odd bigint, high numeric, words text)
      read:
        stmt: SELECT -9223372036854775807::bigint AS low, 9007199254740993 AS odd, 18446744073709551615 AS high, 'é''&%$1' AS words
        capture: {low: low, odd: odd, high: high, words: words}
      write: INSERT INTO echoed VALUES ({low}, {odd}, {high}, {words})
`))
	want := `[{"exact":"(-9223372036854775807,9007199254740993,18446744073709551615,é')"}]`
	assert.JSONEq(t, want, query(t, dsn, "SELECT (low, odd, high, left(words, 2))::text AS exact FROM echoed WHERE words = {a}", "é'&%$1"))
}

// testWireTypes stores one row with a statement and one with a copy, and finds both again by their values.
func testWireTypes(t *testing.T, dsn string) {
	require.NoError(t, run(t, dsn, `
params: {adapter: postgres}
bindings: |
  extern f: f32 = 0.1
  extern wide: f32 = 1234567.5
  extern h: f16 = 1.5
  extern i: i8 = -5
  extern u: u16 = 65535
  extern big: u128 = 7
  extern vf: vec_f32 = "[0.1,2]"
  extern vh: vec_f16 = "[1.5,2]"
  extern vi: vec_i8 = "[-1,2]"
  tiny := 1.0e-300
phases:
  insert:
    ops:
      create: CREATE TABLE typed (f real, wide numeric, h float8, i int2, u int, big numeric, vf real[], vh float8[], vi int[], tiny float8)
      insert: INSERT INTO typed VALUES ({f}, {wide}, {h}, {i}, {u}, {big}, {vf}, {vh}, {vi}, {tiny})
  load:
    ops:
      load: {copy: typed, columns: [f, wide, h, i, u, big, vf, vh, vi, tiny]}
  find:
    ops:
      find:
        stmt: SELECT FROM typed WHERE (f, wide, h, i, u, big, vf, vh, vi, tiny) = ({f}, {wide}, {h}, {i}, {u}, {big}, {vf}, {vh}, {vi}, {tiny})
        verify: count == 2
`))
	assert.JSONEq(t, `[{"f":0.1,"wide":1234567.5,"h":1.5,"i":-5,"u":65535,"big":7,"vf":"{0.1,2}","vh":"{1.5,2}","vi":"{-1,2}","tiny":1e-300}]`,
		query(t, dsn, "SELECT DISTINCT * FROM typed"))
}

func testRetry(t *testing.T, dsn string) {
	// A sequence is not rolled back, so it counts the attempts.
	query(t, dsn, `CREATE SEQUENCE attempt; CREATE TABLE tried (n bigint);
		CREATE FUNCTION conflict() RETURNS void LANGUAGE plpgsql AS $$ BEGIN
			IF currval('attempt') < 3 THEN
				RAISE USING errcode = (ARRAY['40001', '40P01'])[currval('attempt')];
			END IF;
		END $$`)
	require.NoError(t, run(t, dsn, `
params: {adapter: postgres}
phases:
  retry:
    ops:
      conflict:
        tries: 3
        transaction: ["INSERT INTO tried VALUES (nextval('attempt'))", "SELECT conflict()"]
`))
	assert.JSONEq(t, `[{"n":3}]`, query(t, dsn, "SELECT n FROM tried"))
}

func testSharedDriver(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE shared_runs (cycle bigint)")
	drivers := map[string]driver.Driver{"postgres": postgres.New()}
	w, err := workload.Load("test.yaml", []byte("phases: {p: {adapter: postgres, cycles: 10, ops: {a: {copy: shared_runs, columns: [cycle]}}}}"),
		workload.Options{Overrides: map[string]string{"dsn": dsn}, Declarations: driver.Declarations(drivers)})
	require.NoError(t, err)
	r, err := actors.Start(nil)
	require.NoError(t, err)
	defer r.Close()
	run := func() {
		_, err := r.RunWorkload(t.Context(), actors.Load{Workload: w, Drivers: drivers})
		assert.NoError(t, err)
	}
	var runs sync.WaitGroup
	runs.Go(run)
	runs.Go(run)
	runs.Wait()
	run()
	assert.JSONEq(t, `[{"count":30}]`, query(t, dsn, "SELECT count(*) FROM shared_runs"))
}
