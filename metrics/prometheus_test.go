package metrics_test

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver/servertest"
	"github.com/pdrun/pdrun/kernel"
)

// documented lists the manual's code blocks in one language.
func documented(t *testing.T, language string) (blocks []string) {
	t.Helper()
	page, err := os.ReadFile("../docs/metrics.md")
	require.NoError(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllSubmatch(page, -1) {
		blocks = append(blocks, string(match[1]))
	}
	return blocks
}

// startPrometheus scrapes the target with the manual's config, sped up, and returns the server's address.
func startPrometheus(t *testing.T, target string) string {
	t.Helper()
	dir, config := t.TempDir(), documented(t, "yaml")[0]
	require.Contains(t, config, "127.0.0.1:9464")
	config = strings.NewReplacer("127.0.0.1:9464", target, "5s", "200ms").Replace(config)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(config), 0o600))

	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	addr := free.Addr().String()
	require.NoError(t, free.Close())

	cmd := exec.CommandContext(t.Context(), "prometheus",
		"--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address="+addr, "--log.level=warn")
	cmd.Dir, cmd.Stderr = dir, t.Output()
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // The end of the test has killed it.
		http.DefaultClient.CloseIdleConnections()
	})
	return addr
}

// await waits until the query's largest value satisfies ok.
func await(t *testing.T, addr, query string, ok func(float64) bool) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		response, err := http.PostForm("http://"+addr+"/api/v1/query", url.Values{"query": {"max(" + query + ")"}})
		require.NoError(c, err)
		defer response.Body.Close()
		var answer struct {
			Error string
			Data  struct {
				Result []struct{ Value [2]json.Number }
			}
		}
		require.NoError(c, json.NewDecoder(response.Body).Decode(&answer))
		require.Len(c, answer.Data.Result, 1, answer.Error)
		value, err := strconv.ParseFloat(answer.Data.Result[0].Value[1].String(), 64)
		require.NoError(c, err)
		assert.True(c, ok(value), "got %v", value)
	}, time.Minute, 50*time.Millisecond, query)
}

func is(want float64) func(float64) bool { return func(got float64) bool { return got == want } }

func TestPrometheusScrapesALiveRun(t *testing.T) {
	servertest.NeedProgram(t, "prometheus")
	t.Parallel()
	rt, registry := start(t)
	target := httptest.NewServer(promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	t.Cleanup(target.Close)
	addr := startPrometheus(t, target.Listener.Addr().String())

	// The run waits at cycle 100 until Prometheus has seen it there, and then panics once.
	op := child(t, child(t, rt.Root(), "live", "shared n := 0"), "op", "n := n + 1")
	seen := make(chan struct{})
	var once sync.Once
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		_, err := op.Run(t.Context(), actors.Job{Cycles: 300, Fibers: 1,
			Each: func(ctx context.Context, cycle uint64, _ *kernel.PolydatState) error {
				if cycle == 100 {
					select {
					case <-seen:
						once.Do(func() { panic("once") })
					case <-ctx.Done():
					}
				}
				return nil
			}})
		assert.NoError(t, err)
	})
	const n = `{scope="/live",cell="n",kind="shared"}`
	await(t, addr, "pdrun_cell_revisions_total"+n, is(100))
	await(t, addr, "pdrun_cell_invalidations_total"+n, is(99))
	await(t, addr, "pdrun_fibers", is(1))

	close(seen)
	running.Wait()
	runThreeKinds(t, rt)
	for query, want := range map[string]float64{
		"pdrun_cell_revisions_total" + n:                                300,
		"pdrun_cell_invalidations_total" + n:                            298,
		`pdrun_cell_revisions_total{cell="limit",kind="extern"}`:        10,
		`pdrun_cell_invalidations_total{cell="epoch",kind="broadcast"}`: 48,
		"sum(pdrun_cycles_total)":                                       400,
		"sum(pdrun_fiber_restarts_total)":                               2,
		"pdrun_scopes":                                                  5,
	} {
		await(t, addr, query, is(want))
	}
	queries := documented(t, "promql")
	require.Len(t, queries, 5)
	for _, query := range queries {
		await(t, addr, query, func(got float64) bool { return got > 0 })
	}
	overload(t, rt)
	for _, query := range slices.Concat(dashboardQueries(t), alertQueries(t)) {
		await(t, addr, query, func(got float64) bool { return got > 0 })
	}
}

func TestPromtoolFindsNothing(t *testing.T) {
	servertest.NeedProgram(t, "promtool")
	t.Parallel()
	rt, registry := start(t)
	runThreeKinds(t, rt)
	child(t, rt.Root(), "a \"quoted\\\" name,\né}", "shared n := 0")
	page := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	require.Contains(t, page.Body.String(), `scope="/a \"quoted\\\" name,\né}"`)

	cmd := exec.CommandContext(t.Context(), "promtool", "check", "metrics")
	cmd.Stdin = page.Body
	said, err := cmd.CombinedOutput()
	assert.NoError(t, err)
	assert.Empty(t, string(said))
}
