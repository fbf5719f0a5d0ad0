package live

import (
	"bufio"
	"bytes"
	"encoding/json"
	"net/http"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/servertest"
)

// browser is a session of Chromium, driven by the WebDriver protocol.
type browser struct {
	t   *testing.T
	url string
}

type object = map[string]any

func newBrowser(t *testing.T) *browser {
	t.Helper()
	servertest.NeedProgram(t, "chromium")
	servertest.NeedProgram(t, "chromedriver")
	driver := exec.Command("chromedriver", "--port=0")
	out, err := driver.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, driver.Start())
	t.Cleanup(func() {
		assert.NoError(t, driver.Process.Kill())
		_ = driver.Wait() // It says that the driver was killed.
		http.DefaultClient.CloseIdleConnections()
	})
	b, started := &browser{t: t}, regexp.MustCompile(`started successfully on port (\d+)`)
	for lines := bufio.NewScanner(out); b.url == "" && lines.Scan(); {
		if m := started.FindStringSubmatch(lines.Text()); m != nil {
			b.url = "http://127.0.0.1:" + m[1] + "/session"
		}
	}
	require.NotEmpty(t, b.url, "chromedriver did not start")
	session := b.do("POST", "", object{"capabilities": object{"alwaysMatch": object{
		"goog:loggingPrefs": object{"browser": "SEVERE"},
		// Chromium's sandbox does not start as root, as in a container. The rule keeps it from looking up any name.
		"goog:chromeOptions": object{"args": []string{
			"--headless", "--no-sandbox", "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		}},
	}}})
	b.url += "/" + session.(object)["sessionId"].(string)
	t.Cleanup(func() { b.do("DELETE", "", object{}) })
	b.do("POST", "/timeouts", object{"implicit": patience.Milliseconds()})
	return b
}

func (b *browser) do(method, path string, body object) any {
	data, err := json.Marshal(body)
	require.NoError(b.t, err)
	request, err := http.NewRequest(method, b.url+path, bytes.NewReader(data))
	require.NoError(b.t, err)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(b.t, err)
	defer reply.Body.Close()
	var answer struct{ Value any }
	require.NoError(b.t, json.NewDecoder(reply.Body).Decode(&answer))
	require.Equal(b.t, http.StatusOK, reply.StatusCode, "%s %s: %v", path, data, answer.Value)
	return answer.Value
}

// find waits for an element, and gives its path in the session.
func (b *browser) find(selector string) string {
	found := b.do("POST", "/element", object{"using": "css selector", "value": selector})
	return "/element/" + found.(object)["element-6066-11e4-a52e-4f735466cecf"].(string)
}

// enter types a text into a field, and presses Enter.
func (b *browser) enter(selector, text string) {
	field := b.find(selector)
	b.do("POST", field+"/clear", object{})
	b.do("POST", field+"/value", object{"text": text + "\ue007"})
}

func (b *browser) eval(expression string, args ...any) any {
	return b.do("POST", "/execute/sync", object{"script": "return " + expression, "args": append([]any{}, args...)})
}

func (b *browser) awaitText(selector, want string) {
	require.EventuallyWithT(b.t, func(c *assert.CollectT) {
		assert.Contains(c, b.eval(`document.querySelector(arguments[0])?.innerText ?? ""`, selector), want)
	}, patience, beat)
}

func TestThePageInABrowser(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), serve(t, shop, nil)
	const visits, label = `[data-wire="/shop/visits"] `, `[data-wire="/shop/label"] `
	b.do("POST", "/url", object{"url": s.URL + "/#token=" + token})
	b.awaitText(label+".value", "<img src=x onerror=alert(1)>")
	assert.Equal(t, []any{0.0, "", 0.0}, b.eval(`[document.images.length, location.hash,
		performance.getEntriesByType("resource").filter(r => !r.name.startsWith(location.origin + "/status")).length]`))

	b.enter(visits+"input", "40")
	b.awaitText(visits+".value", "40")
	b.awaitText("#tiles", "83/s")
	b.find("#rate path.target_rate")
	b.find("#latency path.p99")
	assert.Empty(t, b.do("POST", "/se/log", object{"type": "browser"}), "the console has no errors")

	b.enter(visits+"input", "-5")
	b.awaitText(visits+"+ .refusal", "could not follow")
	assert.Equal(t, "40.0", s.values()["/shop/visits"])

	first := b.eval("points[0].time")
	b.do("POST", "/refresh", object{})
	b.find("#rate path.rate")
	assert.Equal(t, first, b.eval("points[0].time"), "a reload keeps the history")

	b.eval("sessionStorage.clear()")
	b.enter("#login:not([hidden]) input", token)
	b.awaitText("#state", "running")
	b.do("POST", b.find("#drain")+"/click", object{})
	b.awaitText("#state", "draining")
	figures, err := s.run.Wait()
	require.NoError(t, err)
	assert.True(t, figures.Interrupted)
	s.Close()
	b.awaitText("#state", "ended")
}
