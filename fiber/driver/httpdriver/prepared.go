package httpdriver

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/pdrun/pdrun/kernel"
)

// prepared is a request as net/http wrote it, for an op whose requests differ only in their path and query.
type prepared struct {
	// req stands for each of them wherever the path plays no part.
	req *http.Request
	// origin is the URL before its path. before and after are the bytes around the path and query.
	origin, before, after string
	wire                  []byte
	// to is the server, and conn the connection that it had when it was last looked up.
	to   origin
	conn *http1Conn
}

// send renders the op and gives its last reply. The request is nil if it could not be rendered.
func (c *call) send(ctx context.Context, args []kernel.Value) (*http.Request, *http.Response, error) {
	resp, err := c.sendPrepared(ctx, args)
	if err != nil {
		return c.prepared.req, nil, err
	}
	// What a redirect or a cookie means depends on the path.
	if resp != nil && resp.StatusCode/100 != 3 && (c.lastHead.isPlain(resp) || resp.Header["Set-Cookie"] == nil) {
		*c.replies = append(*c.replies, resp)
		return c.prepared.req, resp, nil
	}
	req, err := c.request(ctx, args)
	if err != nil {
		return nil, nil, err
	}
	c.answered = resp
	if resp, err = c.client.Do(req); err == nil && c.prepared == nil {
		c.prepare((*c.replies)[0].Request, args)
	}
	return req, resp, err
}

// prepare takes a request that was sent, which has the URL's credentials in a header.
func (c *call) prepare(req *http.Request, args []kernel.Value) {
	fixedMethod := len(c.method) == 1 && c.method[0].fill == nil
	if !fixedMethod || len(c.headers.varying) > 0 || c.body.field.Name != "" || c.readsURL || len(c.jar) > 0 {
		return
	}
	target, err := c.target(args)
	start, ok := strings.CutSuffix(string(target), req.URL.RequestURI())
	var wire strings.Builder
	if err != nil || !ok || strings.Count(start, "/") != 2 || strings.ContainsAny(start, "?#") || req.Write(&wire) != nil {
		return
	}
	before := req.Method + " "
	c.prepared = &prepared{
		req: req, to: origin{req.URL.Scheme, req.URL.Host},
		origin: start, before: before, after: wire.String()[len(before)+len(req.URL.RequestURI()):],
	}
}

// sendPrepared gives neither a reply nor an error if it sent nothing, and the request must be made in full.
func (c *call) sendPrepared(ctx context.Context, args []kernel.Value) (*http.Response, error) {
	p := c.prepared
	if p == nil || len(c.jar) > 0 {
		return nil, nil
	}
	if p.conn == nil || p.conn.closed {
		p.conn = c.transport.owned[p.to]
	}
	if p.conn == nil || p.conn.closed || ctx.Err() != nil {
		return nil, nil
	}
	target, err := c.target(args)
	if err != nil || !hasPrefix(target, p.origin) || !hasPrefix(target[len(p.origin):], "/") || bytes.IndexByte(target, '#') >= 0 {
		return nil, nil //nolint:nilerr // The full request meets the same error.
	}
	p.wire = append(append(append(p.wire[:0], p.before...), target[len(p.origin):]...), p.after...)
	resp, err := c.transport.sendOwned(ctx, p.to, p.conn, p.req, p.wire, &c.lastHead)
	if errors.Is(err, errStale) {
		return nil, nil
	}
	return resp, err
}
