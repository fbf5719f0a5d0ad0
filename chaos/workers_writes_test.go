//go:build chaos && unix

package chaos

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/servertest"
)

const (
	pageToken = "token-of-the-chaos-suite"
	// reach is how soon a write must reach a live worker's fibers.
	reach = time.Second
	// Each op tells the server what its fiber reads in two wires, which are written in turn. The first is a long text, so that
	// the writes fill the buffers on the way to a frozen worker.
	ballast      = 32 << 10
	readsTheWire = `
bindings: |
  extern text: str = ""
  extern number: u64 = 0
  length := len(text)
phases: {read: {adapter: http, duration: 1h, concurrency: 8, ops: {get: {uri: "/{length}/{number}"}}}}`
)

// A sighting is an op as the server saw it: when it came, and how many writes to each wire its fiber had seen.
type sighting struct {
	at             time.Time
	texts, numbers int
}

func (s sighting) writes() int { return s.texts + s.numbers }

// witness is the server. A fiber has one connection, so that tells the fibers apart.
type witness struct {
	mu     sync.Mutex
	fibers map[string][]sighting
	owners map[string]int
}

func (w *witness) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	seen := sighting{at: time.Now()}
	_, _ = fmt.Sscanf(r.URL.Path, "/%d/%d", &seen.texts, &seen.numbers) // What is no number counts as no write.
	seen.texts = max(seen.texts-ballast, 0)
	w.mu.Lock()
	w.fibers[r.RemoteAddr] = append(w.fibers[r.RemoteAddr], seen)
	w.mu.Unlock()
	time.Sleep(10 * time.Millisecond)
}

// meet finds the worker that holds each new connection, and gives the number of workers that have been met.
func (w *witness) meet(t *testing.T, f *fleet, server netip.AddrPort) int {
	w.mu.Lock()
	var strangers []string
	for addr := range w.fibers {
		if _, known := w.owners[addr]; !known {
			strangers = append(strangers, addr)
		}
	}
	w.mu.Unlock()
	for _, addr := range strangers {
		if i := slices.IndexFunc(f.workers, func(p process) bool { return holds(t, p, netip.MustParseAddrPort(addr), server) }); i >= 0 {
			w.owners[addr] = i
		}
	}
	met := map[int]bool{}
	for _, worker := range w.owners {
		met[worker] = true
	}
	return len(met)
}

// holds asks Linux whether the process has the connection between two ports. Nothing in a workload can name its worker.
func holds(t *testing.T, p process, from, to netip.AddrPort) bool {
	row := regexp.MustCompile(fmt.Sprintf(`:%04X \w+:%04X(?: +\S+){6} +(\d+)`, from.Port(), to.Port())).FindStringSubmatch(logFile(sockets).text(t))
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.Process.Pid)) // The pattern is well formed.
	return row != nil && slices.ContainsFunc(files, func(file string) bool {
		target, _ := os.Readlink(file) // A file that has been closed is not the one.
		return target == "socket:["+row[1]+"]"
	})
}

const sockets = "/proc/net/tcp"

// An outage is a time in which a worker was dead or frozen.
type outage struct{ from, to time.Time }

// writeThroughFaults writes to wires on the coordinator all the time. Meanwhile one worker is frozen until it has been
// given up, one is frozen for a moment, and one is killed.
func writeThroughFaults(t *testing.T, pdrun string) {
	t.Helper()
	_, missing := os.Stat(sockets)
	servertest.Need(t, missing)
	w := &witness{fibers: map[string][]sighting{}, owners: map[string]int{}}
	server := httptest.NewServer(w)
	t.Cleanup(server.Close)
	address := netip.MustParseAddrPort(server.Listener.Addr().String())
	f := startFleet(t, pdrun)
	f.run(readsTheWire, "base_url="+server.URL, "--ui", "127.0.0.1:0")
	for w.meet(t, f, address) < len(f.workers) {
		require.NoError(t, f.ctx.Err(), "not every worker sent load")
		time.Sleep(50 * time.Millisecond)
	}
	page := regexp.MustCompile(`live page at (http://[\d.:]+)`).FindStringSubmatch(f.coordinator.log.text(t))
	require.NotNil(t, page)

	var writes []time.Time
	write := func(wire, value string) {
		writes = append(writes, time.Now())
		f.call(http.MethodPut, page[1]+"/wires/"+wire, value)
	}
	writeFor := func(d time.Duration) {
		for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
			turn := len(writes)/2 + 1
			write("text", strings.Repeat("x", ballast+turn))
			write("number", strconv.Itoa(turn))
			w.meet(t, f, address)
		}
	}
	outages := make([]outage, len(f.workers))
	for _, step := range []struct {
		after time.Duration
		workerFault
	}{
		{reach + reach/2, workerFault{1, syscall.SIGSTOP}},
		{reach, workerFault{2, syscall.SIGSTOP}},
		{reach + reach/5, workerFault{2, syscall.SIGCONT}},
		{reach, workerFault{0, syscall.SIGKILL}},
	} {
		writeFor(step.after)
		if now := time.Now(); step.signal == syscall.SIGCONT {
			outages[step.worker].to = now
		} else {
			outages[step.worker] = outage{now, now.Add(time.Hour)}
		}
		f.inject(step.workerFault)
	}
	for lost := "lost worker " + f.addrs[1]; !strings.Contains(f.coordinator.log.text(t), lost); {
		writeFor(reach / 2)
	}
	writeFor(reach)
	time.Sleep(reach)
	f.call(http.MethodPost, page[1]+"/drain", "")
	f.wait(130)
	server.Close()
	w.check(t, writes, outages)
}

func (f *fleet) call(method, url, body string) {
	request, err := http.NewRequestWithContext(f.ctx, method, url, strings.NewReader(body))
	require.NoError(f.t, err)
	request.Header.Set("Authorization", "Bearer "+pageToken)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(f.t, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	require.NoError(f.t, err)
	require.Equal(f.t, http.StatusOK, reply.StatusCode, "%s", text)
}

// check times each write from its start, or from the end of the worker's outage. Within reach of that, some op of the worker
// must show the write, and after it all must.
func (w *witness) check(t *testing.T, writes []time.Time, outages []outage) {
	t.Helper()
	ops := make([][]sighting, len(outages))
	for addr, seen := range w.fibers {
		for i, s := range seen {
			require.Contains(t, []int{0, 1}, s.texts-s.numbers, "guarantee broken: a fiber saw a write without the one before it")
			require.GreaterOrEqual(t, s.writes(), seen[max(i-1, 0)].writes(), "guarantee broken: a fiber went back to an older write")
		}
		if worker, known := w.owners[addr]; known {
			ops[worker] = append(ops[worker], seen...)
		} else {
			assert.WithinDuration(t, outages[0].from, seen[0].at, reach, "only the killed worker can have left a connection unknown")
		}
	}
	var slowest time.Duration
	var checked int
	for worker, down := range outages {
		slices.SortFunc(ops[worker], func(a, b sighting) int { return a.at.Compare(b.at) })
		for i, start := range writes {
			if start.Before(down.to) && start.Add(reach).After(down.from) {
				start = down.to
			}
			if start.After(time.Now()) {
				continue
			}
			first := slices.IndexFunc(ops[worker], func(s sighting) bool { return s.writes() > i })
			require.GreaterOrEqual(t, first, 0, "guarantee broken: write %d never reached worker %d", i+1, worker)
			reached := ops[worker][first].at
			for _, s := range ops[worker][first:] {
				if s.writes() <= i {
					reached = s.at
				}
			}
			took := reached.Sub(start)
			require.LessOrEqual(t, took, reach, "guarantee broken: write %d was slow to reach the fibers of worker %d", i+1, worker)
			slowest, checked = max(slowest, took), checked+1
		}
	}
	t.Logf("%d writes, checked %d times over %d fibers; the slowest showed at the server after %v", len(writes), checked, len(w.fibers), slowest)
}
