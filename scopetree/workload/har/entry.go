package har

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRecording refuses a file that was named by mistake, before it fills memory.
const maxRecording = 512 << 20

// entry is a request and its reply, with the members of HAR 1.2 that matter here.
type entry struct {
	StartedDateTime string  `json:"startedDateTime"`
	Time            float64 `json:"time"`
	ResourceType    string  `json:"_resourceType"`
	Request         struct {
		Method   string   `json:"method"`
		URL      string   `json:"url"`
		Headers  headers  `json:"headers"`
		BodySize float64  `json:"bodySize"`
		PostData postData `json:"postData"`
	} `json:"request"`
	Response struct {
		Status      int     `json:"status"`
		Headers     headers `json:"headers"`
		RedirectURL string  `json:"redirectURL"`
		Content     content `json:"content"`
	} `json:"response"`

	// number is the entry's place in the file, from 1.
	number int
	start  time.Time
	url    *url.URL
}

type content struct {
	MimeType string `json:"mimeType"`
	Text     string `json:"text"`
	Encoding string `json:"encoding"`
}

type postData struct {
	content
	// Params are read only if the text does not serve, since some recorders fill them with any JSON.
	Params json.RawMessage `json:"params"`
}

// fields gives the members of a form, or nothing if they are not as HAR has them.
func (d postData) fields() (fields []field) {
	if json.Unmarshal(d.Params, &fields) != nil {
		return nil
	}
	return fields
}

// field is a header, or a member of a form.
type field struct {
	Name        string  `json:"name"`
	Value       string  `json:"value"`
	FileName    *string `json:"fileName"`
	ContentType string  `json:"contentType"`
}

type headers []field

func (h headers) get(name string) string {
	for _, f := range h {
		if strings.EqualFold(f.Name, name) {
			return f.Value
		}
	}
	return ""
}

func (c content) decoded() string {
	if c.Encoding != "base64" {
		return c.Text
	}
	text, _ := base64.StdEncoding.DecodeString(c.Text) // What cannot be decoded counts as not recorded.
	return string(text)
}

// readEntries gives the entries in the order of their starts.
func readEntries(r io.Reader) ([]*entry, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxRecording+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxRecording {
		return nil, fmt.Errorf("a recording is limited to %d MiB", maxRecording>>20)
	}
	var file struct {
		Log struct {
			Entries []*entry `json:"entries"`
		} `json:"log"`
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, describeJSONError(text, err)
	}
	entries := file.Log.Entries
	if len(entries) == 0 {
		return nil, errors.New("no request is recorded: a HAR file has them under log.entries")
	}
	for i, e := range entries {
		if e == nil || e.Request.Method == "" || e.Request.URL == "" {
			return nil, fmt.Errorf("entry %d has no request with a method and a url", i+1)
		}
		e.number = i + 1
		if err := e.parse(); err != nil {
			return nil, fmt.Errorf("entry %d: %w", e.number, err)
		}
	}
	slices.SortStableFunc(entries, func(a, b *entry) int { return a.start.Compare(b.start) })
	return entries, nil
}

func describeJSONError(text []byte, err error) error {
	line := func(offset int64) int { return 1 + strings.Count(string(text[:offset]), "\n") }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: this is not a HAR file, which is JSON: %w", line(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		kind, _, _ := strings.Cut(wrong.Value, " ")
		return fmt.Errorf("line %d: in a HAR file, %s cannot be a JSON %s", line(wrong.Offset), cmp.Or(wrong.Field, "the top level"), kind)
	}
	return err
}

func (e *entry) parse() (err error) {
	started := strings.Replace(e.StartedDateTime, " ", "T", 1)
	if e.start, err = time.Parse(time.RFC3339, started); err != nil {
		e.start, err = time.Parse("2006-01-02T15:04:05Z0700", started)
	}
	if err != nil {
		return fmt.Errorf("startedDateTime is %.40q, and must be like 2030-01-31T12:00:00.000Z", e.StartedDateTime)
	}
	for i, f := range e.Request.Headers {
		e.Request.Headers[i].Name = strings.TrimSpace(f.Name)
	}
	e.Request.Method = strings.ToUpper(e.Request.Method)
	if scheme, _, _ := strings.Cut(strings.ToLower(e.Request.URL), ":"); scheme != "http" && scheme != "https" {
		e.url = &url.URL{Scheme: scheme}
		return nil
	}
	if e.url, err = url.Parse(escapeStrayPercents(e.Request.URL)); err != nil || e.url.Hostname() == "" {
		return errors.New("the request's url is not valid") // The parser's error would quote it, with its secrets.
	}
	return nil
}

// escapeStrayPercents mends a path such as /100%, which browsers send and net/url refuses.
func escapeStrayPercents(address string) string {
	address, _, _ = strings.Cut(address, "#")
	path, _, _ := strings.Cut(address, "?")
	if _, err := url.PathUnescape(path); err != nil {
		return strings.ReplaceAll(path, "%", "%25") + address[len(path):]
	}
	return address
}

func (e *entry) end() time.Time {
	return e.start.Add(time.Duration(max(e.Time, 0) * float64(time.Millisecond)))
}

// location is the URL that the reply points to, or nil.
func (e *entry) location() *url.URL {
	to := cmp.Or(e.Response.Headers.get("Location"), e.Response.RedirectURL)
	if u, err := e.url.Parse(escapeStrayPercents(to)); to != "" && err == nil {
		return u
	}
	return nil
}

func (e *entry) isRedirect() bool {
	return slices.Contains([]int{301, 302, 303, 307, 308}, e.Response.Status) && e.location() != nil
}

func (e *entry) contentType() string {
	return cmp.Or(e.Request.Headers.get("Content-Type"), e.Request.PostData.MimeType)
}

func mediaType(contentType string) string {
	media, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(media))
}

func origin(u *url.URL) string {
	defaultPort := ":80"
	if u.Scheme == "https" {
		defaultPort = ":443"
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
}
