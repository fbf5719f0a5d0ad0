package httpdriver_test

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// cookieServer sets the cookie in the query's "set", redirects to its "to", or else answers with the cookies that it got.
func cookieServer(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Set-Cookie"] = r.URL.Query()["set"]
		if to := r.URL.Query().Get("to"); to != "" {
			w.Header().Set("Location", to)
			w.WriteHeader(http.StatusFound)
		}
		_, _ = io.WriteString(w, r.Header.Get("Cookie"))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestHowLongCookiesLastAndWhereTheyGo(t *testing.T) {
	home, away := cookieServer(t), cookieServer(t)
	for setting, want := range map[string][]string{
		"":      {"a=1,2", "a=1,2", "b=2; a=1,2", "a=own", "", "", "a=1,2", ""},
		"fiber": {"a=1,2", "a=1,2", "b=2; a=1,2", "a=own", "", "", "a=1,2", "a=1,2"},
		"off":   {"", "", "b=2", "a=own", "", "", "", ""},
	} {
		var ops []*workload.Op
		for _, fields := range []string{
			`uri: "/?set=a=1,2&to=/"`, `uri: /`, `uri: /, headers: {Cookie: b=2}`, `uri: /, headers: {Cookie: a=own}`,
			`uri: "` + away + `"`, `uri: "/?to=` + away + `"`, `uri: "` + away + `/?to=` + home + `"`, `uri: /`,
		} {
			ops = append(ops, optest.Op(t, fields, "base_url="+home, "cookies="+setting))
		}
		s := optest.Open(t, httpdriver.New(), ops...)
		var got []string
		for i := range ops {
			if i == len(ops)-1 {
				s.(driver.StanzaStarter).StartStanza()
			}
			reply, err := s.Do(t.Context(), i, nil)
			require.NoError(t, err)
			got = append(got, string(reply.Body))
		}
		assert.Equal(t, want, got, cmp.Or(setting, "stanza"))
	}
}

func TestEndingOnTheLoginPageIsAFailure(t *testing.T) {
	base := cookieServer(t)
	const login = `uri: /login, form: {user: ada}`
	for _, c := range []struct {
		ops   []string
		fails bool
	}{
		{[]string{`uri: "/account?to=/login"`}, true},
		{[]string{`uri: "/account?to=/users/sign_in%3Fnext=a"`}, true},
		{[]string{`uri: "/account?to=/wp-login.php", verify: status == 200`}, true},
		{[]string{`uri: "/login?to=/Account/Login/", form: {password: wrong}`}, true},
		{[]string{`uri: "/account?to=/login"`, `uri: /cart, form: {item: 1}`}, true},
		{[]string{`uri: "/catalog-offers?to=/login"`}, true},
		{[]string{`uri: "/blog-outline?to=/login"`}, true},
		{[]string{`uri: "/design_office?to=/login"`}, true},
		{[]string{`uri: "/?q=sign-outdoor&to=/login"`}, true},
		{[]string{`uri: "/doLogout.action?to=/login"`}, false},
		{[]string{`uri: "/users/sign_out?to=/login"`}, false},
		{[]string{`uri: "/?action=logout&to=/login"`}, false},
		{[]string{`uri: "/session?to=/first-login", form: {password: x}`}, false},
		{[]string{`uri: "/security?to=/settings/last_login/"`}, false},
		{[]string{`uri: "/help/7?to=/help/how-to-sign-in"`}, false},
		{[]string{`uri: "/?to=/login"`, login}, false},
		{[]string{`uri: "/join?to=/login", form: {password: new}`, login}, false},
		{[]string{`uri: "/?to=/login"`, `uri: /session, form: {password: x}`}, false},
		{[]string{`uri: "/login?to=/login/"`}, false},
		{[]string{`uri: "/logout?to=/login", method: POST`}, false},
		{[]string{`uri: "/a?to=/catalogin"`}, false},
		{[]string{`uri: "/a?to=/login", verify: 'regex_match(url, "login")'`}, false},
		{[]string{`uri: "/a?to=/login", follow_redirects: false`}, false},
	} {
		var ops []*workload.Op
		for _, fields := range c.ops {
			ops = append(ops, optest.Op(t, fields, "base_url="+base))
		}
		_, err := optest.Open(t, httpdriver.New(), ops...).Do(t.Context(), 0, nil)
		if assert.Equal(t, c.fails, err != nil, "%v: %v", c.ops, err) && c.fails {
			_ = optest.Failure(t, err, "LoginRequired")
		}
	}
}
