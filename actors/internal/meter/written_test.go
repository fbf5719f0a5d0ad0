package meter_test

import (
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/pdrun/pdrun/actors/internal/meter"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, write(&out))
	return out.String()
}

// sweep is a run at three rates, the last of them too high. Its text is the second op's name, a coordinate and an error.
func sweep(t *testing.T, text string) *report.Report {
	t.Helper()
	r, random := &report.Report{}, rand.New(rand.NewPCG(3, 4))
	for _, rate := range []int{100, 200, 400} {
		s := spec("profile", text)
		s.Schedule = plan.Schedule{Rate: float64(rate), Duration: 6 * time.Second, Concurrency: 8}
		s.Phase.Thresholds = []plan.Threshold{{Rule: "p99 < 50ms", Percentile: 99, Limit: 50}}
		for i, x := range []any{rate, text} {
			value, err := kernel.ValueOf(x)
			require.NoError(t, err)
			s.Coords = append(s.Coords, report.CoordsOf([]scopetree.Coordinate{{Name: []string{"rate", "kind"}[i], Value: value}}, s.Redact)...)
		}
		m, served := meter.New(s, nil), min(rate, 300)
		for second := range 6 {
			for i := range served {
				service := time.Duration((0.3 + random.ExpFloat64()) * float64(1+i%2) * 5e5)
				queued := time.Duration((rate-served)*(second*served+i)) * time.Second / time.Duration(rate*served)
				if rate > served && i%20 == 0 {
					m.Shard(0).Fail(0, queued+service, service, "HttpStatus503", uint64(second*served+i), errors.New(text))
				} else {
					m.Shard(0).Record(i%2, queued+service, service, 1)
				}
			}
			m.Tick(time.Duration(second+1) * time.Second)
		}
		m.Miss(0, uint64(6*(rate-served)))
		r.Phases = append(r.Phases, m.Finish(6*time.Second, true))
	}
	return r
}

func TestJSONHasItsFieldsAndReadsBack(t *testing.T) {
	r := sweep(t, `007 "é"`)
	text := written(t, r.WriteJSON)
	for path, want := range map[string]string{
		"[version,interrupted]": "[1,false]",
		"phases.2.[name,concurrency,target_rate,achieved_rate,missed]": `["browse",8,400,300,600]`,
		"phases.0.coords":                                   `{"rate":100,"kind":"007 \"é\""}`,
		"phases.0.thresholds.0.[rule,held]":                 `["p99 < 50ms",true]`,
		"phases.0.ops.0.[name,count,errors,errors_by_name]": `["profile",300,0,{}]`,
		"phases.0.ops.0.response_ms|@keys":                  `["p50","p90","p99","p999","max"]`,
		"phases.0.ops.0.service_ms|@keys":                   `["p50","p90","p99","p999","max"]`,
	} {
		assert.Equal(t, want, gjson.Get(text, path+"|@ugly").Raw, path)
	}
	back, err := report.ReadJSON(strings.NewReader(text))
	require.NoError(t, err)
	assert.Equal(t, r, back)
}

func TestEmptyReportsAreWritten(t *testing.T) {
	r := &report.Report{}
	assert.JSONEq(t, `{"version":1,"interrupted":false,"phases":[],"not_run":0}`, written(t, r.WriteJSON))
	r.Interrupted, r.Phases = true, []*report.Phase{meter.New(spec("get"), nil).Finish(-time.Second, false)}
	assert.Contains(t, written(t, r.WriteJSON), `"coords": {}`)
	assert.Contains(t, written(t, r.WriteSummary), "interrupted\nphases:  0 completed, 0 failed, 1 stopped, 0 not run (of 1 total)\n")
	assert.NotContains(t, written(t, r.WriteHTML), "<svg")
}

func TestThePageStandsAloneAndNamesStayText(t *testing.T) {
	page := written(t, sweep(t, `"><script>hunter</script>`).WriteHTML)
	assert.Contains(t, page, "&lt;script&gt;")
	assert.NotRegexp(t, `<script|src=|href=|url\(|@import|NaN|Inf|ZgotmplZ`, page)
	assert.Contains(t, page, "] over rate</h2>")
	assert.Equal(t, 2+3*4, strings.Count(page, "<svg"))
}

func TestCoordinatesKeepSecrets(t *testing.T) {
	assert.NotContains(t, sweep(t, "hunter2").Phases[0].Coords.String(), "hunter2")
}
