//go:build chaos && unix

package chaos

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/report"
)

// A fleet is four workers and their coordinator, each a real process.
type fleet struct {
	t             *testing.T
	ctx           context.Context
	pdrun, report string
	addrs         []string
	workers       []process
	coordinator   process
}

type process struct {
	*exec.Cmd
	log logFile
}

type logFile string

func (l logFile) text(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile(string(l))
	require.NoError(t, err)
	return string(text)
}

type workerFault struct {
	worker int
	signal syscall.Signal
}

func startFleet(t *testing.T, pdrun string, workerEnv ...string) *fleet {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	f := &fleet{t: t, ctx: ctx, pdrun: pdrun, report: filepath.Join(t.TempDir(), "report.json")}
	for range 4 {
		w := f.command("worker")
		w.Env = append(os.Environ(), workerEnv...)
		out, err := w.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, w.Start())
		line, err := bufio.NewReader(out).ReadString('\n')
		require.NoError(t, err)
		f.workers, f.addrs = append(f.workers, w), append(f.addrs, strings.TrimSpace(line))
	}
	return f
}

func (f *fleet) command(args ...string) process {
	log, err := os.Create(filepath.Join(f.t.TempDir(), "stderr"))
	require.NoError(f.t, err)
	p := process{exec.CommandContext(f.ctx, f.pdrun, args...), logFile(log.Name())}
	p.Stderr = log
	f.t.Cleanup(func() {
		_ = p.Wait() // The end of the test has killed it.
		log.Close()
	})
	return p
}

func (f *fleet) run(workload string, args ...string) {
	f.coordinator = f.command(append([]string{"run", "--workers", strings.Join(f.addrs, ","), "--report", f.report, "workload=-"}, args...)...)
	f.coordinator.Stdin = strings.NewReader(workload)
	f.coordinator.Env = append(os.Environ(), "PDRUN_TOKEN="+pageToken)
	require.NoError(f.t, f.coordinator.Start())
	f.t.Cleanup(func() {
		if f.t.Failed() {
			f.t.Logf("the coordinator said:\n%s", f.coordinator.log.text(f.t))
		}
	})
}

func (f *fleet) inject(fault workerFault) {
	require.NoError(f.t, f.workers[fault.worker].Process.Signal(fault.signal))
}

// wait gives the run's one phase, once the coordinator has ended with this status.
func (f *fleet) wait(status int) *report.Phase {
	_ = f.coordinator.Wait() // The status says it all.
	require.Equal(f.t, status, f.coordinator.ProcessState.ExitCode())
	file, err := os.Open(f.report)
	require.NoError(f.t, err)
	defer file.Close()
	figures, err := report.ReadJSON(file)
	require.NoError(f.t, err)
	require.Equal(f.t, len(f.workers), figures.Phases[0].Workers)
	return figures.Phases[0]
}
