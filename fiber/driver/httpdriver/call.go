package httpdriver

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// call is an op made ready for one fiber.
type call struct {
	settings
	transport     *transport
	client        http.Client
	method        text
	uri           *uri
	body          body
	headers       headers
	ok            statuses
	acceptTimeout bool
	redact        func(text string) string
	// stays is set if the op follows no redirect.
	stays bool
	// readsBody and readsURL say which parts of a reply are worth making ready.
	readsBody, readsURL bool
	mayEndOnLogin       bool
	// jar and replies are the session's.
	jar     jar
	replies *[]*http.Response

	// noBase is set if the uri is relative and there is no base URL. Such a call is only for vetting.
	noBase error
	// fixedURL is set if the uri has no holes.
	fixedURL *url.URL
	// otherOrigin is where the latest request ended up, if a redirect took it from its origin.
	otherOrigin *url.URL
	scratch     []byte

	prepared *prepared
	// answered is the reply to a prepared request, on its way to the client that follows redirects.
	answered *http.Response
	lastHead lastHead
}

func methods() []string { return []string{"GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS"} }

// newCall reads an op and its files. If the only fault is that there is no base URL, it gives the call too.
func (d httpDriver) newCall(op *workload.Op) (*call, error) {
	c, err := readCall(op)
	if err == nil && c.body.multipart != nil {
		err = c.body.multipart.loadFiles(d.bundle)
	}
	if err != nil {
		return nil, err
	}
	return c, c.noBase
}

func readCall(op *workload.Op) (c *call, err error) {
	c = &call{headers: headers{fixed: http.Header{}}, redact: op.Redact}
	if err := driver.CheckDeclared(declaration(), op); err != nil {
		return nil, err
	}
	if c.settings, err = readSettings(op); err != nil {
		return nil, err
	}
	if op.Batch > 0 {
		return nil, driver.Errorf(op.Offset, "the http adapter takes no 'batch'")
	}
	var contentType string
	for _, f := range op.Fields {
		switch {
		case driver.IsNull(f) && slices.Contains([]string{"body", "form", "multipart", "content_type", "uri", "url"}, f.Name):
		case f.Name == "body" || f.Name == "form" || f.Name == "multipart":
			err = c.body.read(f, op.File)
		case f.Name == "headers":
			err = c.headers.read(f)
		case !scalar(f):
			err = driver.Errorf(f.Offset, "'%s' must be text, not a map or a list", f.Name)
		case f.Name == "uri" || f.Name == "url":
			err = c.readURI(f, op.Holes)
		case f.Name == "method" && !fixed(f.Template):
			c.method = encoded(f.Template, nil)
		case !fixed(f.Template):
			err = driver.Errorf(f.Offset, "'%s' cannot hold a wire", f.Name)
		case f.Name == "content_type":
			if contentType = literal(f.Template); !httpguts.ValidHeaderFieldValue(contentType) {
				err = driver.Errorf(f.Offset, "'content_type' holds a line break or a control character")
			}
		default:
			err = c.readOption(f, literal(f.Template))
		}
		if err != nil {
			return nil, err
		}
	}
	if c.uri == nil {
		return nil, driver.Errorf(op.Offset, "the http op '%s' needs a 'uri'", op.Name)
	}
	return c, cmp.Or(c.settle(), c.body.encodeAs(c.headers.setContentType(contentType)))
}

// settle gives the defaults that depend on other fields.
func (c *call) settle() error {
	if c.ok == nil {
		if c.ok = (statuses{{200, 299}}); c.stays {
			c.ok = append(c.ok, [2]int{301, 303}, [2]int{307, 308})
		}
	}
	switch method := c.method.literals(); {
	case c.method == nil && c.body.isForm():
		c.method = text{{literal: http.MethodPost}}
	case c.method == nil:
		c.method = text{{literal: http.MethodGet}}
	case c.body.multipart != nil && (method == http.MethodGet || method == http.MethodHead):
		return driver.Errorf(c.body.field.Offset, "a %s cannot send 'multipart'; use POST", method)
	}
	return nil
}

func (c *call) readURI(f workload.Field, holes []workload.Text) (err error) {
	if c.uri != nil {
		return driver.Errorf(f.Offset, "'uri' and 'url' are the same field; give one")
	}
	if c.badHost != nil && (len(f.Template) == 0 || !absolute(f.Template[0].Literal)) {
		return c.badHost
	}
	if c.uri = newURI(f.Template, holes); len(f.Template) > 0 && f.Template[0].Hole >= 0 {
		return nil // Only the wire's value can tell whether it is absolute.
	}
	if c.base == "" && !absolute(literal(f.Template)) {
		// The rest of the op is vetted as if it had a base, and the caller then finds noBase.
		c.base, c.noBase = "http://base.invalid", &driver.FieldError{Offset: f.Offset, Err: &driver.MissingSettingError{
			Err: errNoBase, Warning: "there is no base URL; a run needs one, as in base_url=http://localhost:8080",
		}}
	}
	if fixed(f.Template) {
		if c.fixedURL, err = c.url(nil); err != nil {
			return driver.Errorf(f.Offset, "%w", errBadURL)
		}
	}
	return nil
}

func (c *call) readOption(f workload.Field, value string) (err error) {
	switch f.Name {
	case "method":
		c.method = text{{literal: strings.ToUpper(value)}}
		if !slices.Contains(methods(), c.method[0].literal) {
			err = driver.Errorf(f.Offset, "unknown method '%s'; there are: %s", value, strings.Join(methods(), ", "))
		}
	case "ok_status":
		c.ok, err = parseStatuses(f.Offset, value)
	case "request_timeout_ms":
		c.timeout, err = driver.ParseTimeout(f.Offset, f.Name, value)
	case "connect_timeout":
		c.connect.timeout, err = driver.ParseTimeout(f.Offset, f.Name, value)
	case "on_timeout":
		c.acceptTimeout, err = value == "accept", driver.OneOf(f.Offset, "on_timeout", value, []string{"accept", "error"})
	case "follow_redirects":
		var follows bool
		follows, err = driver.ParseBool(f.Offset, f.Name, value)
		c.stays = !follows
	case "expect_body": // An empty reply is never a fault, so this changes nothing.
		_, err = driver.ParseBool(f.Offset, f.Name, value)
	}
	return err
}

// statuses are ranges of status codes, with both ends.
type statuses [][2]int

func parseStatuses(at int, list string) (s statuses, _ error) {
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		low, lowErr := strconv.Atoi(strings.TrimSpace(from))
		high, highErr := strconv.Atoi(strings.TrimSpace(to))
		if cmp.Or(lowErr, highErr) != nil || low < 100 || low > high || high > 999 {
			return nil, driver.Errorf(at, `'ok_status' must be codes and ranges such as "200-299,404", not '%s'`, list)
		}
		s = append(s, [2]int{low, high})
	}
	return s, nil
}

func (s statuses) has(code int) bool {
	return slices.ContainsFunc(s, func(r [2]int) bool { return r[0] <= code && code <= r[1] })
}
