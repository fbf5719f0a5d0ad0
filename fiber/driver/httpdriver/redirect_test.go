package httpdriver_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
)

// hop is a redirect's status and location. Each server may stand in it as its name.
type hop struct {
	code     int
	location string
}

// chain sends an op to the server HOME. Whichever server gets the nth request answers with the nth hop, or else with a
// 200. The others are AWAY, on another port, and SECURE, which has TLS.
func chain(t *testing.T, fields string, hops ...hop) (requests []seen, _ error) {
	var mu sync.Mutex
	var names *strings.Replacer
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		if n := len(requests); n < len(hops) {
			w.Header().Set("Location", names.Replace(hops[n].location))
			w.WriteHeader(hops[n].code)
		}
		requests = append(requests, seen{Method: r.Method, URI: r.RequestURI, Host: r.Host, Body: string(body), Header: r.Header})
	})
	home, away, secure := httptest.NewServer(handler), httptest.NewServer(handler), httptest.NewTLSServer(handler)
	address := home.Listener.Addr().String()
	mu.Lock()
	names = strings.NewReplacer("HOME", address, "AWAY", away.Listener.Addr().String(), "SECURE", secure.Listener.Addr().String(),
		"ALIAS", strings.Replace(address, "127.0.0.1", "localhost", 1))
	mu.Unlock()
	_, err := optest.Do(t, httpdriver.New(), optest.Op(t, fields, "base_url=http://me:secret@"+address, "insecure=true"), "secret")
	home.Close()
	away.Close()
	secure.Close()
	return requests, err
}

const privateGet = `uri: "/a?q=secret", headers: {X-Api-Key: "{v}", Cookie: a=secret, Referer: secret, Host: secret, Accept: secret}`

func TestNothingOfTheOpLeavesItsOrigin(t *testing.T) {
	for _, hops := range [][]hop{
		{{302, "http://AWAY/b"}}, {{301, "//AWAY/b"}}, {{307, "https://SECURE/b"}}, {{308, "http://ALIAS/b"}},
		{{302, "http://AWAY/b"}, {302, "/c"}, {307, "http://HOME/d"}, {303, "/e"}},
	} {
		for _, fields := range []string{privateGet, `uri: "/a?q=secret"`} {
			requests, err := chain(t, fields, hops...)
			require.NoError(t, err)
			require.Len(t, requests, len(hops)+1)
			for _, r := range requests[1:] {
				r.Header.Del("User-Agent")
				assert.Empty(t, r.Header, hops)
				text, _ := json.Marshal(r)
				assert.NotContains(t, string(text), "secret", hops)
			}
		}
	}
	_, err := chain(t, privateGet, hop{302, "http://AWAY/b"}, hop{401, ""})
	assert.ErrorContains(t, optest.Failure(t, err, "HttpStatus401"), "without the op's headers")
}

func TestSecretInALocationStaysHome(t *testing.T) {
	for _, c := range []struct {
		fields, location string
		followed         bool
	}{
		{`uri: "/a?api_key=k3y5"`, "http://AWAY/a?api_key=k3y5", false},
		{`uri: "/a?access_token={v}{v}"`, "http://AWAY/login?next=%2Fa%3Faccess_token%3Dsecretsecret", false},
		{`uri: /, headers: {Authorization: "Bearer {v}{v}"}`, "http://AWAY/secretsecret", false},
		{`uri: /`, "http://me:secret@AWAY/", false},
		{`uri: "/a?api_key=k3y5"`, "/b?api_key=k3y5", true},
		{`uri: "/a?api_key=k3y5&key=photo.png"`, "http://AWAY/a/photo.png?token=theirs", true},
	} {
		requests, err := chain(t, c.fields, hop{302, c.location})
		if c.followed {
			assert.NoError(t, err, c)
		} else {
			assert.ErrorContains(t, optest.Failure(t, err, "RedirectRefused"), "a secret of the request", c)
			assert.Len(t, requests, 1, c)
		}
	}
}

func TestRedirectWithinTheOriginKeepsTheRequest(t *testing.T) {
	for _, fields := range []string{privateGet, "uri: /"} {
		requests, err := chain(t, "method: PUT, body: x, "+fields, hop{307, "/b"}, hop{308, "http://HOME/c"})
		require.NoError(t, err)
		want := requests[0]
		want.URI = "/c"
		assert.Equal(t, want, requests[2])
		assert.Contains(t, want.Header, "Authorization")
		assert.NotContains(t, want.Header, "Accept-Encoding")
	}
}

func TestRedirectOfAWrite(t *testing.T) {
	for _, c := range []struct {
		method   string
		hops     []hop
		followed bool
	}{
		{"POST", []hop{{302, "/b"}}, true}, {"PUT", []hop{{303, "http://AWAY/b"}}, true},
		{"POST", []hop{{303, "/b"}, {301, "/c"}, {307, "http://AWAY/d"}}, true},
		{"POST", []hop{{307, "http://AWAY/b?secret"}}, false}, {"POST", []hop{{307, "/b"}, {308, "https://SECURE/c"}}, false},
		{"POST", []hop{{301, "/b"}}, false}, {"DELETE", []hop{{302, "/b"}}, false}, {"GET", []hop{{302, "/b"}}, false},
	} {
		fields := "uri: /, body: secret, method: " + c.method
		requests, err := chain(t, fields, c.hops...)
		if c.followed {
			require.NoError(t, err, c)
			last := requests[len(c.hops)]
			assert.Equal(t, []string{"GET", "", ""}, []string{last.Method, last.Body, last.Header.Get("Content-Type")}, c)
			continue
		}
		failure := optest.Failure(t, err, "RedirectRefused")
		assert.False(t, failure.Retryable)
		assert.NotContains(t, failure.Error(), "secret")
		assert.Len(t, requests, len(c.hops), c)

		requests, err = chain(t, fmt.Sprint(fields, ", ok_status: ", c.hops[len(c.hops)-1].code), c.hops...)
		require.NoError(t, err, "a redirect that the op expects is its reply")
		assert.Len(t, requests, len(c.hops), c)
	}
}
