// Package httpdriver is the driver of the adapter "http": it sends each op as an HTTP request.
//
// A wire is encoded for its place in the URL, a header, the body or a form. Each fiber keeps one connection to each server,
// and the cookies of its stanza. docs/http.md has the settings, the fields, the rules for redirects and the names of the
// errors.
package httpdriver

import (
	"cmp"
	"context"
	"net/http"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/tlsfiles"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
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

// WithBundle reads ca_file, cert_file, key_file and the files of forms through b, so that workers get the same files.
func WithBundle(b *link.Bundle) Option { return func(d *httpDriver) { d.bundle = b } }

type httpDriver struct{ bundle *link.Bundle }

func declaration() workload.Declaration {
	return workload.Declaration{
		Settings: []string{
			"base_url", "host", "timeout", "max_body", "cookies", "proxy", "h2c", "ca_file", "cert_file", "key_file", "insecure",
		},
		Aliases: map[string]string{"host": "base_url"},
		Fields: []workload.FieldDeclaration{
			{Name: "method"}, {Name: "uri", Alone: true}, {Name: "url", Alone: true}, {Name: "body"}, {Name: "headers"},
			{Name: "content_type"}, {Name: "ok_status"}, {Name: "request_timeout_ms"}, {Name: "connect_timeout"},
			{Name: "on_timeout"}, {Name: "expect_body"}, {Name: "form"}, {Name: "multipart"}, {Name: "follow_redirects"},
		},
		Files:       filesOf,
		BorrowsArgs: true,
	}
}

func (httpDriver) Declare() workload.Declaration { return declaration() }

func (httpDriver) Settings() []string { return declaration().Settings }

func filesOf(op *workload.Op) []string {
	files := tlsfiles.Paths(op)
	if c, err := readCall(op); err == nil && c.body.multipart != nil {
		for _, p := range c.body.multipart.parts {
			if p.path != "" {
				files = append(files, p.path)
			}
		}
	}
	return files
}

func (d httpDriver) Check(op *workload.Op) error {
	c, err := d.newCall(op)
	if c == nil {
		return err
	}
	_, err = c.connect.files.Config(d.bundle, op.Offset)
	return cmp.Or(err, c.noBase)
}

func (d httpDriver) Open(_ context.Context, ops []*workload.Op) (driver.Session, error) {
	s := &session{transports: map[connectOptions]*transport{}, stanzaJar: jar{}}
	jars := map[string]jar{"stanza": s.stanzaJar, "fiber": {}}
	for _, op := range ops {
		c, err := d.newCall(op)
		if err != nil {
			return nil, err
		}
		if s.transports[c.connect] == nil {
			config, err := c.connect.files.Config(d.bundle, op.Offset)
			if err != nil {
				return nil, err
			}
			s.transports[c.connect] = newTransport(config, c.connect, &s.traffic)
		}
		c.transport, c.jar, c.replies = s.transports[c.connect], jars[c.cookies], &s.replies
		c.readsBody, c.readsURL = op.ReadsBody(), op.ReadsReply("url")
		c.mayEndOnLogin = c.readsURL
		c.client = http.Client{Transport: c, CheckRedirect: c.redirect}
		s.calls = append(s.calls, c)
	}
	excuseOpsBeforeLogin(s.calls)
	return s, nil
}
