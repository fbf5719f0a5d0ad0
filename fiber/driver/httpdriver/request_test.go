package httpdriver_test

import (
	"encoding/json"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/kernel/link/reply"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// seen is a request as the server understood it.
type seen struct {
	Method, URI, Host, Segment, Body string
	Query                            url.Values
	Header                           http.Header
}

func echoServer(t *testing.T) string {
	echo := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_ = json.NewEncoder(w).Encode(seen{r.Method, r.RequestURI, r.Host, r.PathValue("segment"), string(body), r.URL.Query(), r.Header})
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/", echo)
	mux.HandleFunc("/é/{segment}/end", echo)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func send(t *testing.T, base, fields string, v any) (got seen) {
	t.Helper()
	body, err := optest.Do(t, httpdriver.New(), optest.Op(t, fields, "base_url="+base), v)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal([]byte(body), &got))
	return got
}

func TestTextArrivesIntact(t *testing.T) {
	base := echoServer(t)
	for _, v := range []string{`O'Neil "x" \`, "a&b=c+d;e", "a/b?c#d", "100% %2F", "$1 {n}", "Zoë 東京", "...", "a..b/.c", "a\tb"} {
		got := send(t, base, `uri: "/é/{v}/end?q={v}&z=a b", headers: {X-Map: "{v}"}`, v)
		assert.Equal(t, v, got.Segment)
		assert.Equal(t, url.Values{"q": {v}, "z": {"a b"}}, got.Query)
		assert.Equal(t, v, got.Header.Get("X-Map"))
		got = send(t, base, `uri: /, headers: "A: 1\r\n\nA: <{v}>\n"`, v)
		assert.Equal(t, []string{"1", "<" + v + ">"}, got.Header["A"])

		v += "\r\n\x00"
		for _, body := range []string{`'{"In": "\"{v}\\", "Whole": {v}, "N": {n}}'`, `{In: '"{v}\', Whole: "{v}", N: "{n}"}`} {
			var doc struct {
				In, Whole string
				N         int64
			}
			require.NoError(t, json.Unmarshal([]byte(send(t, base, "method: post, uri: /, body: "+body, v).Body), &doc))
			assert.Equal(t, []any{`"` + v + `\`, v, int64(-1 << 63)}, []any{doc.In, doc.Whole, doc.N})
		}
		for _, body := range []string{`"a={v}&b=1&b=x+y"`, `{a: "{v}", b: [1, x y]}`} {
			got = send(t, base, "method: PUT, uri: /, headers: {content-type: application/x-www-form-urlencoded}, body: "+body, v)
			form, err := url.ParseQuery(got.Body)
			require.NoError(t, err)
			assert.Equal(t, url.Values{"a": {v}, "b": {"1", "x y"}}, form)
		}
	}
}

func TestRawAndOtherPlaces(t *testing.T) {
	base := echoServer(t)
	assert.Equal(t, "/a/b?c=1", send(t, base, `uri: "{v}"`, "/a/b?c=1").URI)
	assert.Equal(t, "/x", send(t, "", `url: "{v}/x"`, base).URI)
	assert.Equal(t, "/x", send(t, "", `uri: "http://{v}/x"`, strings.TrimPrefix(base, "http://")).URI)
	assert.Equal(t, "/api/x/a/b", send(t, base+"/api/", `uri: "x/{v!}"`, "a/b").URI)
	assert.Equal(t, "/%2541", send(t, base, `uri: "/%{v}"`, "41").URI)
	assert.Equal(t, "DELETE", send(t, base, `uri: /, method: "{v}"`, "delete").Method)
	assert.Equal(t, "2", send(t, base, `uri: /, headers: "{v}"`, "A: 1\nB: 2").Header.Get("B"))
	assert.Equal(t, "shop", send(t, base, `uri: /, headers: {host: shop}`, nil).Host)
	for fields, want := range map[string]string{
		`body: "{v}"`:                                "<\">",
		`body: '{"a": {v!}}'`:                        `{"a": <">}`,
		`body: "a {v}", content_type: text/plain`:    `a <">`,
		`body: "<a>{v}</a>", content_type: text/xml`: "<a>&lt;&#34;&gt;</a>",
		`body: [1, null, "1", {a: true}]`:            `[1,null,"1",{"a":true}]`,
	} {
		assert.Equal(t, want, send(t, base, "method: POST, uri: /, "+fields, `<">`).Body)
	}
}

func TestContentTypeGoesWithABody(t *testing.T) {
	base := echoServer(t)
	for fields, want := range map[string][]string{
		`method: DELETE`:                                                nil,
		`method: POST, headers: {A: "{v}"}`:                             nil,
		`method: POST, body: null, content_type: null`:                  nil,
		`method: POST, body: ""`:                                        nil,
		`method: POST, body: "{v}"`:                                     nil,
		`method: POST, body: {}`:                                        {"application/json"},
		`body: "1", headers: {A: "{v}"}`:                                {"application/json"},
		`content_type: application/json`:                                {"application/json"},
		`headers: {content-type: text/plain}`:                           {"text/plain"},
		`body: x, content_type: a/b, headers: {content-type: "c/d{v}"}`: {"c/d"},
	} {
		assert.Equal(t, want, send(t, base, "uri: /, "+fields, "").Header["Content-Type"], fields)
	}
}

func TestBodyIsEncodedForAContentTypeFromAWire(t *testing.T) {
	op := optest.Op(t, `method: POST, uri: /, headers: {Content-Type: "{v}"}, body: "a={v}"`, "base_url="+echoServer(t))
	s := optest.Open(t, httpdriver.New(), op)
	for contentType, want := range map[string]string{
		"text/plain": "a=text/plain", "application/json": `a="application/json"`,
		"application/x-www-form-urlencoded": "a=application%2Fx-www-form-urlencoded",
	} {
		answer, err := s.Do(t.Context(), 0, optest.Args(t, op, contentType))
		require.NoError(t, err)
		var got seen
		require.NoError(t, json.Unmarshal(answer.Body, &got))
		assert.Equal(t, want, got.Body)
	}
}

func TestNullIsEmptyOutsideJSON(t *testing.T) {
	got := send(t, echoServer(t), `method: PUT, uri: /, headers: {A: , B: "null"}, body: {a: , b: "null"}, content_type: application/x-www-form-urlencoded`, nil)
	assert.Equal(t, [][]string{{""}, {"null"}}, [][]string{got.Header["A"], got.Header["B"]})
	assert.Equal(t, "a=&b=null", got.Body)
}

func TestNumberKeepsItsDigits(t *testing.T) {
	const digits = "12345678901234567.890"
	got := send(t, echoServer(t), `method: PUT, uri: "/{v}?q={v}", headers: {A: "{v}"}, body: {a: "{v}", b: "={v}"}`, reply.Number(digits))
	assert.Equal(t, "/"+digits+"?q="+digits, got.URI)
	assert.Equal(t, digits, got.Header.Get("A"))
	assert.Equal(t, `{"a":`+digits+`,"b":"=`+digits+`"}`, got.Body) //nolint:testifylint // JSONEq would round the number.
}

func TestValueKeepsThePathsShape(t *testing.T) {
	base := echoServer(t)
	for uri, values := range map[string][]string{
		"/users/{v}":        {"..", ".", "", "../admin", "a/../b", `a\..`, "..;x"},
		"/users/{v}/x?q=1":  {"..", ""},
		"/users/{v}?q=1":    {"..", ""},
		"/users/.{v}":       {".", ""},
		"/users/%2e{v}":     {"."},
		"/users/{v}{v}":     {".", ""},
		"/users/{v};a=1":    {".."},
		"{v}/x":             {"..", "/a/%2E%2e"},
		base + "/users/{v}": {"..", ""},
	} {
		for _, v := range values {
			_, err := optest.Do(t, httpdriver.New(), optest.Op(t, `uri: "`+uri+`"`, "base_url="+base), v)
			assert.ErrorContains(t, optest.Failure(t, err, "BindError"), "{v!}", "%s with %q", uri, v)
		}
	}
	for _, c := range [][3]string{
		{"/a?q={v}&r=/{v}", "..", "/a?q=..&r=/.."}, {"/a?{v}", "", "/a?"}, {"/a{v}", "", "/a"}, {"/{v}.txt", ".", "/..txt"},
		{"/a/{v}", "%2e%2e", "/a/%252e%252e"}, {"/a/{v!}", "", "/a/"}, {"{v}/a", "", "/a"}, {"{v}", "/a?b=/../", "/a?b=/../"},
	} {
		assert.Equal(t, c[2], send(t, base, `uri: "`+c[0]+`"`, c[1]).URI)
	}
}

func TestValuesThatCannotBeSent(t *testing.T) {
	base := echoServer(t)
	for _, c := range []struct {
		fields string
		v      any
		name   string
	}{
		{`uri: /, headers: {A: "{v}"}`, "secret\r\nB: 1", "BindError"},
		{`uri: /, headers: "A: {v!}"`, "secret\nB: 1", "BindError"},
		{`uri: /, headers: {Host: "{v}"}`, "secret/x", "BindError"},
		{`uri: /, headers: "{v}"`, "transfer-encoding: chunked", "BindError"},
		{`uri: "/{v}"`, nil, "BindError"},
		{`uri: "/{v}"`, []float32{1}, "BindError"},
		{`uri: /, body: {a: "{v}"}`, nil, "BindError"},
		{`uri: /, body: {a: "{v}"}`, math.NaN(), "BindError"},
		{`uri: /, body: '[{v}]'`, []float64{1, math.Inf(1)}, "BindError"},
		{`uri: /, method: "{v}"`, "FETCH", "InvalidMethod"},
		{`uri: "{v}"`, "http:///?secret", "RequestError"},
	} {
		_, err := optest.Do(t, httpdriver.New(), optest.Op(t, c.fields, "host="+base), c.v)
		assert.NotContains(t, optest.Failure(t, err, c.name).Error(), "secret")
	}
}

func TestCheck(t *testing.T) {
	base := echoServer(t)
	for _, c := range [][3]string{
		{`uri: "/{v}"`, "base_url=", "no base URL"},
		{"uri: /", "base_url=shop", "must be like http://"},
		{"uri: /", "timeuot=1", "did you mean 'timeout'?"},
		{"uri: /", "timeout=0", "above 0"},
		{"uri: /", "max_body=lots", "such as 64MiB"},
		{"uri: /", "ca_file=request_test.go", "no PEM certificate"},
		{"uri: /", "cert_file=a.pem", "give both"},
		{"uri: /, header: x", "h2c=false", "did you mean 'headers'?"},
		{"uri: /, headers: x", "h2c=false", "'Name: value'"},
		{`uri: /, headers: {A: "1\n2"}`, "h2c=false", "line break"},
		{"uri: /, headers: {content-length: 5}", "h2c=false", "follows from the body"},
		{"uri: /, headers: {Host: a b}", "h2c=false", "a host name"},
		{"uri: /, method: FETCH", "h2c=false", "unknown method"},
		{"uri: /, ok_status: 2xx", "h2c=false", "codes and ranges"},
		{"method: GET", "h2c=false", "needs a 'uri'"},
	} {
		var fault *driver.FieldError
		require.ErrorAs(t, httpdriver.New().(driver.Checker).Check(optest.Op(t, c[0], "base_url="+base, c[1])), &fault, c)
		assert.ErrorContains(t, fault, c[2])
	}
}

func TestFiles(t *testing.T) {
	op := optest.Op(t, "uri: /", "ca_file=root.pem", "key_file=client.key")
	assert.Equal(t, []string{"root.pem", "client.key"}, driver.DeclarationOf(httpdriver.New()).Files(op))
}

func TestDescribeHidesCredentials(t *testing.T) {
	base := echoServer(t)
	op := optest.Op(t, `method: PUT, uri: "/{v}", headers: {authorization: "Bearer {v}", cookie: a=secret, x-api-key: "{v}"}, body: {a: "{v}"}`,
		"base_url="+strings.Replace(base, "//", "//me:secret@", 1))
	text, err := httpdriver.New().(driver.Checker).Describe(op, optest.Args(t, op, "a b"))
	require.NoError(t, err)
	assert.Equal(t, "PUT "+base+"/a%20b\n  Authorization: ***\n  Content-Type: application/json\n  Cookie: ***\n  X-Api-Key: ***\n  {\"a\":\"a b\"}", text)
}
