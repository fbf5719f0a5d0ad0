package remote

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"sync"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/actors/internal/wire"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// session is a worker's time with one coordinator. It reads nothing but what that has sent.
type session struct {
	*channel
	config WorkerConfig
	// shares are those that have not been cancelled, and idle is closed when the last task has ended. Both are the actor's.
	shares map[uint64]*share
	idle   chan struct{}
	// parts are those of a bundle that is still arriving, and are the actor's too.
	parts []*wire.Bundle
	// cleared is closed when nothing is left of the session.
	cleared chan struct{}

	// The rest belongs to the tasks.
	workload *workload.Workload
	runtime  *actors.Runtime
	kit      *kit
	retiring sync.WaitGroup
}

// kit is a bundle and the drivers that read through it. A share keeps the one that it started with.
type kit struct {
	bundle  *link.Bundle
	drivers map[string]driver.Driver
	users   sync.WaitGroup
}

func startSession(w *Worker, c *channel, previous *session) *session {
	s := &session{channel: c, config: w.config, shares: map[uint64]*share{}, cleared: make(chan struct{})}
	if previous != nil {
		s.idle = previous.cleared
	}
	c.start(s.receive, func(why error) {
		s.parts = nil
		s.later(s.clear)
		w.log.Printf("session with %s ended: %v", s.address, why)
	})
	return s
}

// later runs a task after those before it, so that a phase or a session that is over is cleared away before the next is built.
func (s *session) later(task func()) {
	before, done := s.idle, make(chan struct{})
	s.idle = done
	go func() {
		defer close(done)
		if before != nil {
			<-before
		}
		task()
	}()
}

func (s *session) receive(message any) {
	order, ok := message.(*wire.Order)
	switch share := s.shares[order.GetPhase()]; {
	case !ok:
	case order.GetHalt() == wire.Halt_LEAVE:
		s.cut(errors.New("the coordinator has finished"))
	case order.GetPart() != nil:
		s.parts = append(s.parts, order.GetPart())
	case share == nil && order.GetAssign() != nil:
		parts := s.parts
		s.parts = nil
		share = newShare(s.channel, order.Phase)
		s.shares[order.Phase] = share
		s.later(func() {
			if err := s.launch(share, order.GetAssign(), parts); err != nil {
				share.conclude(err)
			}
		})
	case share == nil:
	case order.GetHalt() == wire.Halt_CANCEL:
		share.cancel()
		delete(s.shares, order.Phase)
		s.later(func() { <-share.done })
	default:
		share.obey(order)
	}
}

// launch starts a share on the same phase actor as a local run has.
func (s *session) launch(share *share, m *wire.Assign, parts []*wire.Bundle) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // Whatever is sent, the worker outlives it.
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	if m.Bundle != nil {
		bundle := delegation.DecodeBundle(append(parts, m.Bundle))
		s.retire()
		s.kit = &kit{bundle: bundle, drivers: s.config.Drivers(bundle)}
	}
	if m.Setup != nil && s.kit != nil && s.runtime == nil {
		if err := s.open(m.Setup); err != nil {
			return err
		}
	}
	if s.runtime == nil {
		return errors.New("the session has no workload")
	}
	if m.Fibers > actors.MaxFibers {
		return fmt.Errorf("the assignment has %d fibers", m.Fibers)
	}
	a, kit := delegation.DecodeAssignment(m.Assignment), s.kit
	share.prepare(a.Schedule.Rates() != nil)
	role := delegation.Worker(delegation.Share{
		Assignment: a, Fibers: int(m.Fibers), Steering: share.steering, Units: share, Made: share.measure, Warn: share.warn, Fail: share.fail,
		Options: []kernel.Option{link.WithBundle(kit.bundle)},
	})
	run, err := s.runtime.Root().StartWorkload(share.ctx, a.Name,
		actors.Load{Workload: s.workload, Drivers: kit.drivers, Drain: share.drain, Workers: actors.Workers(role)})
	if err != nil {
		return err
	}
	kit.users.Go(func() {
		_, err := run.Wait()
		share.conclude(err)
	})
	return nil
}

func (s *session) open(m *wire.Setup) (err error) {
	reading, running := delegation.DecodeSetup(m)
	maps.Copy(reading.Declarations, driver.Declarations(s.kit.drivers))
	reading.Getenv = s.kit.bundle.LookupEnv
	if s.workload, err = workload.Load(string(m.File), m.Source, reading); err != nil {
		return err
	}
	s.runtime, err = s.config.Runtime(append([]kernel.Option{link.WithBundle(s.kit.bundle)}, running...)...)
	return err
}

// retire closes the kit's drivers once its shares have ended.
func (s *session) retire() {
	if kit := s.kit; kit != nil {
		s.kit = nil
		s.retiring.Go(func() {
			kit.users.Wait()
			for _, d := range kit.drivers {
				if closer, ok := d.(io.Closer); ok {
					_ = closer.Close() // The figures stand, whatever becomes of a connection afterwards.
				}
			}
		})
	}
}

func (s *session) clear() {
	defer close(s.cleared)
	s.retire()
	s.retiring.Wait()
	if s.runtime != nil {
		_ = s.runtime.Close() // It has no errors.
	}
	s.runtime, s.workload = nil, nil
}
