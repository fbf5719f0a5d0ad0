package httpdriver_test

import (
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/kernel/link"
)

// mirror answers with a request's content type, a line break and its body. The path /moved redirects with a 307.
func mirror(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/", http.StatusTemporaryRedirect)
			return
		}
		_, _ = io.WriteString(w, r.Header.Get("Content-Type")+"\n"+string(body))
	}))
	t.Cleanup(server.Close)
	return "base_url=" + server.URL
}

func TestAFormIsEncodedAsABrowserDoes(t *testing.T) {
	base := echoServer(t)
	got := send(t, base, `uri: /, headers: {Content-Type: application/json}, form: {"a b": "{v}", "c[]": [1, "x ~\n"], d: null}`, "é &=+*~\n")
	assert.Equal(t, "POST", got.Method)
	assert.Equal(t, "application/x-www-form-urlencoded", got.Header.Get("Content-Type"))
	assert.Equal(t, "a+b=%C3%A9+%26%3D%2B*%7E%0D%0A&c%5B%5D=1&c%5B%5D=x+%7E%0D%0A&d=", got.Body)
	got = send(t, base, `method: GET, uri: "/find?page=2", form: {q: "{v}"}`, "a b")
	assert.Equal(t, []string{"/find?page=2&q=a+b", ""}, []string{got.URI, got.Body})
}

func TestBytesGoOutAsBytes(t *testing.T) {
	base := mirror(t)
	for fields, want := range map[string]string{
		`body: "{v}"`:                            "application/octet-stream\n\x00\xff\n",
		`body: "{v}", content_type: image/png`:   "image/png\n\x00\xff\n",
		`body: "<{v}>", content_type: image/png`: "image/png\n<\x00\xff\n>",
		`form: {a: "{v}"}`:                       "application/x-www-form-urlencoded\na=%00%FF%0A",
		`body: {a: "{v}"}`:                       "application/json\n" + `{"a":"00ff0a"}`,
	} {
		got, err := optest.Do(t, httpdriver.New(), optest.Op(t, "method: PUT, uri: /, "+fields, base), []byte{0, 255, '\n'})
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestMultipartReachesAWorkerAndSurvivesARedirect(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.png"), []byte("\x89PNG\n"), 0o600))
	op := optest.Op(t, `uri: /moved, multipart: {'t"': "{v}", image: [{file: a.png}, {content: "{v}", filename: "{v}.zzz9"}], password: "{n}"}`, mirror(t))
	op.File = filepath.Join(dir, "w.yaml")
	assert.Equal(t, []string{filepath.Join(dir, "a.png")}, driver.DeclarationOf(httpdriver.New()).Files(op))

	bundle := link.NewBundle()
	require.NoError(t, driver.Check(httpdriver.New(httpdriver.WithBundle(bundle)), op))
	require.NoError(t, os.RemoveAll(dir))
	require.ErrorContains(t, driver.Check(httpdriver.New(), op), "the file of the part 'image'")
	reads := bundle.Reads()
	bundle = link.SealedBundle(reads)
	worker := httpdriver.New(httpdriver.WithBundle(bundle))

	got, err := optest.Do(t, worker, op, "a\"\n")
	require.NoError(t, err)
	contentType, body, _ := strings.Cut(got, "\n")
	_, params, err := mime.ParseMediaType(contentType)
	require.NoError(t, err)
	var parts [][]string
	form := multipart.NewReader(strings.NewReader(body), params["boundary"])
	p, err := form.NextPart()
	for ; err == nil; p, err = form.NextPart() {
		content, _ := io.ReadAll(p)
		parts = append(parts, []string{p.FormName(), p.FileName(), p.Header.Get("Content-Type"), string(content)})
	}
	require.ErrorIs(t, err, io.EOF)
	assert.Equal(t, [][]string{
		{"t%22", "", "", "a\"\r\n"}, {"image", "a.png", "image/png", "\x89PNG\n"},
		{"image", "a%22%0A.zzz9", "application/octet-stream", "a\"\n"}, {"password", "", "", "-9223372036854775808"},
	}, parts)

	shown, err := worker.(driver.Checker).Describe(op, optest.Args(t, op, "x"))
	require.NoError(t, err)
	assert.Contains(t, shown, "image: file a.png (image/png, 5 bytes)")
	assert.Contains(t, shown, "password: ***")
}

func TestBadFormsAndSettingsAreRefused(t *testing.T) {
	for fields, want := range map[string]string{
		`form: a=b`:                             "a form is a map",
		`form: {a: {file: x}}`:                  "a file needs 'multipart'",
		`form: {a: b}, body: c`:                 "has 'form' already",
		`multipart: {a: b}, method: GET`:        "use POST",
		`multipart: {a: {fiel: x}}`:             "unknown key of a part 'fiel'",
		`multipart: {a: {file: x, content: y}}`: "one of 'file' and 'content'",
		`multipart: {a: {file: "{v}"}}`:         "cannot hold a wire",
		`follow_redirects: never`:               "true or false",
	} {
		assert.ErrorContains(t, driver.Check(httpdriver.New(), optest.Op(t, "uri: /, "+fields)), want)
	}
	for setting, want := range map[string]string{"cookies=all": "stanza, fiber, off", "proxy=host:1": "'proxy' must be like"} {
		assert.ErrorContains(t, driver.Check(httpdriver.New(), optest.Op(t, "uri: /", setting)), want)
	}
}
