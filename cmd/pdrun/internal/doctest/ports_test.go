//go:build unix

package doctest

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// shopPort is where the pages expect the example shop.
const shopPort = "8080"

// ports maps the loopback ports that a page names to addresses of the test's own.
type ports struct {
	t     *testing.T
	moved map[string]string
}

func newPorts(t *testing.T) *ports {
	t.Helper()
	shop := exec.CommandContext(t.Context(), filepath.Join(programs, "shop"), "-listen", "127.0.0.1:0")
	stdout, err := shop.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, shop.Start())
	t.Cleanup(func() { _ = shop.Wait() }) // The end of the test has killed it.
	address, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	return &ports{t, map[string]string{shopPort: strings.TrimSpace(address)}}
}

var loopback = regexp.MustCompile(`(localhost|127\.0\.0\.1):\d+`)

func (p *ports) move(text string) string {
	return loopback.ReplaceAllStringFunc(text, func(address string) string {
		_, port, _ := strings.Cut(address, ":")
		if p.moved[port] == "" {
			free, err := net.Listen("tcp", "127.0.0.1:0")
			require.NoError(p.t, err)
			require.NoError(p.t, free.Close())
			p.moved[port] = free.Addr().String()
		}
		return p.moved[port]
	})
}

var (
	anyAddress   = regexp.MustCompile(`\w+://[^\s/"']+|--(listen|workers|metrics-addr)[ =]\S+|\d+(\.\d+){3}:\d+`)
	movedAddress = regexp.MustCompile(`^(\w+://|--[\w-]+[ =])?(127\.0\.0\.1:\d+,?)+$`)
)

// staysHome refuses text with an address that move has left as it was.
func staysHome(text string) error {
	for _, address := range anyAddress.FindAllString(text, -1) {
		if !movedAddress.MatchString(address) {
			return fmt.Errorf("the test does not own %q: write localhost:PORT", address)
		}
	}
	return nil
}

// awaitListeners waits until a command in the background serves the addresses that it names.
func awaitListeners(ctx context.Context, command string) error {
	for _, address := range loopback.FindAllString(command, -1) {
		for {
			conn, err := net.Dial("tcp", address)
			if err == nil {
				_ = conn.Close() // Nothing was sent.
				break
			}
			if ctx.Err() != nil {
				return fmt.Errorf("$ %s%w", command, err)
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
	return nil
}
