package httpdriver

import (
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// jar keeps cookies for a stanza or for a fiber. It has a standard jar for each port, since one alone would give a
// server's cookies to every other server on its host. A nil jar keeps nothing.
type jar map[string]*cookiejar.Jar

// cookieAddress is the URL that the server knows a request by, and the port of its jar. The two usual ports are one site.
func cookieAddress(req *http.Request) (u *url.URL, jarPort string) {
	if u = req.URL; req.Host != "" {
		u = &url.URL{Scheme: u.Scheme, Host: req.Host, Path: u.Path}
	}
	if jarPort = port(req.URL); jarPort == "443" {
		jarPort = "80"
	}
	return u, jarPort
}

// addTo gives a request with the cookies that are due to it. One that the op's own header names stays as the op has it.
func (j jar) addTo(req *http.Request) *http.Request {
	if len(j) == 0 {
		return req
	}
	u, port := cookieAddress(req)
	if j[port] == nil {
		return req
	}
	pairs, own := slices.Clip(req.Header["Cookie"]), req.Cookies()
	for _, c := range j[port].Cookies(u) {
		if slices.ContainsFunc(own, func(o *http.Cookie) bool { return o.Name == c.Name }) {
			continue
		}
		if c.Quoted { // AddCookie would also quote a value that came bare, if it has a space or a comma.
			c.Value = `"` + c.Value + `"`
		}
		pairs = append(pairs, c.Name+"="+c.Value)
	}
	if len(pairs) == 0 {
		return req
	}
	with := *req
	with.Header = maps.Clone(req.Header) // The op's requests share theirs.
	with.Header["Cookie"] = []string{strings.Join(pairs, "; ")}
	return &with
}

func (j jar) keep(req *http.Request, resp *http.Response) {
	if j == nil || resp.Header["Set-Cookie"] == nil {
		return
	}
	u, port := cookieAddress(req)
	if j[port] == nil {
		j[port], _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // It never fails.
	}
	j[port].SetCookies(u, resp.Cookies())
}
