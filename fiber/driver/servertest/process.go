// Package servertest runs throwaway servers on loopback, and is public only because the drivers' tests share it with the
// command's tests and the benchmarks. An embedder does not need it.
package servertest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// FreePort gives a port on loopback that nothing listens on.
func FreePort() (int, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return l.Addr().(*net.TCPAddr).Port, l.Close()
}

// Process is a running server.
type Process struct {
	*os.Process
	ended chan struct{}
}

// startLimit is long because a JVM on a busy machine is slow to start. A server that dies is noticed at once.
const startLimit = 4 * time.Minute

// Start runs the command, with its output in a log in cmd.Dir, and waits until ready returns nil. The caller must stop it.
func Start(cmd *exec.Cmd, ready func() error) (*Process, error) {
	name := filepath.Base(cmd.Path)
	log, err := os.Create(filepath.Join(cmd.Dir, name+".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{Process: cmd.Process, ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // The log says more than the status does.
		close(p.ended)
	}()
	if err := p.await(ready); err != nil {
		p.Stop()
		said, _ := os.ReadFile(log.Name())
		return nil, fmt.Errorf("%s did not start: %w\n%s", name, err, said)
	}
	return p, nil
}

func (p *Process) await(ready func() error) error {
	limit := time.After(startLimit)
	for {
		err := ready()
		if err == nil {
			return nil
		}
		select {
		case <-p.ended:
			return errors.New("it ended")
		case <-limit:
			return err
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Stop kills the server, and waits until it has gone.
func (p *Process) Stop() {
	_ = p.Kill() // It may have ended already.
	<-p.ended
}
