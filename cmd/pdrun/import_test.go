package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// site hands out values that end in its salt, and keeps each exchange both as a line and as an entry of a HAR file.
type site struct {
	mu       sync.Mutex
	salt     string
	requests []string
	entries  []any
}

func (s *site) reply(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/login":
		if r.PostFormValue("password") == awkwardPassword {
			http.Redirect(w, r, "/home?state=state-"+s.salt, http.StatusFound)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "other", Value: "1"})
		http.SetCookie(w, &http.Cookie{Name: "XSRF-TOKEN", Value: "cookie%3D" + s.salt})
		fmt.Fprintf(w, `<html><form action="/other"><input type=hidden value='no' name=csrf></form>
			<form action="/login"><input type=hidden value='form&amp;%s' name=csrf></form>`, s.salt)
	case "/home":
		w.Header().Set("X-Next-Token", "header-"+s.salt)
		fmt.Fprintf(w, `<html><meta name="csrf-token" content="meta-%s"><script>a = {nonce: "script-%[1]s"}</script><a href="/out?a=1&amp;sig=link%%2F%[1]s">`, s.salt)
	case "/orders":
		fmt.Fprintf(w, `{"id": %s, "a/b": [{"access_token": "json-%[1]s"}]}`, s.salt)
	case "/away":
		http.Redirect(w, r, "https://bank.example/pay/"+s.salt, http.StatusFound)
	}
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	got := httptest.NewRecorder()
	s.reply(got, r)
	type object = map[string]any
	list := func(h http.Header) (fields []object) {
		for name, values := range h {
			for _, value := range values {
				fields = append(fields, object{"name": name, "value": value})
			}
		}
		return fields
	}
	s.entries = append(s.entries, object{
		"startedDateTime": "2030-01-01T00:00:00Z",
		"request":         object{"method": r.Method, "url": "http://" + r.Host + r.RequestURI, "headers": list(r.Header), "postData": object{"text": string(body)}},
		"response":        object{"status": got.Code, "headers": list(got.Header()), "content": object{"mimeType": got.Header().Get("Content-Type"), "text": got.Body.String()}},
	})
	if r.Header.Get("Content-Type") == formType { // There is more than one way to encode a form.
		values, _ := url.ParseQuery(string(body))
		body = []byte(values.Encode())
	}
	s.requests = append(s.requests, fmt.Sprintln(r.Method, r.URL.Path, r.URL.Query().Encode(), r.Header["X-Sent"], r.Header["Authorization"], string(body)))
	for name, values := range got.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(got.Code)
	_, _ = got.Body.WriteTo(w)
}

const (
	formType        = "application/x-www-form-urlencoded"
	awkwardPassword = `a"b\ & {c} 100%`
)

// browse makes a visit as a browser would if the site had this salt, and gives the requests that the site saw.
func (s *site) browse(t *testing.T, server *httptest.Server, salt string) []string {
	t.Helper()
	s.salt, s.requests, s.entries = salt, nil, nil
	client := server.Client()
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	send := func(method, uri, contentType, body string, sent ...string) {
		r, err := http.NewRequestWithContext(t.Context(), method, server.URL+uri, strings.NewReader(body))
		require.NoError(t, err)
		r.Header = http.Header{"Content-Type": {contentType}, "X-Sent": sent}
		if strings.HasPrefix(uri, "/orders/") {
			r.Header.Set("Authorization", "Bearer json-"+salt)
		}
		reply, err := client.Do(r)
		require.NoError(t, err)
		require.NoError(t, reply.Body.Close())
	}
	send("GET", "/login", "", "")
	send("POST", "/login", formType, url.Values{"csrf": {"form&" + salt}, "password": {awkwardPassword}}.Encode(), "cookie="+salt)
	send("GET", "/home?state=state-"+salt, "", "", "cookie="+salt) // A redirect keeps the headers.
	password, err := json.Marshal(awkwardPassword)
	require.NoError(t, err)
	credentials := `{"n": 1.10, "o": {}, "password": ` + strings.ReplaceAll(string(password), `\u0026`, "&") + `, "pin": 4321}`
	send("POST", "/orders", "application/json", credentials, "meta-"+salt, "script-"+salt, "header-"+salt)
	send("POST", "/plain", "text/plain", credentials)
	send("GET", "/orders/"+salt+"/items?sig=link%2F"+salt+"&state=state-"+salt+"&json="+url.QueryEscape(credentials), "", "")
	send("GET", "/away", "", "")
	for _, text := range []string{
		"{cycle}", "{{cycle + 1}}", `{{"{"}}`, "{:=cycle}", "${base_url} {base_url}", "{", "{ }}", `\p{L}`, "env:HOME", "[name]", "- a: #b", "*a", "&a", "!a", "<<", "~",
		"null", "true", "007", "1e3", "1.10", "10m", "'", `"`, "é\u2028😀", "",
	} {
		quoted, err := json.Marshal(text)
		require.NoError(t, err)
		send("POST", "/text?q="+url.QueryEscape(text), formType, url.Values{"a": {text}, "b": {" " + text + "\r\n"}, text: {"c"}}.Encode(), text)
		send("PUT", "/text", "application/json", `{"a": `+string(quoted)+`}`)
		send("PUT", "/text", "text/plain", text)
	}
	return s.requests
}

func TestImportedVisitIsTheBrowsers(t *testing.T) {
	s := &site{}
	server := httptest.NewServer(s)
	defer server.Close()
	s.browse(t, server, "1001")
	recording, err := json.Marshal(map[string]any{"log": map[string]any{"entries": s.entries}})
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "visit.yaml")
	got := pdrun(t, string(recording), "import", "-", "--out", file)
	require.Equal(t, result{0, "", "set in the environment: VISIT_PASSWORD, VISIT_PIN_SECRET\n"}, got)

	want := s.browse(t, server, "2002")
	s.requests = nil
	t.Setenv("VISIT_PASSWORD", awkwardPassword)
	t.Setenv("VISIT_PIN_SECRET", "4321")
	got = pdrun(t, "", "run", file)
	require.Zero(t, got.status, got.stderr)
	assert.NotContains(t, got.stderr, "warning")
	assert.Equal(t, want, s.requests)

	got = pdrun(t, "", "run", file, "password=wrong")
	assert.Equal(t, statusFailure, got.status)
	assert.Contains(t, got.stderr, "op post_login: 1 VerifyFailed")
}

func TestImportKeepsTheRecording(t *testing.T) {
	const text = `{"log": {"entries": [{"startedDateTime": "2030-01-01T00:00:00Z", "request": {"method": "GET", "url": "http://a.example/"}, "response": {"status": 200}}]}}`
	path := tempFile(t, "a.har", text)
	assert.Equal(t, statusUsage, pdrun(t, "", "import", path, "--out", path).status)
	assert.Contains(t, pdrun(t, "", "import", path).stdout, "base_url: http://a.example")
}
