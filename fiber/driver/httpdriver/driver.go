// Package httpdriver is the driver of the adapter "http": it sends each op as an HTTP request.
//
// The settings are base_url (or host), timeout, max_body, h2c, ca_file, cert_file, key_file and insecure. An op has the
// field uri (or url), and may have method, headers, body, content_type, ok_status, request_timeout_ms, connect_timeout
// and on_timeout. A wire is encoded for its place in the URL, a header or the body. docs/http.md has the details.
//
// Each fiber keeps one connection to each server, speaks HTTP/2 where TLS offers it, and uses no proxy. An attempt sends
// its request once, unless an HTTP/2 server says that it did not take it. Up to 10 redirects are followed, but none
// whose status is in ok_status, and no header or body follows one to another origin. Nothing is compressed or
// decompressed, and no cookie is kept.
//
// An op fails with a [driver.Error] named HttpStatus<code>, Timeout, ConnectionRefused, RequestError, HttpError,
// RedirectRefused, BodyReadError, BodyTooLarge, InvalidMethod or BindError.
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

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

// New returns the driver, which is also a [driver.Declarer] and a [driver.Checker]. It holds nothing open, so runs may share it.
func New(opts ...Option) driver.Driver {
	var d httpDriver
	for _, opt := range opts {
		opt(&d)
	}
	return d
}

// Option is an argument of [New].
type Option func(*httpDriver)

// WithBundle reads ca_file, cert_file and key_file through b, so that workers get the same files.
func WithBundle(b *link.Bundle) Option { return func(d *httpDriver) { d.bundle = b } }

type httpDriver struct{ bundle *link.Bundle }

func declaration() workload.Declaration {
	return workload.Declaration{
		Settings: []string{"base_url", "host", "timeout", "max_body", "h2c", "ca_file", "cert_file", "key_file", "insecure"},
		Aliases:  map[string]string{"host": "base_url"},
		Fields: []workload.FieldDeclaration{
			{Name: "method"}, {Name: "uri", Alone: true}, {Name: "url", Alone: true}, {Name: "body"}, {Name: "headers"},
			{Name: "content_type"}, {Name: "ok_status"}, {Name: "request_timeout_ms"}, {Name: "connect_timeout"},
			{Name: "on_timeout"}, {Name: "expect_body"},
		},
		Files:       tlsFiles,
		BorrowsArgs: true,
	}
}

func (httpDriver) Declare() workload.Declaration { return declaration() }

func (httpDriver) Settings() []string { return declaration().Settings }

func tlsFiles(op *workload.Op) []string {
	files := []string{op.Settings["ca_file"], op.Settings["cert_file"], op.Settings["key_file"]}
	return slices.DeleteFunc(files, func(path string) bool { return path == "" })
}

func (d httpDriver) Check(op *workload.Op) error {
	c, err := readCall(op)
	if err != nil {
		return err
	}
	_, err = c.connect.tlsConfig(d.bundle, op.Offset)
	return cmp.Or(err, c.noBase)
}

func (httpDriver) Describe(op *workload.Op, args []kernel.Value) (string, error) {
	c, err := newCall(op)
	if err != nil {
		return "", err
	}
	req, err := c.request(context.Background(), args)
	if err != nil {
		return "", err
	}
	const hidden = "***"
	shown, header := *req.URL, req.Header.Clone()
	if shown.User != nil {
		shown.User = nil
		header.Set("Authorization", hidden)
	}
	if req.Host != "" {
		header.Set("Host", req.Host)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s %s", req.Method, secret.HideMembers(shown.String()))
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			if secret.IsName(name) {
				value = hidden
			}
			fmt.Fprintf(&text, "\n  %s: %s", name, value)
		}
	}
	if req.Body != nil {
		var body []byte
		body, err = io.ReadAll(req.Body)
		text.WriteString("\n  " + secret.HideMembers(string(body)))
	}
	return text.String(), err
}

func (d httpDriver) Open(_ context.Context, ops []*workload.Op) (driver.Session, error) {
	s := &session{transports: map[connectOptions]*transport{}}
	for _, op := range ops {
		c, err := newCall(op)
		if err != nil {
			return nil, err
		}
		if s.transports[c.connect] == nil {
			config, err := c.connect.tlsConfig(d.bundle, op.Offset)
			if err != nil {
				return nil, err
			}
			s.transports[c.connect] = newTransport(config, c.connect.h2c, c.connect.timeout)
		}
		c.transport = s.transports[c.connect]
		c.client = http.Client{Transport: c.transport, CheckRedirect: c.redirect}
		s.calls = append(s.calls, c)
	}
	return s, nil
}
