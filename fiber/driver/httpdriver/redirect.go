package httpdriver

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

const (
	maxRedirects = 10
	// shortestToken is the length below which a value may be in a URL by chance.
	shortestToken = 8
)

var (
	errRedirects = errors.New("more than 10 redirects")
	errRefused   = errors.New("the redirect is not followed")
)

// redirect says whether to follow a redirect, and removes from the next request what must not leave the op's origin.
func (c *call) redirect(next *http.Request, via []*http.Request) error {
	first, last, code := via[0], via[len(via)-1], next.Response.StatusCode
	next.URL.RawQuery = strings.ReplaceAll(next.URL.RawQuery, " ", "%20") // net/http would send it as it is, and break the request's line.
	switch {
	case c.stays || c.ok.has(code):
		return http.ErrUseLastResponse
	case len(via) > maxRedirects:
		return errRedirects
	case dropsRequest(code, last):
		return refusal(next, "would turn this "+last.Method+" into a GET with no body")
	case c.otherOrigin == nil && sameOrigin(first.URL, next.URL):
		// net/http forgets the Host header and the URL's user if the location is absolute.
		next.Host, next.URL.User = first.Host, cmp.Or(next.URL.User, first.URL.User)
		if first.Header.Get("Referer") == "" {
			next.Header.Del("Referer") // The op did not ask for the one that net/http adds.
		}
		return nil
	case next.Body != nil:
		return refusal(next, "would take the body to another origin")
	case !sameOrigin(first.URL, next.URL) && c.repeatsSecret(first, next.URL):
		return refusal(next, "would take a secret of the request to another origin, in its URL")
	}
	// A chain that comes back gets no headers either, or another server could choose what they are used for.
	c.otherOrigin, next.Header, next.Host = next.URL, http.Header{}, ""
	return nil
}

// dropsRequest reports whether a redirect would replace a request, which the server may not have acted on, with a bare GET.
// A 303, or a 302 after a POST, is how a server says that it has acted.
func dropsRequest(code int, req *http.Request) bool {
	if req.Body == nil && (req.Method == http.MethodGet || req.Method == http.MethodHead) {
		return false
	}
	return code == http.StatusMovedPermanently || code == http.StatusFound && req.Method != http.MethodPost
}

// repeatsSecret reports whether a location holds a secret of the request, as when a server carries the query along.
func (c *call) repeatsSecret(req *http.Request, location *url.URL) bool {
	password, _ := location.User.Password()
	query, _ := url.QueryUnescape(location.RawQuery) // The raw query is searched as well.
	target := strings.Join([]string{password, location.Path, location.RawQuery, query}, "\n")
	if own, _ := req.URL.User.Password(); own != "" && own == password {
		return true
	}
	path := url.Values{"": strings.Split(req.URL.Path, "/")}
	for _, named := range []map[string][]string{req.URL.Query(), req.Header, path} {
		for name, values := range named {
			for _, v := range values {
				v = v[strings.LastIndexByte(v, ' ')+1:] // A word such as Bearer may come first.
				if strings.Contains(target, v) && c.isSecret(name, v) {
					return true
				}
			}
		}
	}
	return false
}

// isSecret reports whether a value may be a credential. A captured token can be told only by its name and its length, and
// a bare "key" more often names a record.
func (c *call) isSecret(name, value string) bool {
	return c.redact(value) != value || len(value) >= shortestToken && name != "key" && secret.IsName(name)
}

func refusal(next *http.Request, why string) error {
	return fmt.Errorf("%w: a %d to %s://%s %s; send the op to the new address, or put %[2]d in 'ok_status'",
		errRefused, next.Response.StatusCode, next.URL.Scheme, next.URL.Host, why)
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}
