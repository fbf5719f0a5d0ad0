package actors_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// webApp has a form login, and counts the requests of users who have logged in.
func webApp(t *testing.T) (url string, authenticated *atomic.Int64) {
	authenticated = new(atomic.Int64)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /login", func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Cookies(), "a cookie has come from another visit")
		_, _ = io.WriteString(w, "<html>\n"+`<input name="csrf" value="a&#43;b&copy=1">`)
	})
	mux.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("csrf") == "a+b&copy=1" && r.PostFormValue("password") == "sesame" {
			w.Header().Set("Set-Cookie", "sid=session-of-"+r.PostFormValue("user"))
		}
		http.Redirect(w, r, "/home?new=1", http.StatusSeeOther)
	})
	mux.HandleFunc("/home", func(w http.ResponseWriter, r *http.Request) {
		session, err := r.Cookie("sid")
		if err != nil {
			http.Redirect(w, r, "/login", http.StatusFound)
			return
		}
		authenticated.Add(1)
		w.Header()["X-Tag"] = []string{"a=1", "b=41"}
		_, _ = fmt.Fprintf(w, "<p class=\"me\">\n%s</p>", session.Value)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL, authenticated
}

const webVisit = `
params: {password: sesame}
phases:
	visit:
		cycles: 20
		concurrency: 4
		ops:
			form: {uri: /login, capture: {csrf: {regex: 'name="csrf" value="([^"]+)"'}}}
			login:
				uri: /login
				form: {user: "u{cycle}", password: "{password}", csrf: "{csrf}"}
				capture: {at: {header: location}, b: {header: X-Tag, regex: 'b=(\d+)'}}
				verify: status == 200 && at == "/home?new=1" && b == 41
			home:
				uri: /home
				capture: {me: {regex: 'of-u(\d+)'}}
				verify: me == cycle - 1 && regex_match(url, "^http://.*/home$") && regex_match(body, "^<p class=\"me\">\n")`

func TestAVisitLogsIn(t *testing.T) {
	url, authenticated := webApp(t)
	_, err := runLoad(t, httpdriver.New(), webVisit, actors.Load{}, "base_url", url)
	require.NoError(t, err)
	assert.EqualValues(t, 2*20, authenticated.Load())

	_, err = runLoad(t, httpdriver.New(), webVisit, actors.Load{}, "base_url", url, "password", "wrong")
	require.ErrorContains(t, err, "LoginRequired")
}

func TestATraceShowsRedirectsAndHidesCookies(t *testing.T) {
	url, _ := webApp(t)
	var trace bytes.Buffer
	_, err := runLoad(t, httpdriver.New(), webVisit, actors.Load{Trace: &trace}, "base_url", url, "visit.concurrency", "1")
	require.NoError(t, err)
	assert.Contains(t, trace.String(), "< 303, sets cookies sid=***\n< redirected to GET "+url+"/home: 200, for cookies sid=***\n")
	assert.NotContains(t, trace.String(), "session-of")
	assert.NotContains(t, trace.String(), "sesame")
}

func TestABodyIsJSONOrItsText(t *testing.T) {
	for _, c := range [][2]string{
		{`say "hi"`, `body == "say \"hi\"" && "{body}" == "say \"hi\""`},
		{``, `body == ""`},
		{"\uFEFF" + `{"a": [5]}`, `a == 5 && "{json_field(body, 'a')}" == "[5]" && regex_match(body, "\"a\"")`},
		{`<html>`, `"{json_field(body, 'a')}" == "null"`},
		{`"ab"`, `body == "ab" && json_to_str(to_json(body)) == "\"ab\"" && json_text(body) == "ab" && exactly_one_value(body) == "ab"`},
		{`{"a":1}`, `json_to_str(json_merge(body, body)) == "{body}" && json_to_str(json_array(body)) == "[{body}]"`},
	} {
		src := fmt.Sprintf(`phases: {p: {ops: {a: {stmt: x, capture: {a: /a/0}, verify: %q}}}}`, c[1])
		_, err := runLoad(t, replying(c[0]), src, actors.Load{})
		assert.NoError(t, err, c[0])
	}
}

func TestBadTextCapturesAreRefused(t *testing.T) {
	for capture, want := range map[string]string{
		`{regex: "("}`: "missing closing )", `{heder: a}`: "not 'heder'", `{header: ""}`: "empty 'header'", `{}`: "needs a 'header'",
	} {
		_, err := workload.Load("w.yaml", []byte("ops: {a: {stmt: x, capture: {c: "+capture+"}}}"), workload.Options{})
		assert.ErrorContains(t, err, want)
	}
}
