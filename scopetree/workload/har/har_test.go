package har_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/pdrun/pdrun/scopetree/workload/har"
)

// exchange is an entry that takes 10 ms. Its request is "METHOD URL", and its headers are "Name: value".
type exchange struct {
	at, status            int
	request, body, page   string
	headers, replyHeaders []string
}

func recording(t *testing.T, exchanges ...exchange) string {
	t.Helper()
	type object = map[string]any
	named := func(lines []string) (fields []object) {
		for _, line := range lines {
			name, value, _ := strings.Cut(line, ": ")
			fields = append(fields, object{"name": name, "value": value})
		}
		return fields
	}
	var entries []object
	for _, e := range exchanges {
		method, address, _ := strings.Cut(e.request, " ")
		if address[0] == '/' {
			address = "https://www.shop.example" + address
		}
		entries = append(entries, object{
			"startedDateTime": time.UnixMilli(int64(e.at)).UTC(), "time": 10,
			"request":  object{"method": method, "url": address, "headers": named(e.headers), "postData": object{"text": e.body}},
			"response": object{"status": e.status, "headers": named(e.replyHeaders), "content": object{"mimeType": "text/html", "text": e.page}},
		})
	}
	text, err := json.Marshal(object{"log": object{"entries": entries}})
	require.NoError(t, err)
	return string(text)
}

func imported(t *testing.T, opts har.Options, exchanges ...exchange) (har.Result, map[string]map[string]any) {
	t.Helper()
	result, err := har.Import(strings.NewReader(recording(t, exchanges...)), opts)
	require.NoError(t, err)
	var file struct {
		Phases map[string]struct{ Ops map[string]map[string]any }
	}
	require.NoError(t, yaml.Unmarshal(result.YAML, &file))
	return result, file.Phases["visit"].Ops
}

const form = "Content-Type: application/x-www-form-urlencoded"

func TestChoiceOfRequests(t *testing.T) {
	visit := []exchange{
		{at: 2010, request: "POST /login", status: 303, replyHeaders: []string{"Location: next"}},
		{at: 0, request: "GET /", status: 304},
		{at: 5, request: "GET /a.css?v=1", status: 200},
		{at: 6, request: "GET https://ads.example/track", status: 200},
		{at: 7, request: "GET data:text/plain,a", status: 200},
		{at: 8, request: "GET /blocked", status: 0},
		{at: 2020, request: "GET /next", status: 302, replyHeaders: []string{"Location: /users/17#top"}},
		{at: 2030, request: "GET /users/17", status: 200},
		{at: 2540, request: "GET https://api.shop.example/users/17/cart", status: 404},
		{at: 2550, request: "GET /pay", status: 302, replyHeaders: []string{"Location: https://bank.example/pay"}},
		{at: 2560, request: "GET https://bank.example/pay", status: 200},
	}
	result, ops := imported(t, har.Options{}, visit...)
	assert.Equal(t, []string{"get_home", "get_pay", "get_users_cart", "post_login"}, slices.Sorted(maps.Keys(ops)))
	assert.Contains(t, ops["get_home"]["verify"], "status == 200")
	assert.Equal(t, "2000ms", ops["post_login"]["delay"])
	assert.Equal(t, `status == 200 && regex_match(url, "^[^/]+//[^/]+/users/[0-9]+([?#;]|$)") && users_id_2 != ""`, ops["post_login"]["verify"])
	assert.Equal(t, "500ms", ops["get_users_cart"]["delay"])
	assert.Equal(t, "{api_url}/users/{users_id_2}/cart", ops["get_users_cart"]["uri"])
	assert.Equal(t, "404", ops["get_users_cart"]["ok_status"])
	assert.Equal(t, false, ops["get_pay"]["follow_redirects"])
	assert.Contains(t, result.Notes, "the other hosts are ads.example, bank.example")

	_, ops = imported(t, har.Options{Hosts: []string{"Bank.example"}}, visit...)
	assert.Len(t, ops, 1)
}

func TestShortIDsAreCaptured(t *testing.T) {
	for _, c := range []struct{ first, reply, request, body, want string }{
		{"POST /orders", `{"id":48211}`, "POST /pay", `{"order_id":48211,"cents":48211}`, `{"order_id":{orders_id_1!},"cents":48211}`},
		{"POST /orders", `{"id":7}`, "POST /pay", `{"orderId":7,"user_id":7,"qty":7}`, `{"orderId":{orders_id_1!},"user_id":7,"qty":7}`},
		{"POST /checkout", `{"order_id":7}`, "GET /orders/7", "", "/orders/{order_id_1}"},
		{"POST /checkout", `{"id":48211}`, "GET /orders/48211.json", "", "/orders/{checkout_id_1}.json"},
		{"POST /categories", `{"id":7}`, "GET /list?category=7&page=7", "", "/list?category={categories_id_1}&page=7"},
		{"GET /items", `[{"id":5},{"id":77002}]`, "GET /items/77002/5", "", "/items/{items_id_1}/5"},
		{"GET /orders", `{"data":[{"id":4821}]}`, "DELETE /orders/4821", "", "/orders/{orders_id_1}"},
		{"GET /orders/latest", `{"id":4821}`, "DELETE /orders/4821", "", "/orders/{latest_id_1}"},
		{"POST /orders", `{"id":1001}`, "POST /orders/cancel", `{"id":1001}`, `{"id":{orders_id_1!}}`},
		{"GET /items/77002", `{"id":77002}`, "GET /stock/77002", "", "/stock/77002"},
		{"GET /items", `[{"id":2024}]`, "GET /archive/2024?user_id=2024", "", "/archive/2024?user_id=2024"},
	} {
		_, ops := imported(t, har.Options{}, exchange{request: c.first, status: 200, page: c.reply},
			exchange{at: 10, request: c.request, status: 200, body: c.body, headers: []string{"Content-Type: application/json"}})
		var sent []any
		for _, op := range ops {
			sent = append(sent, op["uri"], op["body"])
		}
		assert.Contains(t, sent, c.want, c)
	}
}

func TestAnIDIsTakenFromTheWriteThatMadeIt(t *testing.T) {
	result, _ := imported(t, har.Options{},
		exchange{request: "POST /orders", status: 200, page: `{"customer":{"id":1001},"id":1001}`},
		exchange{at: 10, request: "GET /orders", status: 200, page: `[{"id":1000},{"id":1001}]`},
		exchange{at: 20, request: "DELETE /orders/1001", status: 200})
	assert.Contains(t, string(result.YAML), "orders_id_1: /id\n")
	assert.Contains(t, string(result.YAML), "uri: /orders/{orders_id_1}\n")
}

func TestNoSecretIsWritten(t *testing.T) {
	const jwt = "eyJhbGciOiJub25lIn0.eyJzdWIiOiJISURERU4ifQ.HIDDEN"
	post := func(contentType, body string) exchange {
		return exchange{request: "POST /in", status: 200, headers: []string{contentType}, body: body}
	}
	result, _ := imported(t, har.Options{},
		exchange{request: "GET /reset/HIDDEN-early?q=HIDDEN-early", status: 200, page: `<input type=password name=magic>`},
		exchange{request: "GET https://u:HIDDEN@www.shop.example/a/" + jwt + ";jsessionid=HIDDEN0?api_key=HIDDEN1&next=%2Fb%3Ftoken%3DHIDDEN2&" + jwt, status: 200,
			headers: []string{"cookie: a=HIDDEN", "Authorization: Basic HIDDEN3", "X-Api-Key: HIDDEN4", "Referer: https://a.example/?t=HIDDEN", "X-Who: " + jwt}},
		post(form, "user%5Bpassword_confirmation%5D=HIDDEN5&pwd=HIDDEN-early&magic=HIDDEN6&data=%7B%22secret%22%3A%22HIDDEN7%22%7D"),
		post(form, "a=1&a=2&otp=HIDDEN8"),
		post("Content-Type: application/json", `{"a": [{"accessToken": "HIDDEN9"}], "pin": 987654, "query": "mutation { in(password: \"HIDDENa\") }"}`),
		post("Content-Type: application/json", `{"credentials": {"id": "x", "value": "HIDDENe"}, "tokens": ["HIDDENf"]}`),
		post("Content-Type: text/xml", `<in><a:Password type="x">HIDDENb</a:Password></in>`),
		post("Content-Type: text/plain", "user=a\r\npassword=HIDDENc"),
		post("Content-Type: multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=\"passwd\"\r\n\r\nHIDDENd\r\n"+
			"--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"../../.ssh/id\"\r\n\r\nHIDDEN\r\n--b--\r\n"),
	)
	text := string(result.YAML)
	assert.NotRegexp(t, "(?i)hidden|987654|eyJ", text)
	assert.Contains(t, text, "pwd: env:VISIT_PWD")
	assert.Contains(t, text, "Authorization: Basic {authorization}")
	assert.Contains(t, text, "{file: uploads/id}")
}

func TestUploadThatWasNotRecordedComesFromTheForm(t *testing.T) {
	_, ops := imported(t, har.Options{},
		exchange{request: "GET /new", status: 200, page: `<form action=up enctype=multipart/form-data><input type=hidden name=csrf value=abcdefgh>
			<input name=title><input type=checkbox name=no><input type=file name=image><input type=submit name=go></form>`},
		exchange{request: "POST /up", status: 200, headers: []string{"Content-Type: multipart/form-data; boundary=b"}})
	assert.Equal(t, map[string]any{"csrf": "{csrf_1}", "title": "", "image": map[string]any{"file": "uploads/image"}}, ops["post_up"]["multipart"])
}

func TestOtherSpellingsGiveTheSameWorkload(t *testing.T) {
	text := recording(t, exchange{request: "POST /é", status: 200, headers: []string{form}, body: "a=é"})
	want, err := har.Import(strings.NewReader(text), har.Options{})
	require.NoError(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for _, saved := range []string{"\uFEFF" + text + "\r\n", wide, strings.Replace(text, "T00:00:00Z", " 00:00:00+0000", 1),
		strings.Replace(text, `"postData":{`, `"postData":{"params":[{"name":"a","value":{}}],`, 1), strings.Replace(text, `"Content-Type"`, `" content-type "`, 1)} {
		got, err := har.Import(strings.NewReader(saved), har.Options{})
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestBadRecordings(t *testing.T) {
	entry := func(members string) string { return fmt.Sprintf(`{"log": {"entries": [%s]}}`, members) }
	for text, want := range map[string]string{
		"":                               "line 1: this is not a HAR file",
		"{\n\"log\": {":                  "line 2: this is not a HAR file",
		"[]":                             "the top level cannot be a JSON array",
		"{}":                             "no request is recorded",
		entry("null"):                    "entry 1 has no request",
		entry(`{"request": {"url": 5}}`): "request.url cannot be a JSON number",
		entry(`{"request": {"method": "GET", "url": "http://a/"}}`):             "entry 1: startedDateTime",
		recording(t, exchange{request: "GET http://a:b/?token=x", status: 200}): "entry 1: the request's url is not valid",
		recording(t, exchange{request: "GET /a.png", status: 200}):              "no request remains; left out static assets: 1",
	} {
		_, err := har.Import(strings.NewReader(text), har.Options{})
		assert.ErrorContains(t, err, want)
	}
}
