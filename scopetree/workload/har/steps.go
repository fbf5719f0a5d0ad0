package har

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// maxRedirects is as many as the adapter follows.
const maxRedirects = 10

// step is what one op repeats: a request, and the last of the redirects that it was led through, or else itself.
type step struct{ first, last *entry }

var (
	assetKind = regexp.MustCompile(`^(?:stylesheet|style|script|image|font|media|audio|video|manifest|texttrack|track|\w*worker)$`)
	assetType = regexp.MustCompile(`^(?:image|font|audio|video)/|css$|(?:java|ecma)script|font-|wasm$`)
	assetPath = regexp.MustCompile(`(?i)\.(?:css|m?js|map|png|jpe?g|gif|svg|ico|webp|avif|woff2?|[ot]tf|eot|mp[34]|webm|wasm|webmanifest)$`)
	methods   = []string{"GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS"}
)

// chooseSteps picks the requests that the workload repeats. Its notes count the others.
func chooseSteps(entries []*entry, hosts []string) (steps []step, notes []string, _ error) {
	leftOut, strangers := map[string]int{}, map[string]bool{}
	var kept []*entry
	var home string
	for _, e := range entries {
		why, host := whyLeftOut(e), strings.ToLower(e.url.Hostname())
		if why == "" {
			home = cmp.Or(home, site(host))
			named := slices.ContainsFunc(hosts, func(h string) bool { return strings.EqualFold(h, host) || strings.EqualFold(h, e.url.Host) })
			if named || len(hosts) == 0 && site(host) == home {
				kept = append(kept, e)
				continue
			}
			why, strangers[host] = "requests to other hosts", true
		}
		leftOut[why]++
	}
	for _, why := range slices.Sorted(maps.Keys(leftOut)) {
		notes = append(notes, fmt.Sprintf("left out %s: %d", why, leftOut[why]))
	}
	if len(strangers) > 0 {
		notes = append(notes, "the other hosts are "+strings.Join(slices.Sorted(maps.Keys(strangers)), ", "))
	}
	if len(kept) == 0 {
		return nil, nil, fmt.Errorf("no request remains; %s", strings.Join(notes, "; "))
	}
	return joinRedirects(kept), notes, nil
}

func whyLeftOut(e *entry) string {
	request, response := &e.Request, &e.Response
	switch {
	case e.url.Host == "" || response.Status == http.StatusSwitchingProtocols || !slices.Contains(methods, request.Method) ||
		mediaType(response.Content.MimeType) == "text/event-stream":
		return "streams, and what is not plain HTTP"
	case isAsset(e):
		return "static assets"
	case response.Status < http.StatusOK:
		return "requests that got no reply"
	case request.Headers.get("Access-Control-Request-Method") != "" || response.Headers.get("Non-Authoritative-Reason") != "":
		return "the browser's own preflights and redirects"
	}
	return ""
}

func isAsset(e *entry) bool {
	kind := cmp.Or(e.ResourceType, e.Request.Headers.get("Sec-Fetch-Dest"))
	return e.Request.Method == http.MethodGet && kind != "document" &&
		(assetKind.MatchString(kind) || assetType.MatchString(mediaType(e.Response.Content.MimeType)) || assetPath.MatchString(e.url.Path))
}

// site is the part of a host's name that one owner has registered.
func site(host string) string {
	if name, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil && net.ParseIP(host) == nil {
		return name
	}
	return host
}

// joinRedirects makes one step of each chain that the adapter follows as the browser did. Any other redirect is a step of its
// own that ends there, so nothing is sent twice, nor to a host that was left out.
func joinRedirects(entries []*entry) (steps []step) {
	key := func(u *url.URL) string {
		target, _ := url.PathUnescape(u.RequestURI())
		return origin(u) + cmp.Or(target, u.RequestURI())
	}
	waiting, next := map[string][]*entry{}, map[*entry]*entry{}
	for _, e := range entries {
		if queue := waiting[key(e.url)]; len(queue) > 0 && follows(queue[0], e) {
			next[queue[0]], waiting[key(e.url)] = e, queue[1:]
		}
		if e.isRedirect() && origin(e.location()) == origin(e.url) {
			waiting[key(e.location())] = append(waiting[key(e.location())], e)
		}
	}
	joined := map[*entry]bool{}
	for _, e := range entries {
		if joined[e] {
			continue
		}
		chain, last := []*entry{}, e
		for ; next[last] != nil && len(chain) < maxRedirects; last = next[last] {
			chain = append(chain, next[last])
		}
		if last.isRedirect() {
			chain, last = nil, e
		}
		for _, hop := range chain {
			joined[hop] = true
		}
		steps = append(steps, step{e, last})
	}
	return steps
}

// follows reports whether the adapter would answer a redirect with this request.
func follows(redirect, e *entry) bool {
	method, status := redirect.Request.Method, redirect.Response.Status
	if status >= http.StatusTemporaryRedirect || method == http.MethodGet || method == http.MethodHead {
		return e.Request.Method == method
	}
	return e.Request.Method == http.MethodGet && (status == http.StatusSeeOther || status == http.StatusFound && method == http.MethodPost)
}
