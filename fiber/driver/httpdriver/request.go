package httpdriver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
)

var (
	errNoBase = errors.New("the uri is relative, and there is no base URL; set one, as in base_url=http://localhost:8080")
	errBadURL = errors.New("the uri is not a valid http or https URL")
)

// request renders an op. It copies what it takes from the scratch buffer, as net/http may go on reading a request
// after its reply has come.
func (c *call) request(ctx context.Context, args []kernel.Value) (_ *http.Request, err error) {
	req := http.Request{URL: c.fixedURL}
	if req.Method, err = c.render(c.method, args); err != nil {
		return nil, err
	}
	if req.Method = strings.ToUpper(req.Method); !slices.Contains(methods(), req.Method) {
		return nil, &driver.Error{Name: "InvalidMethod", Err: fmt.Errorf("unknown method %.40q", req.Method)}
	}
	if req.URL == nil {
		if req.URL, err = c.url(args); err != nil {
			return nil, err
		}
	}
	if req.Header, err = c.header(args); err != nil {
		return nil, err
	}
	req.Host = req.Header.Get("Host")
	req.Close = httpguts.HeaderValuesContainsToken(req.Header["Connection"], "close")
	body, err := c.render(c.body, args)
	if body != "" {
		// With GetBody, a redirect can send the body again.
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(body)), nil }
		req.Body, req.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
	}
	return req.WithContext(ctx), err
}

func (c *call) render(t text, args []kernel.Value) (_ string, err error) {
	if len(t) == 1 && t[0].fill == nil {
		return t[0].literal, nil
	}
	c.scratch, err = t.append(c.scratch[:0], args)
	return string(c.scratch), err
}

func (c *call) url(args []kernel.Value) (*url.URL, error) {
	uri, err := c.render(c.uri, args)
	switch {
	case err != nil:
		return nil, err
	case absolute(uri):
	case c.base == "":
		return nil, &driver.Error{Name: "RequestError", Err: errNoBase}
	case uri == "" || uri[0] == '/' || uri[0] == '?':
		uri = c.base + uri
	default:
		uri = c.base + "/" + uri
	}
	u, err := url.Parse(uri)
	if err != nil || u.Hostname() == "" {
		return nil, &driver.Error{Name: "RequestError", Err: errBadURL} // The parser's error would quote the URL.
	}
	return u, nil
}

func absolute(uri string) bool {
	scheme, _, ok := strings.Cut(uri, "://")
	return ok && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}
