package httpdriver

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/kernel"
)

// request renders an op. It copies what it takes from the scratch buffer, as net/http may go on reading a request
// after its reply has come.
func (c *call) request(ctx context.Context, args []kernel.Value) (_ *http.Request, err error) {
	req := http.Request{URL: c.fixedURL}
	if req.Method, err = c.render(c.method, args); err != nil {
		return nil, err
	}
	written := req.Method // In capitals, a secret would escape its mask.
	if req.Method = strings.ToUpper(written); !slices.Contains(methods(), req.Method) {
		return nil, &driver.Error{Name: "InvalidMethod", Err: fmt.Errorf("unknown method %.40q", written)}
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
			return nil, fail.Bind(err)
		}
	}
	if c.body.multipart != nil {
		err = c.addMultipart(&req, args)
	} else {
		err = c.addBody(&req, args)
	}
	return req.WithContext(ctx), err
}

func (c *call) addBody(req *http.Request, args []kernel.Value) error {
	body, err := c.render(c.body.text, args)
	switch {
	case body == "" && !c.body.isForm():
		return err
	case c.body.isForm() && (req.Method == http.MethodGet || req.Method == http.MethodHead):
		u := *req.URL
		u.RawQuery = strings.Trim(u.RawQuery+"&"+body, "&")
		req.URL = &u
		return err
	case c.body.isForm() && !strings.HasPrefix(strings.ToLower(req.Header.Get("Content-Type")), formType):
		req.Header = withType(req.Header, formType) // Ops often share their headers, with a type that is meant for JSON.
	case req.Header["Content-Type"] != nil:
	case c.body.isBytes(args):
		req.Header = withType(req.Header, bytesType)
	default:
		req.Header = c.headers.withDefaultType(req.Header)
	}
	if body != "" {
		setBody(req, len(body), func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(body)), nil })
	}
	return err
}

func (c *call) addMultipart(req *http.Request, args []kernel.Value) error {
	pieces, err := c.body.multipart.pieces(args)
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	// The op may name another kind of multipart, but any boundary that it names is not this body's.
	media, _, _ := strings.Cut(cmp.Or(req.Header.Get("Content-Type"), multipartType), ";")
	if !strings.HasPrefix(strings.ToLower(media), "multipart/") {
		media = multipartType
	}
	req.Header = withType(req.Header, media+"; boundary="+c.body.multipart.boundary)
	setBody(req, size, func() (io.ReadCloser, error) {
		readers := make([]io.Reader, len(pieces))
		for i, piece := range pieces {
			readers[i] = strings.NewReader(piece)
		}
		return io.NopCloser(io.MultiReader(readers...)), nil
	})
	return err
}

// setBody takes a function that never fails, with which a redirect can send the body again.
func setBody(req *http.Request, size int, open func() (io.ReadCloser, error)) {
	req.GetBody, req.ContentLength = open, int64(size)
	req.Body, _ = open()
}

func withType(header http.Header, contentType string) http.Header {
	header = maps.Clone(header)
	header["Content-Type"] = []string{contentType}
	return header
}

func (c *call) render(t text, args []kernel.Value) (_ string, err error) {
	if len(t) == 1 && t[0].fill == nil {
		return t[0].literal, nil
	}
	c.scratch, err = t.append(c.scratch[:0], args)
	return string(c.scratch), err
}
