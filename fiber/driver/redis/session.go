package redis

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// idleAfter is the time since a connection's last op after which it is checked before it is used. A busy one is spared the call.
const idleAfter = 5 * time.Millisecond

type session struct {
	ops     []sessionOp
	servers map[address]*server
	// replies has those of the op in hand as the server sent them, and body their JSON.
	replies bytes.Buffer
	body    []byte
	// traffic is what has not been reported yet.
	traffic driver.Traffic
}

type sessionOp struct {
	*request
	server *server
	// calls point to the request's arguments, so they serve every cycle.
	calls []goredis.Cmder
}

// server has a session's connection to a target, or nil.
type server struct {
	target
	conn *connection
	used time.Time
}

func (s *session) add(files *link.Bundle, op *workload.Op) error {
	r, err := newRequest(op)
	if err != nil {
		return err
	}
	a, err := addressOf(op)
	if err != nil {
		return err
	}
	if s.servers[a] == nil {
		t, err := a.resolve(files, op.Offset)
		if err != nil {
			return err
		}
		s.servers[a] = &server{target: t}
	}
	added := sessionOp{request: r, server: s.servers[a]}
	for _, c := range r.commands {
		words := []any{c.name}
		for _, a := range c.arguments {
			words = append(words, a)
		}
		added.calls = append(added.calls, goredis.NewRawWriteToCmd(context.Background(), &s.replies, words...))
	}
	s.ops = append(s.ops, added)
	return nil
}

// connectAll keeps connecting out of the first op's time. If it fails, that op tries again and reports why.
func (s *session) connectAll(ctx context.Context) {
	tried := map[*server]bool{}
	for _, op := range s.ops {
		if now := time.Now(); !tried[op.server] {
			tried[op.server] = true
			_ = s.connect(ctx, op.server, now, now.Add(min(op.timeout, sqlop.OpenTimeout)))
		}
	}
}

func (s *session) connect(ctx context.Context, to *server, now, deadline time.Time) (err error) {
	if to.conn, err = to.connect(ctx, deadline, &s.traffic); err == nil {
		s.traffic.Connections++
		s.traffic.Connecting += time.Since(now)
	}
	return err
}

func (s *session) Do(ctx context.Context, i int, args []kernel.Value) (reply driver.Reply, err error) {
	op := &s.ops[i]
	if err := op.bind(args); err != nil {
		return reply, err
	}
	if err = s.prepare(ctx, op); err != nil {
		op.server.hangUp()
		err = classify(ctx, op.request, err)
	} else if err = op.server.conn.send(op.calls...); err != nil {
		op.server.hangUp() // A late reply must not be taken for the next op's.
		failure := classify(ctx, op.request, err)
		if err = failure; failure.Retryable && !op.isRepeatable() {
			failure.Retryable, failure.Err = false, fmt.Errorf("%w; it may have run, and is not 'idempotent', so it is not tried again", failure.Err)
		}
	} else {
		err = s.decode(op.request, &reply)
	}
	reply.Traffic, s.traffic = s.traffic, driver.Traffic{}
	return reply, err
}

// prepare does all that comes before an op is sent.
func (s *session) prepare(ctx context.Context, op *sessionOp) error {
	to, now := op.server, time.Now()
	deadline := now.Add(op.timeout)
	if to.conn != nil && now.Sub(to.used) > idleAfter && to.conn.isStale() {
		to.hangUp()
	}
	if to.used = now; to.conn == nil {
		if err := s.connect(ctx, to, now, deadline); err != nil {
			return err
		}
	}
	if err := to.conn.limit(ctx, deadline, op.maxBody); err != nil {
		return err
	}
	s.replies.Reset()
	for _, call := range op.calls {
		call.SetErr(nil)
	}
	return nil
}

func (s *session) decode(r *request, reply *driver.Reply) error {
	d := decoder{rest: s.replies.Bytes(), body: s.body[:0], binary: r.binary}
	var failed int
	if r.pipelined {
		d.body = append(d.body, '[')
		for i := range r.commands {
			if d.refusal == nil {
				failed = i
			}
			d.value()
			d.body = append(d.body, ',')
		}
		d.body[len(d.body)-1], reply.Count = ']', uint64(len(r.commands))
	} else {
		reply.Count = d.value()
	}
	s.body, reply.Body, reply.Counted = d.body, d.body, true
	switch {
	case d.refusal != nil:
		e := refusal(string(d.refusal))
		if r.pipelined { // Its other commands may have run, so it is not sent again.
			e.Retryable, e.Err = false, fmt.Errorf("command %d of the pipeline, %s: %w", failed+1, r.commands[failed].name, e.Err)
		}
		return e
	case d.sawBinary && r.readsText && r.binary: // As hex, it could not be told from a key that is text.
		return &driver.Error{Name: "CaptureError", Err: errors.New("a key of the reply is not UTF-8 text; with '?protocol=2' in 'url', a map comes as a list")}
	case d.sawBinary && r.readsText:
		return &driver.Error{Name: "CaptureError", Err: errors.New("the reply is not UTF-8 text; with 'binary: true' the op gets its strings as hex")}
	default:
		return nil
	}
}

func (s *server) hangUp() {
	if s.conn != nil {
		s.conn.close()
		s.conn = nil
	}
}

func (s *session) Close() error {
	for _, server := range s.servers {
		server.hangUp()
	}
	return nil
}
