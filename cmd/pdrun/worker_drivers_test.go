//go:build unix

package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/actors/remote"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/mysql/mysqltest"
	"github.com/pdrun/pdrun/fiber/driver/redis/redistest"
	"github.com/pdrun/pdrun/fiber/driver/servertest"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// onTwoWorkers runs a workload from a folder that has the given files, and the workers have not.
func onTwoWorkers(t *testing.T, files map[string]string, source string, args ...string) (result, *report.Report) {
	t.Helper()
	first, second := startWorker(t), startWorker(t)
	t.Chdir(t.TempDir())
	for name, from := range files {
		require.NoError(t, os.WriteFile(name, []byte(contents(t, from)), 0o600))
	}
	require.NoError(t, os.WriteFile("w.yaml", []byte(source), 0o600))
	got := pdrunProcess(t, append([]string{"run", "w.yaml", "--report", "r.json", "--workers", first.addr + "," + second.addr}, args...)...)
	require.Equal(t, statusOK, got.status, got.stderr)
	return got, readReport(t, "r.json")
}

func TestWorkersReachRedisWithTheCoordinatorsCertificateAndPassword(t *testing.T) {
	s := redistest.New(t, "--requirepass", "hunter2hunter2", "--tls-auth-clients", "yes")
	t.Setenv("REDIS", fmt.Sprint("rediss://:hunter2hunter2@127.0.0.1:", s.TLSPort))
	_, figures := onTwoWorkers(t, map[string]string{"c.pem": s.CertFile, "k.pem": s.KeyFile}, `
params: {adapter: redis, url: "env:REDIS", ca_file: c.pem, cert_file: c.pem, key_file: k.pem}
phases:
  add: {cycles: 100, concurrency: 4, ops: {o: {command: [INCRBY, sum, "{cycle}"]}}}
  check: {ops: {o: {pipeline: [[GET, sum]], capture: {sum: /0}, verify: 'sum == "4950"'}}}`)
	assert.Equal(t, 2, figures.Phases[0].Workers)
}

func TestWorkersReachMySQLWithTheCoordinatorsCertificateAndPassword(t *testing.T) {
	servertest.Need(t, mysqltest.Missing())
	s, err := mysqltest.Start(mysqltest.Options{TLS: true})
	require.NoError(t, err)
	defer func() { assert.NoError(t, s.Stop()) }()
	t.Setenv("DSN", s.DSN+"?ssl-ca=ca.pem")
	_, figures := onTwoWorkers(t, map[string]string{"ca.pem": s.CertFile}, `
params: {adapter: mysql, dsn: "env:DSN"}
phases:
  schema: {ops: {o: "CREATE TABLE t (id INT PRIMARY KEY)"}}
  add: {cycles: 100, concurrency: 4, ops: {o: "INSERT INTO t VALUES ({cycle})"}}`)
	var sum int
	require.NoError(t, s.DB.QueryRow("SELECT SUM(id) FROM t").Scan(&sum))
	assert.Equal(t, []int{4950, 2}, []int{sum, figures.Phases[1].Workers})
}

func TestWorkersMeasureGaugesAndRecallOnTheTestkit(t *testing.T) {
	got, figures := onTwoWorkers(t, nil, `
params: {adapter: testkit}
phases:
  search:
    cycles: 100
    concurrency: 4
    metrics: {searched: cycles_total}
    ops:
      o:
        result-body: [1, 2, 8, 9]
        metrics: {sum: {value: cycle, kind: counter}}
        evaluations: {relevancy: {actual: $, expected: '"1, 2, 3, 4"', k: 4}}
  prints: {ops: {o: "printed"}}
  queues: {ops: {o: {result-capacity: 1}}}`, "result-latency=5ms")
	assert.GreaterOrEqual(t, figures.Phases[0].Response.P50, 5.0)
	values := map[string]float64{}
	for _, g := range append(figures.Phases[0].Gauges, figures.Phases[0].Ops[0].Gauges...) {
		values[g.Name] = g.Sum
	}
	assert.Equal(t, map[string]float64{"searched": 100, "sum": 4950, "recall": 50}, values)
	assert.Equal(t, []int{2, 0, 0}, []int{figures.Phases[0].Workers, figures.Phases[1].Workers, figures.Phases[2].Workers})
	assert.Contains(t, got.stdout, "printed")
}

func TestNoDriverReadsAWorkersOwnCertificate(t *testing.T) {
	own, _, err := servertest.WriteCertificate(t.TempDir())
	require.NoError(t, err)
	server, drivers := newTarget(t, httptest.NewServer), networkDrivers(nil)
	w, err := workload.Load("w.yaml", fmt.Appendf(nil, `
phases:
  http: {adapter: http, params: {base_url: "https://%[1]s", ca_file: %[2]q}, ops: {o: {uri: /}}}
  redis: {adapter: redis, params: {url: "rediss://%[1]s", ca_file: %[2]q}, ops: {o: {command: [PING]}}}
  cql: {adapter: cql, params: {hosts: %[1]q, ca_file: %[2]q}, ops: {o: "SELECT 1"}}
  mysql: {adapter: mysql, params: {dsn: "mysql://u@%[1]s/d?ssl-ca=%[2]s"}, ops: {o: "SELECT 1"}}
  postgres: {adapter: postgres, params: {dsn: "postgres://u@%[1]s/d?sslmode=verify-full&sslrootcert=%[2]s"}, ops: {o: "SELECT 1"}}`,
		server.Listener.Addr(), own), workload.Options{Declarations: driver.Declarations(drivers)})
	require.NoError(t, err)
	rt, err := actors.Start(nil)
	require.NoError(t, err)
	defer rt.Close()
	pool, err := remote.Dial(t.Context(), remote.Config{Workers: []string{startWorker(t).addr}, Version: buildVersion(), Bundle: link.NewBundle()})
	require.NoError(t, err)
	defer pool.Close()
	for _, phase := range []string{"http", "redis", "cql", "mysql", "postgres"} {
		_, err = rt.RunWorkload(t.Context(), actors.Load{Workload: w, Drivers: drivers, Workers: pool.Workers(), Phases: []string{phase}})
		assert.Regexp(t, "(?s)worker 127.0.0.1.*does not exist", err, phase)
	}
}
