package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/report"
)

const (
	examples     = "../../testdata/examples/"
	shopPassword = "correct-horse-battery"
	shopToken    = "tok-5f3a9c1d7e"
	greeting     = "params: {who: world}\nphases:\n  greet:\n    cycles: 2\n    ops: {hi: 'hi {who} {cycle}'}\n"
)

// shop is the server that shop.yaml expects. Broken, if set, may answer in place of the catalogue.
type shop struct {
	*httptest.Server
	mu       sync.Mutex
	requests []string
}

func newShop(t *testing.T, broken func(http.ResponseWriter, *http.Request) bool) *shop {
	t.Helper()
	t.Setenv("SHOP_PASSWORD", shopPassword)
	s := new(shop)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.RequestURI)
		s.mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		switch {
		case r.URL.Path == "/login" && strings.Contains(string(body), shopPassword):
			fmt.Fprintf(w, `{"token": %q}`, shopToken)
		case broken != nil && broken(w, r):
		case r.Header.Get("Authorization") != "Bearer "+shopToken:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/search":
			fmt.Fprint(w, `[{"id": 1}]`)
		default:
			fmt.Fprintf(w, `{"id": %s}`, lastName(r.URL.Path))
		}
	}))
	t.Cleanup(s.Close)
	return s
}

// take gives the requests since the last call.
func (s *shop) take() (requests []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, s.requests = s.requests, nil
	return requests
}

func (s *shop) run(t *testing.T, args ...string) result {
	t.Helper()
	return pdrun(t, "", append([]string{"run", examples + "shop.yaml", "base_url=" + s.URL, "length=100ms", "slowest=1h"}, args...)...)
}

func readReport(t *testing.T, path string) *report.Report {
	t.Helper()
	r, err := report.ReadJSON(strings.NewReader(contents(t, path)))
	require.NoError(t, err)
	return r
}

func TestWorkloadStdoutHoldsOnlyData(t *testing.T) {
	path := tempFile(t, "w.YML", greeting)
	for _, args := range [][]string{{path, "who=you"}, {"who=you", "workload=" + path}, {path, "--set", "who=you", "--engine", "interpreter"}} {
		got := pdrun(t, "", append([]string{"run"}, args...)...)
		assert.Equal(t, statusOK, got.status, got.stderr)
		assert.Equal(t, "hi you 0\nhi you 1\n", got.stdout)
		assert.Contains(t, got.stderr, "greet")
	}
}

func TestFlagsOfTheOtherKindOfFileAreRefused(t *testing.T) {
	path := tempFile(t, "w.yaml", greeting)
	for _, line := range []string{
		"run W --cycles 3", "run W --emit csv", "run W --output x", "run W --report r.txt", "run W who", "run W --phase=",
		"check W --manifest", "explain W nodes", "run - --dry-run", "run - --phase a", "run - --only-cycle 1", "run - --report r.json",
	} {
		args := strings.Fields(line)
		args[1] = strings.Replace(args[1], "W", path, 1)
		got := pdrun(t, sample, args...)
		assert.Equal(t, statusUsage, got.status, line)
		assert.Empty(t, got.stdout, line)
	}
}

func TestMistakesCostNeitherARunNorAReport(t *testing.T) {
	old := tempFile(t, "old.json", "kept")
	fresh := filepath.Join(t.TempDir(), "new.html")
	got := pdrun(t, "", "run", tempFile(t, "w.yaml", greeting), "--report", old, "--report", filepath.Join(fresh, "r.json"))
	assert.Equal(t, statusFailure, got.status)
	assert.Empty(t, got.stdout)

	for _, bad := range []string{"phases: [", "ops: {a: '{{nothing(1)}}'}"} {
		got = pdrun(t, "", "run", tempFile(t, "w.yaml", bad), "--report", old, "--report", fresh)
		assert.Equal(t, statusFailure, got.status)
		assert.Contains(t, got.stderr, "w.yaml:")
	}
	assert.Equal(t, "kept", contents(t, old))
	assert.NoFileExists(t, fresh)
}

func TestShopExample(t *testing.T) {
	s := newShop(t, nil)
	data, page := tempFile(t, "r.json", ""), tempFile(t, "r.html", "")
	got := s.run(t, "--report", data, "--report", page)
	require.Equal(t, statusOK, got.status, got.stderr)
	assert.Empty(t, got.stdout)
	assert.Len(t, s.take(), 21)
	browse := readReport(t, data).Phases[1]
	assert.Equal(t, []uint64{16, 4}, []uint64{browse.Ops[0].Count, browse.Ops[1].Count})
	assert.Contains(t, contents(t, page), "<html")

	got = s.run(t, "--dry-run")
	assert.Equal(t, statusOK, got.status, got.stderr)
	assert.Contains(t, got.stdout, "/products/6375")
	assert.NotContains(t, got.stdout, shopPassword)
	assert.Empty(t, s.take())
}

func TestCapacityExample(t *testing.T) {
	s := newShop(t, func(http.ResponseWriter, *http.Request) bool { return true })
	data := tempFile(t, "r.json", "")
	got := pdrun(t, "", "run", examples+"capacity.yaml", "base_url="+s.URL, "rates=1..1", "slowest=1h", "length=50ms", "--report", data)
	require.Equal(t, statusOK, got.status, got.stderr)
	var steps []string
	for _, p := range readReport(t, data).Phases {
		steps = append(steps, fmt.Sprintf("%s %.0f %d %d", p.Name, p.TargetRate, p.Ops[0].Count, p.Ops[0].Errors))
	}
	assert.Equal(t, []string{"ramp 400 20 0", "limit 1 1 0"}, steps)
}

func TestDeadServerGivesCountedErrorsAndAMissedThreshold(t *testing.T) {
	s := newShop(t, nil)
	s.Close()
	data := tempFile(t, "r.json", "")
	got := s.run(t, "--phase", "browse", "--report", data)
	assert.Equal(t, statusMissed, got.status, got.stderr)
	browse := readReport(t, data).Phases[0]
	assert.Equal(t, map[string]uint64{"ConnectionRefused": 16}, browse.Ops[0].ErrorsByName)
	assert.False(t, browse.Thresholds[1].Held)

	assert.Equal(t, statusFailure, s.run(t).status, "the login has the default policy, which stops")
}

func TestSecretsStayOutOfMessagesAndReports(t *testing.T) {
	s := newShop(t, func(w http.ResponseWriter, r *http.Request) bool {
		http.Error(w, fmt.Sprint("refused ", r.RequestURI, r.Header), http.StatusForbidden)
		return true
	})
	path := tempFile(t, "w.yaml", `
params: {password: "env:SHOP_PASSWORD", api_key: none}
bindings: shared token := ""
phases:
  login:
    adapter: http
    ops: {login: {method: POST, uri: /login, body: "{password}", capture: {token: /token}}}
  use:
    adapter: http
    errors: warn
    ops:
      query: {uri: "/a?t={token}&p={password}&k={api_key}"}
      header: {uri: /b, headers: {Authorization: "Bearer {token}"}, errors: stop}
`)
	data, page := tempFile(t, "r.json", ""), tempFile(t, "r.html", "")
	got := pdrun(t, "", "run", path, "base_url="+strings.Replace(s.URL, "//", "//ada:open-sesame@", 1), "api_key=key-123456",
		"--report", data, "--report", page)
	require.Equal(t, statusFailure, got.status)
	require.Contains(t, got.stderr, "replay: ")
	require.Contains(t, s.take()[1], shopToken)
	for _, secret := range []string{shopPassword, shopToken, "open-sesame", "key-123456"} {
		assert.NotContains(t, got.stderr, secret)
		assert.NotContains(t, contents(t, data), secret)
		assert.NotContains(t, contents(t, page), secret)
	}
}
