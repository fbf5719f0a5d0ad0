package main

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// successes gives the ops of each name that a saved report counts for its last phase, which must have no error.
func successes(t *testing.T, report string) map[string]uint64 {
	t.Helper()
	figures, err := openReport(report)
	require.NoError(t, err)
	counts := map[string]uint64{}
	for _, op := range figures.Phases[len(figures.Phases)-1].Ops {
		require.Zero(t, op.Errors, op.Name)
		counts[op.Name] = op.Count
	}
	return counts
}

func TestYCSB(t *testing.T) {
	cluster := startPostgres(t)
	conn, err := pgx.Connect(t.Context(), cluster.DSN)
	require.NoError(t, err)
	defer conn.Close(t.Context())

	report := filepath.Join(t.TempDir(), "report.json")
	run := func(args ...string) result {
		return pdrun(t, "", append([]string{"run", examples + "ycsb.yaml", "dsn=" + cluster.DSN, "records=200", "operations=400", "clients=8", "--report", report}, args...)...)
	}
	table := func() (rows uint64, digest string) {
		require.NoError(t, conn.QueryRow(t.Context(), `SELECT count(*), md5(string_agg(r::text, '' ORDER BY n)) FROM ycsb_records r
			WHERE length(f0 || f1 || f2 || f3 || f4 || f5 || f6 || f7 || f8 || f9) = 1000`).Scan(&rows, &digest))
		return rows, digest
	}
	require.Zero(t, run("scenario=load").status)
	// Every read verifies that its record exists.
	for _, c := range []struct {
		scenario string
		mix      map[string]uint64
	}{
		{"a", map[string]uint64{"read": 200, "update": 200}},
		{"b", map[string]uint64{"read": 380, "update": 20}},
		{"c", map[string]uint64{"read": 400}},
		{"d", map[string]uint64{"read": 380, "insert": 20}},
		{"e", map[string]uint64{"scan": 380, "insert": 20}},
		{"f", map[string]uint64{"read": 200, "read_modify_write": 200}},
	} {
		_, before := table()
		got := run("scenario=" + c.scenario)
		require.Zero(t, got.status, got.stderr)
		assert.NotContains(t, got.stderr, "warning")
		assert.Equal(t, c.mix, successes(t, report), c.scenario)
		rows, after := table()
		assert.Equal(t, 200+c.mix["insert"], rows, c.scenario)
		if c.scenario == "c" {
			assert.Equal(t, before, after)
		}
	}

	// The latest records move on with the inserts: most reads of the last 10 stanzas of 40 are of new ones.
	got := run("scenario=d", "operations=800", "clients=1", "--trace")
	require.Zero(t, got.status, got.stderr)
	var ids []string
	for _, m := range regexp.MustCompile(`(?s)> SELECT \*.*?(user\d+)`).FindAllStringSubmatch(got.stderr, -1) {
		ids = append(ids, m[1])
	}
	require.Len(t, ids, 760)
	var fresh int
	require.NoError(t, conn.QueryRow(t.Context(), "SELECT count(*) FROM unnest($1::text[]) id JOIN ycsb_records USING (id) WHERE n >= 200", ids[570:]).Scan(&fresh))
	assert.InDelta(t, 0.7, float64(fresh)/190, 0.1)
	assert.Contains(t, run("scenario=a", "records=300").stderr, "loaded == records")
}
