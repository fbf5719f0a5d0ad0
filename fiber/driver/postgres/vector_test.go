package postgres_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/postgres"
	"github.com/pdrun/pdrun/fiber/driver/postgres/pgtest"
	"github.com/pdrun/pdrun/fiber/driver/servertest"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func TestPgvector(t *testing.T) {
	_, missing := pgtest.VectorProgram("initdb")
	servertest.Need(t, missing)
	cluster, err := pgtest.StartVector()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, cluster.Stop()) })
	query(t, cluster.DSN, "CREATE EXTENSION vector")
	for name, test := range map[string]func(*testing.T, string){
		"recall": testRecall, "exact vectors": testExactVectors, "session": testSession, "columns": testScoredColumns,
		"settings": testSettingsReachTheirOps,
	} {
		t.Run(name, func(t *testing.T) { test(t, cluster.DSN) })
	}
}

func testRecall(t *testing.T, dsn string) {
	set := t.TempDir()
	out, err := exec.CommandContext(t.Context(), "go", "run", "../../../testdata/examples/vectorset", "-base", "1500", set).CombinedOutput()
	require.NoError(t, err, string(out))
	source, err := os.ReadFile("../../../testdata/examples/pgvector.yaml")
	require.NoError(t, err)
	figures, err := runWith(t, map[string]string{"dsn": dsn, "dataset": set, "searches": "200", "clients": "3"}, string(source))
	require.NoError(t, err)
	require.Len(t, figures.Phases, 9)
	assert.True(t, figures.Held())
	exact, low, high := figures.Phases[2].Ops[0].Gauges[0], figures.Phases[4].Ops[0].Gauges[0], figures.Phases[8].Ops[0].Gauges[0]
	assert.Equal(t, []float64{200, 200, 1}, []float64{float64(exact.Count), exact.Sum, exact.Min})
	assert.Less(t, low.Mean(), 0.95)
	assert.Greater(t, high.Mean(), 0.99)
}

// testExactVectors holds the bits that the server has stored against those of the file.
func testExactVectors(t *testing.T, dsn string) {
	values := []float32{math.MaxFloat32, math.SmallestNonzeroFloat32, float32(math.Copysign(0, -1)), 0.1, 16777215, 7.038531e-26}
	for random := rand.New(rand.NewPCG(1, 1)); len(values) < 2000; {
		if x := math.Float32frombits(random.Uint32()); !math.IsNaN(float64(x)) && !math.IsInf(float64(x), 0) {
			values = append(values, x)
		}
	}
	file, want := []byte{2000 % 256, 2000 / 256, 0, 0}, "07d00000"
	for _, x := range values {
		bits := math.Float32bits(x)
		file, want = append(file, byte(bits), byte(bits>>8), byte(bits>>16), byte(bits>>24)), want+fmt.Sprintf("%08x", bits)
	}
	set := t.TempDir()
	require.NoError(t, os.WriteFile(set+"/base.fvec", file, 0o600))
	require.NoError(t, os.WriteFile(set+"/dataset.yaml", []byte("profiles: {default: {base_vectors: base.fvec}}"), 0o600))
	_, err := runWith(t, map[string]string{"dsn": dsn, "set": set}, `
params: {adapter: postgres, set: x}
bindings: v := vector_at(set, 0)
phases:
  bind:
    ops:
      create: CREATE TABLE exact (v vector(2000))
      insert: INSERT INTO exact VALUES ({v}), ('{v}'), ({v}::vector)
  copy: {cycles: 1, ops: {rows: {copy: exact, columns: [v]}}}
`)
	require.NoError(t, err)
	rows := gjson.Get(query(t, dsn, "SELECT encode(vector_send(v), 'hex') AS bits FROM exact"), "#.bits").Array()
	require.Len(t, rows, 4)
	for _, row := range rows {
		assert.Equal(t, want, row.Str)
	}
}

func testSession(t *testing.T, dsn string) {
	figures, err := runWith(t, map[string]string{"dsn": dsn}, `
params: {adapter: postgres}
phases:
  p:
    for_each: ef in 7, 9
    cycles: 12
    concurrency: 4
    bindings: want := ef + cycle / 30
    ops:
      read:
        ratio: 4
        session: &tuned SET hnsw.ef_search = {want!}; SELECT 1 AS other
        stmt: SELECT current_setting('hnsw.ef_search')::int AS got
        capture: {got: got}
        verify: got == want && count == 1
      break: {session: *tuned, stmt: SELECT pg_terminate_backend(pg_backend_pid()), errors: ignore}
`)
	require.NoError(t, err)
	for _, p := range figures.Phases {
		assert.EqualValues(t, 48, p.Ops[0].Rows)
		assert.EqualValues(t, 12, p.Ops[1].Errors)
	}
	for op, want := range map[string]string{
		"session: SET nothing = 1, stmt: SELECT 1":                        "42704",
		"session: 'SET work_mem = {cycle}', stmt: SELECT 1":               "{cycle!}",
		"session: BEGIN, stmt: SELECT 1":                                  "BEGIN",
		"session: SET jit = off, transaction: [SELECT 1]":                 "SET LOCAL",
		"session: SET jit = off, stmt: DELETE FROM t, verify: count == 1": "SET LOCAL",
	} {
		assert.ErrorContains(t, run(t, dsn, "ops: {o: {adapter: postgres, "+op+"}}"), want)
	}
}

func testScoredColumns(t *testing.T, dsn string) {
	const scored = `, relevancy: {actual: id, expected: "'1, 2'", k: 2}}}`
	for _, op := range []string{
		"stmt: SELECT 2 AS id", "stmt: SELECT '2'::text AS id", "stmt: SELECT 2.0::numeric AS id", "transaction: [SET LOCAL jit = off, SELECT 2 AS id]",
	} {
		figures, err := runWith(t, map[string]string{"dsn": dsn}, "ops: {o: {adapter: postgres, "+op+scored)
		require.NoError(t, err)
		assert.InDelta(t, 0.5, figures.Phases[0].Ops[0].Gauges[0].Sum, 0, op)
	}
	assert.ErrorContains(t, run(t, dsn, "ops: {o: {adapter: postgres, stmt: SELECT 1 AS key WHERE false"+scored), "no column 'id', only: key")
}

func testSettingsReachTheirOps(t *testing.T, dsn string) {
	reads := func(want string) string {
		return `stmt: "SELECT 1 WHERE current_setting('lock_timeout') = '` + want + `'", verify: count == 1`
	}
	for _, ops := range []string{
		"set: 'SET lock_timeout = {wait!}', read: {ratio: 7, " + reads("{wait}ms") + "}",
		"a: {session: SET lock_timeout = 7, " + reads("7ms") + "}, b: {" + reads("0") + "}, c: {session: SET jit = off, " + reads("0") + "}",
	} {
		const phase = "adapter: postgres, cycles: 20, concurrency: 4, bindings: wait := 1 + cycle / 8"
		assert.NoError(t, run(t, dsn, "phases: {p: {"+phase+", ops: {"+ops+"}}}"), ops)
	}
}

func TestASetThatReachesNoOpIsRefused(t *testing.T) {
	for phase, want := range map[string]string{
		"ops: {a: SET jit = off}": "reaches no op", "ops: {a: SELECT 1, b: {raw: set jit = off; SET a.b = 1}}": "reaches no op",
		"ops: {a: SET jit = off, b: {session: SET a.b = 1, stmt: SELECT 1}}": "has 'session'",
		"ops: {a: SET jit = off, b: SELECT 1, c: SET jit = on}":              "", "ops: {a: SET jit = off; SELECT 1}": "",
		"cycles: 2, ops: {a: SELECT 1, b: SET jit = off}": "",
	} {
		source := "params: {adapter: postgres}\nphases: {p: {" + phase + "}, q: {ops: {a: SELECT 1}}}"
		_, err := workload.Load("w.yaml", []byte(source), workload.Options{
			Declarations: driver.Declarations(map[string]driver.Driver{"postgres": postgres.New()}),
		})
		if want == "" {
			assert.NoError(t, err, phase)
		} else {
			assert.ErrorContains(t, err, want, phase)
		}
	}
}

func TestAThresholdTakesAnyNameOfAScore(t *testing.T) {
	w := `phases: {p: {adapter: postgres, thresholds: [mrr > 0.5, o.map.min > 0.5, NDCG > 0.5], ops: {o: {stmt: SELECT 1 AS id,
  relevancy: {actual: id, expected: "'1'", k: 1, functions: [mrr, map, NDCG]}}}}}`
	_, err := workload.Load("w.yaml", []byte(w), workload.Options{
		Declarations: driver.Declarations(map[string]driver.Driver{"postgres": postgres.New()}),
	})
	assert.NoError(t, err)
}
