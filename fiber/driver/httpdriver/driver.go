// Package httpdriver is the driver that sends each op as an HTTP request.
package httpdriver

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// New makes a driver that keeps one connection to each server for each fiber, and speaks HTTP/2 where TLS offers it.
// Its settings are base_url (or host), timeout, max_body, h2c, ca_file, cert_file, key_file and insecure. It follows up
// to 10 redirects, and uses no proxy.
func New(opts ...Option) driver.Driver {
	var d httpDriver
	for _, opt := range opts {
		opt(&d)
	}
	return d
}

// Option changes the driver.
type Option func(*httpDriver)

// WithBundle reads ca_file, cert_file and key_file through b.
func WithBundle(b *kernel.Bundle) Option { return func(d *httpDriver) { d.bundle = b } }

type httpDriver struct{ bundle *kernel.Bundle }

func (httpDriver) Settings() []string { return settingNames() }

func (d httpDriver) Check(op *workload.Op) error {
	c, err := newCall(op)
	if err == nil {
		_, err = c.link.tlsConfig(d.bundle, op.Offset)
	}
	return err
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
	fmt.Fprintf(&text, "%s %s", req.Method, &shown)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			if name == "Authorization" || name == "Proxy-Authorization" || name == "Cookie" {
				value = hidden
			}
			fmt.Fprintf(&text, "\n  %s: %s", name, value)
		}
	}
	if req.Body != nil {
		text.WriteString("\n  ")
		_, err = io.Copy(&text, req.Body)
	}
	return text.String(), err
}

func (d httpDriver) Open(_ context.Context, ops []*workload.Op) (driver.Session, error) {
	s := &session{clients: map[link]*http.Client{}}
	for _, op := range ops {
		c, err := newCall(op)
		if err != nil {
			return nil, err
		}
		if s.clients[c.link] == nil {
			if s.clients[c.link], err = c.link.client(d.bundle, op.Offset); err != nil {
				return nil, err
			}
		}
		c.client = s.clients[c.link]
		s.calls = append(s.calls, c)
	}
	return s, nil
}
