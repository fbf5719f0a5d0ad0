package httpdriver

import (
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/scopetree/workload"
)

// A web app turns away a visitor who is not logged in with a redirect to its login page, which answers 200. Were that a
// success, a run whose login had failed would measure that page, and report no error.

var (
	loginPath = regexp.MustCompile(`(?i)[/_-](?:log|sign)[_-]?(?:in|on)(?:\.\w+)?(?:;[^/]*)?/?$`)
	// aboutLogin is a page that only speaks of logging in, such as /first-login or /help/how-to-sign-in.
	aboutLogin = regexp.MustCompile(`(?i)[/_-](?:first|last|after|post|to|single)[_-](?:log|sign)[_-]?(?:in|on)[^/]*/?$`)
	// logoutPath takes a whole word, so /doLogout has one and /catalog-offers has none.
	logoutPath   = regexp.MustCompile(`(?:(?i:(?:^|[^a-z])(?:log|sign))|[a-z](?:Log|Sign))[_-]?(?i:out|off)(?:[^a-z]|$)`)
	passwordName = regexp.MustCompile(`(?i)passw(?:or)?d|^pass$|^pwd$`)

	errNotLoggedIn = errors.New("a redirect ended on the login page: the login failed, or its cookie was not kept, which takes " +
		"'ordered: true' on the phase or 'cookies: fiber'; if the op is meant to end there, give it a 'verify' that reads 'url'")
)

func isLoginPage(path string) bool {
	return loginPath.MatchString(path) && !aboutLogin.MatchString(path)
}

// logsIn reports whether an op sends something to a login page, or a password anywhere.
func (c *call) logsIn() bool {
	isPassword := func(f workload.Field) bool { return passwordName.MatchString(f.Name) }
	return c.body.field.Name != "" && (c.toLoginPage() || slices.ContainsFunc(c.body.field.Fields, isPassword))
}

func (c *call) toLoginPage() bool {
	path, _, _ := strings.Cut(c.uri.text.literals(), "?")
	return isLoginPage("/" + path)
}

// excuseOpsBeforeLogin lets the ops that lead up to a phase's login end on its page. Other ops may send a password too,
// to sign up or to change it, so one to the login page is preferred.
func excuseOpsBeforeLogin(calls []*call) {
	login := slices.IndexFunc(calls, func(c *call) bool { return c.logsIn() && c.toLoginPage() })
	if login < 0 {
		login = slices.IndexFunc(calls, (*call).logsIn)
	}
	for _, c := range calls[:max(login, 0)] {
		c.mayEndOnLogin = true
	}
}

// turnedAway reports whether a request's redirects ended on a login page that it did not ask for.
func (c *call) turnedAway(first, last *http.Request) bool {
	if last.Response == nil || c.mayEndOnLogin || last.Method != http.MethodGet && last.Method != http.MethodHead {
		return false
	}
	askedFor := first.Body == nil && isLoginPage(first.URL.Path)
	return isLoginPage(last.URL.Path) && !askedFor && !logoutPath.MatchString(first.URL.RequestURI())
}
