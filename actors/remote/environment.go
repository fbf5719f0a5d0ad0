package remote

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// environment is what a session's phases run on. It reads nothing but what the coordinator sent.
type environment struct {
	bundle   *link.Bundle
	drivers  map[string]driver.Driver
	workload *workload.Workload
	runtime  *actors.Runtime
}

func (s *environment) run(ctx context.Context, c WorkerConfig, data []byte, fibers int, share *share) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // Whatever is sent, the worker outlives it.
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	var p parcel
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&p); err != nil {
		return fmt.Errorf("reading the assignment: %w", err)
	}
	if p.Bundle != nil {
		if s.bundle, err = link.UnmarshalBundle(p.Bundle); err != nil {
			return err
		}
		s.closeDrivers()
		s.drivers = c.Drivers(s.bundle)
	}
	if p.Setup != nil && s.bundle != nil && s.runtime == nil {
		if err := s.open(c, p.Setup); err != nil {
			return err
		}
	}
	if s.runtime == nil {
		return errors.New("the session has no workload")
	}
	share.prepare(p.Assignment.Schedule.Rates() != nil)
	if fibers < 1 || fibers > actors.MaxFibers {
		return fmt.Errorf("the assignment has %d fibers", fibers)
	}
	role := delegation.Worker(delegation.Share{
		Assignment: p.Assignment, Fibers: fibers, Units: share, Made: share.measure, Warn: share.warn, Fail: share.fail,
		Options: []kernel.Option{link.WithBundle(s.bundle)},
	})
	run, err := s.runtime.Root().StartWorkload(ctx, p.Assignment.Name,
		actors.Load{Workload: s.workload, Drivers: s.drivers, Drain: share.drain, Workers: actors.Workers(role)})
	if err == nil {
		_, err = run.Wait()
	}
	return err
}

func (s *environment) open(c WorkerConfig, from *setup) (err error) {
	// Phases that stay with the coordinator may use adapters for which a worker has no driver.
	known := map[string]workload.Declaration{}
	maps.Copy(known, from.Declarations)
	maps.Copy(known, driver.Declarations(s.drivers))
	s.workload, err = workload.Load(from.File, from.Source, workload.Options{
		Overrides: from.Overrides, Declarations: known, Getenv: s.bundle.LookupEnv, ReadFile: from.readFile,
	})
	if err != nil {
		return err
	}
	opts := []kernel.Option{link.WithBundle(s.bundle)}
	for _, dir := range from.Libs {
		opts = append(opts, kernel.WithLib(dir))
	}
	if from.Strict {
		opts = append(opts, kernel.WithStrict())
	}
	s.runtime, err = c.Runtime(opts...)
	return err
}

// readFile gives only what the coordinator has read, and never a file of the worker's own.
func (from *setup) readFile(path string) ([]byte, error) {
	text, sent := from.Included[path]
	if !sent {
		return nil, fs.ErrNotExist
	}
	return []byte(text), nil
}

func (s *environment) closeDrivers() {
	for _, d := range s.drivers {
		if closer, ok := d.(io.Closer); ok {
			_ = closer.Close() // The figures stand, whatever becomes of a connection afterwards.
		}
	}
}

func (s *environment) close() {
	if s.runtime != nil {
		_ = s.runtime.Close() // It has no errors.
	}
	s.closeDrivers()
}
