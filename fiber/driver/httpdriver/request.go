package httpdriver

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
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
	if len(c.headers.varying) > 0 {
		if err = c.body.encodeAs(req.Header.Get("Content-Type")); err != nil {
			return nil, &driver.Error{Name: "BindError", Err: err}
		}
	}
	body, err := c.render(c.body.text, args)
	if body != "" {
		if req.Header["Content-Type"] == nil {
			req.Header = c.headers.withDefaultType(req.Header)
		}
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
