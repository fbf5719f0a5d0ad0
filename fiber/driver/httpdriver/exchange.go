package httpdriver

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

// RoundTrip makes one exchange of the op: its own request, or that of a redirect.
func (c *call) RoundTrip(req *http.Request) (resp *http.Response, err error) {
	if c.answered != nil {
		resp, c.answered = c.answered, nil
		resp.Request = req
	} else {
		resp, err = c.transport.roundTrip(c.jar.addTo(req), &c.lastHead)
	}
	if err == nil {
		c.jar.keep(req, resp)
		*c.replies = append(*c.replies, resp)
	}
	return resp, err
}

// TraceNotes shows the redirects and the cookies of the latest op. It leaves out queries, where a redirect may carry a token.
func (s *session) TraceNotes() (notes string, secrets []string) {
	var text strings.Builder
	for i, resp := range s.replies {
		req := resp.Request
		sent, set := req.Cookies(), resp.Cookies()
		if len(s.replies) == 1 && len(sent)+len(set) == 0 {
			break
		}
		if i > 0 {
			fmt.Fprintf(&text, "redirected to %s %s://%s%s: ", req.Method, req.URL.Scheme, req.URL.Host, req.URL.EscapedPath())
		}
		fmt.Fprintf(&text, "%d%s%s\n", resp.StatusCode, cookieNames(", for cookies", sent), cookieNames(", sets cookies", set))
		for _, c := range slices.Concat(sent, set) {
			if !secret.IsTrivial(c.Value) {
				secrets = append(secrets, c.Value)
			}
		}
	}
	return text.String(), secrets
}

func cookieNames(label string, cookies []*http.Cookie) string {
	if len(cookies) == 0 {
		return ""
	}
	names := []string{label}
	for _, c := range cookies {
		names = append(names, c.Name+"=***")
	}
	return strings.Join(names, " ")
}
