package testkit

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/fiber/sleep"
	"github.com/pdrun/pdrun/kernel"
)

// The seeds are those of nmbrs, so that the same cycles fail in both.
const (
	errorSeed = 0
	panicSeed = 0x5041_4e49_435f_5f5f
)

type session struct {
	// Session prints.
	driver.Session
	ops     []servedOp
	cycle   uint64
	sleeper sleep.Sleeper
	body    []byte
}

type servedOp struct {
	*script
	server *server
}

func (s *session) StartCycle(cycle uint64) { s.cycle = cycle }

func (s *session) Do(ctx context.Context, i int, args []kernel.Value) (driver.Reply, error) {
	op := s.ops[i]
	if err := op.fill(args); err != nil {
		return driver.Reply{}, err
	}
	reply, err := s.Session.Do(ctx, i, args)
	if err == nil && op.body != nil {
		s.body, err = driver.AppendJSON(s.body[:0], *op.body, args)
		reply.Body = s.body
	}
	if err == nil {
		err = s.serve(ctx, op)
	}
	if err != nil {
		return driver.Reply{}, err
	}
	return reply, nil
}

func (s *session) serve(ctx context.Context, op servedOp) error {
	failure, service := op.failure(s.cycle), op.latency
	if failure != nil { // It waits its turn, and then fails at once.
		service = 0
	}
	wait, err := op.server.enter(&op.behaviour, service)
	if err != nil {
		return err
	}
	defer op.server.leave()
	switch {
	case wait > 0 && !s.sleeper.Sleep(min(wait, op.timeout), ctx.Done(), nil):
		return fail.Cancelled(ctx)
	case wait > op.timeout:
		return fail.Timeout(fmt.Errorf("no reply came within %s", op.timeout))
	default:
		return failure
	}
}

// failure gives the error of a cycle, if it is to have one.
func (b *behaviour) failure(cycle uint64) error {
	switch {
	case b.throws && cycle == b.throwAt:
		return &driver.Error{Name: b.throwName, Err: fmt.Errorf("'result-throw-at' is %d", cycle)}
	case chosen(cycle, errorSeed, b.errorRate):
		return &driver.Error{Name: b.errorName, Err: errors.New(b.errorMessage)}
	case chosen(cycle, panicSeed, b.panicRate):
		return &driver.Error{Name: "Panic", Err: errors.New(b.panicMessage)}
	default:
		return nil
	}
}

// chosen picks a share of all cycles.
func chosen(cycle, seed uint64, share float64) bool {
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], cycle)
	return share > 0 && (share == 1 || float64(xxh3.HashSeed(bytes[:], seed))/(1<<64) < share)
}
