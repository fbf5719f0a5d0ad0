package drivertest

import (
	"fmt"

	"go.uber.org/goleak"
)

// baseline is what the process and the server held before a run.
type baseline struct {
	goroutines  goleak.Option
	count       func() (int, error)
	connections int
}

func takeBaseline(c Config) (b baseline, err error) {
	if b.count = c.Connections; b.count != nil {
		if b.connections, err = b.count(); err != nil {
			return b, fmt.Errorf("drivertest.Config: Connections: %w", err)
		}
	}
	b.goroutines = goleak.IgnoreCurrent()
	return b, nil
}

// restored checks that nothing more is held.
func (b baseline) restored() error {
	if b.count != nil {
		n, err := b.count()
		if err != nil {
			return fmt.Errorf("drivertest.Config: Connections: %w", err)
		}
		if n > b.connections {
			return fmt.Errorf("every session has closed, but the server's connections went from %d to %d", b.connections, n)
		}
	}
	return goleak.Find(b.goroutines)
}
