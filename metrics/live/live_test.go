package live

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	token          = "sesame"
	patience, beat = 30 * time.Second, 20 * time.Millisecond
)

// site is a running workload and its page.
type site struct {
	*httptest.Server
	t   *testing.T
	run *actors.Run
}

// serve runs a workload named shop against a server that answers each request with one JSON document.
func serve(t *testing.T, src string, overrides map[string]string) site {
	t.Helper()
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"id": "from-a-reply", "n": 7}`)
	}))
	t.Cleanup(target.Close)
	drivers := map[string]driver.Driver{"http": httpdriver.New()}
	all := map[string]string{"base_url": target.URL, "adapter": "http"}
	for name, text := range overrides {
		all[name] = text
	}
	w, err := workload.Load("shop.yaml", []byte(src), workload.Options{Overrides: all, Declarations: driver.Declarations(drivers)})
	require.NoError(t, err)
	rt, err := actors.Start(nil)
	require.NoError(t, err)
	run, err := rt.Root().StartWorkload(t.Context(), "shop", actors.Load{Workload: w, Drivers: drivers})
	require.NoError(t, err)
	page, err := New(rt, Options{Token: token, Drain: run.Drain})
	require.NoError(t, err)
	server := httptest.NewServer(page)
	t.Cleanup(func() {
		server.Close()
		page.Close()
		assert.NoError(t, rt.Close())
		_, _ = run.Wait()
	})
	return site{server, t, run}
}

// call sends a request with the token, and then with the headers that are given in pairs.
func (s site) call(method, path, body string, headers ...string) (code int, text string) {
	request, err := http.NewRequest(method, s.URL+path, strings.NewReader(body))
	require.NoError(s.t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	reply, err := s.Client().Do(request)
	require.NoError(s.t, err)
	defer reply.Body.Close()
	data, err := io.ReadAll(reply.Body)
	require.NoError(s.t, err)
	return reply.StatusCode, string(data)
}

func (s site) status() (st status) {
	code, text := s.call("GET", "/status", "")
	require.Equal(s.t, http.StatusOK, code, text)
	require.NoError(s.t, json.Unmarshal([]byte(text), &st))
	return st
}

// values gives each cell's value by its path.
func (s site) values() map[string]string {
	values := map[string]string{}
	for _, c := range s.status().Cells {
		if values[c.Scope+"/"+c.Name] = "None"; c.Value != nil {
			values[c.Scope+"/"+c.Name] = *c.Value
		}
	}
	return values
}

func (s site) awaitTarget(name string, rate float64) {
	require.Eventually(s.t, func() bool {
		for _, p := range s.status().Phases {
			if p.Name == name && p.TargetRate == rate {
				return true
			}
		}
		return false
	}, patience, beat)
}

const shop = `
bindings: |
  extern visits: f64 = 10
  extern users: u64 = 2
  extern label: str = "<img src=x onerror=alert(1)>"
  shared level := 3
  const fixed := 1
  pages := visits * 2
scenarios:
  default:
    - parallel: [browse, shop]
phases:
  browse: {rate: "{pages}", concurrency: "{users}", duration: 1h, ops: {look: {uri: "/{label}/{fixed}"}}}
  shop: {for_each: "region in eu,us", rate: "{level}", duration: 1h, ops: {pay: {uri: "/{region}"}}}
`

func TestWritesSteerTheRun(t *testing.T) {
	t.Parallel()
	s := serve(t, shop, map[string]string{"visits": "20"})
	for _, step := range []struct {
		path, body string
		rate       float64
	}{{"visits", "0.05K\n", 100}, {"browse/target_rate", "30", 30}, {"browse/target_rate", "None", 100}} {
		code, text := s.call("PUT", "/wires/"+step.path, step.body)
		require.Equal(t, http.StatusOK, code, text)
		s.awaitTarget("browse", step.rate)
	}
	st := s.status()
	assert.Equal(t, actors.ScopeInfo{Path: "/shop", Role: "workload"}, st.Scopes[0])
	assert.Contains(t, st.Scopes[len(st.Scopes)-2].Coordinates, "region=eu")
	assert.NotEmpty(t, st.History)
	for _, c := range st.Cells {
		if c.Name == "visits" {
			assert.Equal(t, actors.CellInfo{
				Scope: "/shop", Name: "visits", Kind: "extern", Type: "f64", Value: new("50.0"), Writable: true, Revisions: 1, Invalidations: max(c.Invalidations, 1),
			}, c)
		}
	}
	for _, write := range [][2]string{{"users", "0"}, {"browse/level", "5"}, {"shop/target_concurrency", "2"}, {"shop/label", "none"}} {
		code, text := s.call("PUT", "/wires/"+write[0], write[1])
		assert.Equal(t, http.StatusOK, code, "%s: %s", write, text)
	}
	assert.Subset(t, s.values(), map[string]string{"/shop/users": "0", "/shop/level": "5", "/shop/label": "none"})

	code, _ := s.call("POST", "/drain", "")
	assert.Equal(t, http.StatusOK, code)
	figures, err := s.run.Wait()
	require.NoError(t, err)
	assert.True(t, figures.Interrupted && s.status().Draining)
	assert.Empty(t, figures.Phases[0].Warnings)
}

func TestRefusalsChangeNothing(t *testing.T) {
	t.Parallel()
	s := serve(t, shop, nil)
	before := s.values()
	for want, writes := range map[int][][2]string{
		http.StatusBadRequest: {
			{"visits", "many"}, {"visits", ""}, {"visits", "NaN"}, {"visits", "none"}, {"visits", "-5"}, {"visits", "1e308"},
			{"users", "1.5"}, {"users", "-1"}, {"users", "1M"}, {"pages", "1"}, {"fixed", "1"}, {"browse/visits", "1"},
			{"label", strings.Repeat("x", maxValue+1)}, {"label", "\xff"},
			{"browse/target_rate", "-1"}, {"browse/target_rate", "inf"}, {"browse/target_concurrency", "1M"},
		},
		http.StatusNotFound: {{"absent", "1"}, {"absent/visits", "1"}, {"browse/absent", "1"}, {"target_rate", "1"}, {"", "1"}},
	} {
		for _, write := range writes {
			code, text := s.call("PUT", "/wires/"+write[0], write[1])
			assert.Equal(t, want, code, "%.30q: %s", write, text)
		}
	}
	for _, call := range [][2]string{{"GET", "/status"}, {"PUT", "/wires/visits"}, {"POST", "/drain"}} {
		for _, given := range []string{"", "Bearer", "Bearer sesam", "Bearer sesame2", "Basic sesame", token} {
			code, _ := s.call(call[0], call[1]+"?token="+token, "1", "Authorization", given)
			assert.Equal(t, http.StatusUnauthorized, code, "%v with %q", call, given)
		}
		code, _ := s.call(call[0], call[1], "1", "Host", "localhost.example.com")
		assert.Equal(t, http.StatusForbidden, code, call)
	}
	for _, header := range [][2]string{{"Origin", "http://example.com"}, {"Sec-Fetch-Site", "cross-site"}} {
		code, _ := s.call("POST", "/drain", "", header[0], header[1])
		assert.Equal(t, http.StatusForbidden, code, header)
	}
	assert.Equal(t, before, s.values())
	assert.False(t, s.status().Draining)
	for _, c := range s.status().Cells {
		assert.True(t, c.Revisions == 0 || !c.Writable, c.Name)
	}
	_, err := New(nil, Options{})
	assert.ErrorContains(t, err, "a token must be")
}

func TestSecretsAndCapturedTextAreMasked(t *testing.T) {
	t.Parallel()
	s := serve(t, `
params: {password: hunter22}
bindings: |
  shared session := ""
  shared copy := ""
  shared total := 0
  shared mood := "calm"
  extern greeting: str = "hello"
  extern api_key: str = "first-key"
  extern dsn: str = "none yet"
  shout := str_upper(session)
  signed := str_upper(api_key)
scenarios: {default: [login, relay, browse]}
phases:
  login: {ops: {log_in: {uri: /, capture: {session: /id, total: /n}}}}
  relay: {bindings: "copy := str_upper(session)", ops: {pass: {uri: /}}}
  browse:
    bindings: "shared late := session"
    rate: 7
    duration: 1h
    ops: {look: {uri: "/{shout}/{signed}/{copy}/{late}/{dsn}/{mood}/{greeting}/{password}"}}
`, nil)
	s.awaitTarget("browse", 7)
	for path, text := range map[string]string{"api_key": "second-key", "greeting": "hello hunter22", "dsn": "postgres://ada:letmein@db/shop"} {
		code, _ := s.call("PUT", "/wires/"+path, text)
		require.Equal(t, http.StatusOK, code)
	}
	assert.Subset(t, s.values(), map[string]string{
		"/shop/session": "***", "/shop/copy": "***", "/shop/api_key": "***", "/shop/dsn": "***", "/shop/browse/late": "***",
		"/shop/shout": "***", "/shop/signed": "***", "/shop/greeting": "***", "/shop/total": "7", "/shop/mood": "calm",
	})
	_, text := s.call("GET", "/status", "")
	assert.NotRegexp(t, `(?i)from-a-reply|hunter22|first-key|second-key|letmein|sesame`, text)
}

func TestTextMadeFromASecretIsMasked(t *testing.T) {
	t.Parallel()
	s := serve(t, `
params: {password: hunter22}
bindings: 'shared written := ""'
phases:
  p:
    bindings: "shared first := str_upper(password)"
    rate: 7
    duration: 1h
    ops: {o: {uri: "/{first}", bindings: "written := str_upper(password)"}}
`, nil)
	s.awaitTarget("p", 7)
	assert.Subset(t, s.values(), map[string]string{"/shop/written": "***", "/shop/p/first": "***"})
}

func TestValuesOfAnyTypeMadeFromASecretAreMasked(t *testing.T) {
	t.Parallel()
	s := serve(t, `
params: {password: 424242, users: 5}
bindings: |
  extern api_key: str = "first-key"
  extern pin_secret: u64 = 777123
  const door_secret := 555111
  const derived := password * 3
  shared text := str_upper(api_key)
  shared next := pin_secret + 1
  shared folded := door_secret + 1
  shared by_node := 0
  shared by_phase := 0
  shared by_op := 0
  shared by_result := 0
  shared relayed := 0
  shared count := users
  doubled := by_phase * 2
scenarios: {default: [{bindings: "by_node := pin_secret + 2", phases: [write]}, relay, p]}
phases:
  write:
    bindings: |
      by_phase := pin_secret * 2
      each := cycle + derived
    ops: {o: {uri: /, bindings: "by_op := each + 1", result: "by_result := status + password"}}
  relay: {bindings: "relayed := by_op + 1\ncount := count + 1", ops: {o: {uri: /}}}
  p: {bindings: "shared inner := derived + 1", rate: 7, duration: 1h, ops: {o: {uri: "/{doubled}/{inner}"}}}
`, nil)
	s.awaitTarget("p", 7)
	values := s.values()
	for _, name := range strings.Fields("text next folded by_node by_phase by_op by_result relayed doubled p/inner") {
		assert.Equal(t, "***", values["/shop/"+name], name)
	}
	assert.Equal(t, "6", values["/shop/count"])
}

func TestAPhaseThatSteersItselfCanBeSteered(t *testing.T) {
	t.Parallel()
	s := serve(t, `
bindings: "extern target_rate: f64 = 1"
phases: {p: {rate: 7, duration: 1h, bindings: 'kept := control_set("rate", control("rate"))', ops: {o: {uri: "/{target_rate}"}}}}
`, nil)
	for body, want := range map[string]int{"-1": http.StatusBadRequest, "none": http.StatusOK} {
		code, text := s.call("PUT", "/wires/p/__target_rate", body)
		assert.Equal(t, want, code, text)
	}
	code, text := s.call("PUT", "/wires/p/__target_rate", "20")
	require.Equal(t, http.StatusOK, code, text)
	s.awaitTarget("p", 20)
	assert.Equal(t, "20.0", s.values()["/shop/p/__target_rate"])
}

func TestHistory(t *testing.T) {
	at := func(seconds time.Duration, errors uint64) report.Status {
		return report.Status{Phase: "p", Elapsed: seconds * time.Second, Errors: errors, Response: report.Latency{P99: 250}}
	}
	p, fresh := pointOf(at(3, 10), []report.Status{at(9, 99), at(2, 4)})
	assert.True(t, fresh)
	assert.Equal(t, point{Phase: "p", ErrorRate: 6, figures: figures{P99: 0.25}}, p)
	_, fresh = pointOf(at(3, 10), []report.Status{at(3, 10)})
	assert.False(t, fresh, "it has been seen")
	_, fresh = pointOf(at(-1, 0), nil)
	assert.False(t, fresh, "it is warming up")

	h := newHistory()
	for i := range maxPoints + 5 {
		h.add(point{ErrorRate: float64(i)}, 1)
	}
	now, rows, points := h.since(-1)
	require.Len(t, points, maxPoints)
	assert.Equal(t, []float64{5, maxPoints + 5}, []float64{points[0].ErrorRate, float64(rows)})
	_, _, points = h.since(now)
	assert.Empty(t, points)
}
