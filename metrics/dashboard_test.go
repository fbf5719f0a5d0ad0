package metrics_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/servertest"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// ailing is a driver whose ops are slow, and fail in a way that may be retried.
type ailing struct{}

func (ailing) Open(context.Context, []*workload.Op) (driver.Session, error) { return ailing{}, nil }
func (ailing) Close() error                                                 { return nil }

func (ailing) Do(context.Context, int, []kernel.Value) (driver.Reply, error) {
	time.Sleep(20 * time.Millisecond)
	return driver.Reply{}, &driver.Error{Name: "Busy", Retryable: true, Err: errors.New("try later")}
}

// overload runs a phase that gives every alert on ops a reason to fire, until the test ends.
func overload(t *testing.T, rt *actors.Runtime) {
	t.Helper()
	const source = "phases: {browse: {adapter: ailing, rate: 200, duration: 1h, tries: 2, errors: counter, ops: {get: {id: '{cycle}'}}}}"
	w, err := workload.Load("w.yaml", []byte(source), workload.Options{})
	require.NoError(t, err)
	run, err := rt.Root().StartWorkload(t.Context(), "shop", actors.Load{Workload: w, Drivers: map[string]driver.Driver{"ailing": ailing{}}})
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = run.Wait() }) // The end of the test has cancelled it.
}

// dashboardQueries gives the queries of the panels and of the variables, filled in as Grafana would.
func dashboardQueries(t *testing.T) (queries []string) {
	t.Helper()
	text, err := os.ReadFile("dashboard.json")
	require.NoError(t, err)
	require.True(t, gjson.ValidBytes(text))
	fill := strings.NewReplacer("$__rate_interval", "5m", "$workload", "shop", "$phase", "browse", "$scope", ".*")
	for _, expr := range gjson.GetBytes(text, "panels.#.targets.#.expr|@flatten").Array() {
		queries = append(queries, fill.Replace(expr.String()))
	}
	labelValues := regexp.MustCompile(`^label_values\((.*), (\w+)\)$`)
	for _, query := range gjson.GetBytes(text, `templating.list.#(type=="query")#.query`).Array() {
		queries = append(queries, labelValues.ReplaceAllString(fill.Replace(query.String()), `count by ($2) ($1) unless count($1)`))
	}
	require.Len(t, queries, 21)
	return queries
}

func alertQueries(t *testing.T) (queries []string) {
	t.Helper()
	text, err := os.ReadFile("alerts.yml")
	require.NoError(t, err)
	var file struct {
		Groups []struct{ Rules []struct{ Expr string } }
	}
	require.NoError(t, yaml.Unmarshal(text, &file))
	for _, group := range file.Groups {
		for _, rule := range group.Rules {
			queries = append(queries, rule.Expr)
		}
	}
	require.Len(t, queries, 4)
	return queries
}

func TestPromtoolAcceptsTheAlerts(t *testing.T) {
	servertest.NeedProgram(t, "promtool")
	t.Parallel()
	said, err := exec.CommandContext(t.Context(), "promtool", "check", "rules", "alerts.yml").CombinedOutput()
	assert.NoError(t, err, string(said))
}
