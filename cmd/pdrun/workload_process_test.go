//go:build unix

package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// interruptInFlight signals a process whose one op the server holds until release is closed, and waits for it to drain.
func interruptInFlight(t *testing.T, release <-chan struct{}, sig os.Signal) (cmd *exec.Cmd, reportPath string) {
	t.Helper()
	arrived := make(chan struct{}, 100)
	s := newShop(t, func(_ http.ResponseWriter, r *http.Request) bool {
		arrived <- struct{}{}
		select {
		case <-release:
		case <-r.Context().Done():
		}
		return true
	})
	path := tempFile(t, "w.yaml", "phases: {hold: {adapter: http, cycles: 100, ops: {get: {uri: /}}}}")
	reportPath = tempFile(t, "r.json", "")
	cmd = process(t, os.Args[0], "run", path, "base_url="+s.URL, "--report", reportPath)
	stderr, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	select {
	case <-arrived:
	case <-time.After(20 * time.Second):
		t.Fatal("no request came")
	}
	require.NoError(t, cmd.Process.Signal(sig))
	line, err := bufio.NewReader(stderr).ReadString('\n')
	require.NoError(t, err)
	require.Contains(t, line, "ops in flight")
	return cmd, reportPath
}

func TestFirstSignalDrainsAWorkload(t *testing.T) {
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		release := make(chan struct{})
		cmd, path := interruptInFlight(t, release, sig)
		close(release)
		assert.Equal(t, statusInterrupted, exitStatus(cmd))
		saved := readReport(t, path)
		assert.True(t, saved.Interrupted)
		assert.Equal(t, []uint64{1, 0}, []uint64{saved.Phases[0].Ops[0].Count, saved.Phases[0].Ops[0].Errors})
	}
}

func TestSecondSignalCancelsAWorkload(t *testing.T) {
	cmd, path := interruptInFlight(t, nil, os.Interrupt)
	time.Sleep(2 * echoWindow)
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	// The drain's own limit must not be what ends it.
	defer time.AfterFunc(drainLimit/2, func() { _ = cmd.Process.Kill() }).Stop()
	assert.Equal(t, statusInterrupted, exitStatus(cmd))
	saved := readReport(t, path)
	assert.True(t, saved.Interrupted)
	assert.Zero(t, saved.Phases[0].Ops[0].Errors, "a cancelled op is no fault of the server's")
}

func chatter(t *testing.T) *exec.Cmd {
	t.Helper()
	return process(t, os.Args[0], "run", tempFile(t, "w.yaml", "phases: {chatter: {duration: 1h, errors: counter, ops: {a: '{cycle}'}}}"))
}

func TestThirdSignalEndsABlockedWorkload(t *testing.T) {
	cmd := chatter(t)
	startPiped(t, cmd)
	status := make(chan int)
	go func() { status <- exitStatus(cmd) }()
	for {
		select {
		case got := <-status:
			assert.Equal(t, statusInterrupted, got)
			return
		case <-time.After(echoWindow * 3 / 2):
			_ = cmd.Process.Signal(os.Interrupt) // it may have just ended
		}
	}
}

func TestClosedPipeEndsAWorkloadQuietly(t *testing.T) {
	cmd, stderr := chatter(t), new(strings.Builder)
	cmd.Stderr = stderr
	_, pipe := startPiped(t, cmd)
	require.NoError(t, pipe.Close())
	assert.Equal(t, statusOK, exitStatus(cmd))
	assert.Empty(t, stderr.String())
}

func TestStatusLineOnATerminal(t *testing.T) {
	t.Parallel()
	screen, tty, err := pty.Open()
	require.NoError(t, err)
	defer screen.Close()
	cmd := process(t, os.Args[0], "run", tempFile(t, "w.yaml", "phases: {chatter: {duration: 1500ms, rate: 10, ops: {a: x}}}"))
	cmd.Stderr = tty
	require.NoError(t, cmd.Start())
	require.NoError(t, tty.Close())
	shown, _ := io.ReadAll(screen) // It ends with an error when the process does.
	assert.Equal(t, statusOK, exitStatus(cmd))
	assert.Regexp(t, `^\x1b\[\?7l.*chatter.*\r\x1b\[K`, string(shown))
}

// replay gives the last command that a run printed to a real shell.
func replay(t *testing.T, stderr string) (status int) {
	t.Helper()
	commands := regexp.MustCompile(`(?m)^  replay: (.*)$`).FindAllStringSubmatch(stderr, -1)
	require.NotEmpty(t, commands, stderr)
	cmd := process(t, "sh", "-c", `pdrun() { "$0" "$@"; }; `+commands[len(commands)-1][1], os.Args[0])
	require.NoError(t, cmd.Start())
	return exitStatus(cmd)
}

func TestReplayRepeatsJustTheFailedOp(t *testing.T) {
	s := newShop(t, func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/b/20/3") {
			w.WriteHeader(http.StatusTeapot)
		}
		return true
	})
	path := tempFile(t, "my load.yaml", `
params: {dir: x}
scenarios:
  other:
    - warm
    - {for_each: "kind in a, b, n in 10, 20", phases: [read]}
phases:
  warm: {adapter: http, ops: {get: {uri: /warm}}}
  read: {adapter: http, cycles: 5, ops: {get: {uri: "/{dir}/{kind}/{n}/{cycle}"}}}
`)
	got := pdrun(t, "", "run", path, "base_url="+s.URL, "scenario=other", "dir=it's $HOME")
	require.Equal(t, statusFailure, got.status)
	requests := s.take()
	require.Len(t, requests, 20, got.stderr)
	assert.Equal(t, statusFailure, replay(t, got.stderr))
	assert.Equal(t, requests[19:], s.take())
	assert.Contains(t, requests[19], "HOME/b/20/3")
}

func TestReplayOfACountedErrorLogsInFirst(t *testing.T) {
	s := newShop(t, func(w http.ResponseWriter, r *http.Request) bool {
		wrong := r.URL.Path == "/products/8724"
		if wrong {
			_, _ = io.WriteString(w, `{"id": 1}`)
		}
		return wrong
	})
	got := s.run(t)
	require.Equal(t, statusMissed, got.status, got.stderr)
	assert.Contains(t, got.stderr, "VerifyFailed")
	s.take()
	assert.Equal(t, statusFailure, replay(t, got.stderr))
	assert.Equal(t, []string{"/login", "/products/8724"}, s.take())
}
