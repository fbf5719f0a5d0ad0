package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/pdrun/pdrun/actors/internal/contain"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

// maxTraced is how much of a reply's body a trace shows.
const maxTraced = 4 << 10

// open makes a session with the driver or, for a dry run or a trace, one that describes the ops.
func (p *Phase) open(ctx context.Context, d driver.Driver, ops []*workload.Op) (driver.Session, error) {
	if p.DryRun != nil {
		return drySession{describer{d, ops}, p}, nil
	}
	var session driver.Session
	err := contain.Call(func() (err error) {
		if session, err = d.Open(ctx, ops); session == nil && err == nil {
			return errors.New("the driver's Open gave neither a session nor an error")
		}
		return err
	})
	if err != nil || p.Trace == nil {
		return session, err
	}
	return tracedSession{session, describer{d, ops}, p}, nil
}

// describer shows what a driver would send.
type describer struct {
	driver driver.Driver
	ops    []*workload.Op
}

func (d describer) describe(op int, args []kernel.Value) (string, error) {
	if checker, ok := d.driver.(driver.Checker); ok {
		return checker.Describe(d.ops[op], args)
	}
	return fmt.Sprint(d.ops[op].Name, " ", args), nil
}

type drySession struct {
	describer
	phase *Phase
}

func (s drySession) Do(_ context.Context, op int, args []kernel.Value) (driver.Reply, error) {
	text, err := s.describe(op, args)
	if err == nil {
		_, err = fmt.Fprintln(s.phase.DryRun, s.phase.Workload.Redact(text))
	}
	return driver.Reply{}, err
}

func (drySession) Close() error { return nil }

type tracedSession struct {
	driver.Session
	describer
	phase *Phase
}

func (s tracedSession) StartStanza() {
	if starter, ok := s.Session.(driver.StanzaStarter); ok {
		starter.StartStanza()
	}
}

func (s tracedSession) Do(ctx context.Context, op int, args []kernel.Value) (driver.Reply, error) {
	sent, _ := s.describe(op, args) // An op that cannot be described fails below, for the same cause.
	reply, err := s.Session.Do(ctx, op, args)
	outcome := "ok"
	if err != nil {
		outcome = err.Error()
	} else if reply.Counted {
		outcome = fmt.Sprint("ok, count ", reply.Count)
	}
	var learnt secret.Set
	if tracer, ok := s.Session.(driver.Tracer); ok {
		notes, secrets := tracer.TraceNotes()
		outcome = notes + outcome
		for _, text := range secrets {
			learnt.Add(text)
		}
	}
	redact := func(text string) string { return learnt.Redact(s.phase.Workload.Redact(text)) }
	body := redact(secret.HideMembers(string(reply.Body))) // It is cut afterwards, or half of a secret could stay.
	if len(body) > maxTraced {
		body = body[:maxTraced] + "..."
	}
	_, _ = io.WriteString(s.phase.Trace, marked("> ", redact(sent))+marked("< ", redact(outcome))+marked("< ", body)) // A trace fails no op.
	return reply, err
}

// marked starts each line with the mark, and keeps a server's text from steering a terminal.
func marked(mark, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(mark + strings.Map(func(r rune) rune {
			if unicode.IsControl(r) && r != '\t' {
				return unicode.ReplacementChar
			}
			return r
		}, strings.TrimRight(line, "\r\n")) + "\n")
	}
	return out.String()
}
