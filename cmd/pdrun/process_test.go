//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// endless prepares a real process that would run the sample for hours.
func endless(t *testing.T, flags ...string) (*exec.Cmd, *strings.Builder) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], append([]string{"run", "-", "--cycles", "1T"}, flags...)...)
	cmd.Env = append(os.Environ(), asCommand+"=1", "GORACE=atexit_sleep_ms=0")
	stderr := new(strings.Builder)
	cmd.Stdin, cmd.Stderr = strings.NewReader(sample), stderr
	return cmd, stderr
}

// startPiped starts cmd and waits for its first byte.
func startPiped(t *testing.T, cmd *exec.Cmd) (*bufio.Reader, io.Closer) {
	t.Helper()
	pipe, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	rows := bufio.NewReader(pipe)
	_, err = rows.Peek(1)
	require.NoError(t, err)
	return rows, pipe
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	cmd, stderr := endless(t)
	_, pipe := startPiped(t, cmd)
	require.NoError(t, pipe.Close())
	assert.Equal(t, statusOK, exitStatus(cmd))
	assert.Empty(t, stderr.String())
}

func TestClosedNamedPipeEndsQuietly(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	cmd, stderr := endless(t, "--out", path)
	require.NoError(t, cmd.Start())
	pipe, err := os.Open(path)
	require.NoError(t, err)
	require.NoError(t, pipe.Close())
	assert.Equal(t, statusOK, exitStatus(cmd))
	assert.Empty(t, stderr.String())
}

func TestSignalLeavesWholeRowsAndSaysHowToContinue(t *testing.T) {
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if sig == syscall.SIGHUP && signal.Ignored(sig) { // The tests run under nohup.
			continue
		}
		old := tempFile(t, "out.csv", "old")
		out := old + ".partial"
		cmd, stderr := endless(t, "--start", "7", "--fibers", "3", "--out", old)
		require.NoError(t, cmd.Start())
		require.Eventually(t, func() bool {
			info, err := os.Stat(out)
			return err == nil && info.Size() > 100
		}, time.Minute, time.Millisecond)
		require.NoError(t, cmd.Process.Signal(sig))
		assert.Equal(t, statusInterrupted, exitStatus(cmd))

		assert.Equal(t, "old", contents(t, old))
		assert.Contains(t, stderr.String(), "out.csv.partial")
		text := contents(t, out)
		rows := strings.Count(text, "\n") - 1
		assert.True(t, strings.HasSuffix(text, fmt.Sprintf("\n%d,row %[1]d\n", 2*(7+rows-1))), "the last row is whole")
		assert.Contains(t, stderr.String(), fmt.Sprintf("--start %d --cycles %d", 7+rows, 1e12-uint64(rows)))
	}
}

func TestSecondSignalEndsABlockedRun(t *testing.T) {
	cmd, _ := endless(t, "--chunk", "64Ki")
	rows, _ := startPiped(t, cmd)
	_, err := rows.Discard(100) // into the first chunk, which is more than the pipe holds
	require.NoError(t, err)

	status := make(chan int)
	go func() { status <- exitStatus(cmd) }()
	for {
		_ = cmd.Process.Signal(os.Interrupt) // it may have just ended
		select {
		case got := <-status:
			assert.Equal(t, statusInterrupted, got)
			return
		case <-time.After(echoWindow / 4):
		}
	}
}

func TestProgressOnATerminal(t *testing.T) {
	for name, c := range map[string]struct {
		flags        []string
		rowsOnScreen bool
		bar          bool
	}{
		"rows elsewhere": {bar: true},
		"quiet":          {flags: []string{"-q"}},
		"rows on screen": {rowsOnScreen: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			screen, tty, err := pty.Open()
			require.NoError(t, err)
			defer screen.Close()
			cmd, _ := endless(t, append(c.flags, "--fibers", "1")...)
			cmd.Stderr = tty
			if c.rowsOnScreen {
				cmd.Stdout = tty
			}
			require.NoError(t, cmd.Start())
			require.NoError(t, tty.Close())

			// Where a bar is due the test waits for it; elsewhere it gives one the time to show.
			patience := 4 * redrawEvery
			if c.bar {
				patience = time.Minute
			}
			timer := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() })
			defer timer.Stop()
			seen := false
			for r := bufio.NewReader(screen); !seen && err == nil; {
				var line string
				line, err = r.ReadString('\r')
				seen = strings.Contains(line, "rows/")
			}
			_ = cmd.Process.Kill()
			exitStatus(cmd)
			assert.Equal(t, c.bar, seen)
		})
	}
}
