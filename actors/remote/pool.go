package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/pdrun/pdrun/actors/internal/wire"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// Pool is a coordinator's workers. It goes in the Workers field of [actors.Load], and runs the phases of one workload.
type Pool struct {
	config Config
	log    *log.Logger
	node   node

	// assigning keeps the assignments in one order, and guards the workload and the bundle's reads as last sent.
	assigning sync.Mutex
	workload  *plan.Plan
	reads     []link.Read

	mu sync.Mutex
	// members are the live workers, and lost says what became of the others.
	members []*member
	lost    []error
	// serving is set from the end of Dial to the start of Close.
	serving bool
	// phases has the actor of each execution that is running, and started counts them all.
	phases  map[uint64]*actor.PID
	started uint64
}

// member is a worker in session. Joined is closed when it has dialled back, and gone when it is lost.
type member struct {
	*channel
	joined, gone chan struct{}
}

// news is what a phase hears of a worker: its report, or nil for its loss.
type news struct {
	from   *member
	report *wire.Report
}

func newLog(w io.Writer) *log.Logger { return log.New(cmp.Or(w, io.Discard), "", 0) }

// Dial starts a session with each worker, and fails unless all accept. The caller must Close the pool.
func Dial(ctx context.Context, c Config) (*Pool, error) {
	secure, err := c.TLS.load()
	if err != nil {
		return nil, err
	}
	workers, err := checkWorkers(c.Workers, secure != nil)
	if err != nil {
		return nil, err
	}
	local, err := hostToward(ctx, workers[0])
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("worker %s: %w", workers[0], err))
	}
	if c.Listen, err = checkAddress(cmp.Or(c.Listen, net.JoinHostPort(local, "0")), secure != nil); err != nil {
		return nil, err
	}
	c.Bundle = cmp.Or(c.Bundle, link.NewBundle())
	pool := &Pool{config: c, log: newLog(c.Log), phases: map[uint64]*actor.PID{}}
	pool.node = node{takes: &wire.Report{}, patience: poolPatience, client: secure, admit: pool.admit}
	if err := pool.node.listen(c.Listen, secure); err != nil {
		return nil, err
	}
	replyTo := pool.node.listener.Addr().String()
	if host, port, _ := net.SplitHostPort(replyTo); net.ParseIP(host).IsUnspecified() {
		replyTo = net.JoinHostPort(local, port)
	}
	if err := pool.hire(ctx, workers, replyTo); err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return pool, nil
}

// hire waits until each worker has dialled back or is lost.
func (pool *Pool) hire(ctx context.Context, workers []string, replyTo string) error {
	pool.mu.Lock()
	for _, address := range workers {
		m := &member{pool.node.newChannel(address, greeting{rand.Text(), pool.config.Version, replyTo}), make(chan struct{}), make(chan struct{})}
		m.start(func(message any) { pool.receive(m, message) }, func(why error) { pool.lose(m, why) })
		pool.members = append(pool.members, m)
	}
	members := slices.Clone(pool.members)
	pool.mu.Unlock()
	patient, cancel := context.WithTimeout(ctx, poolPatience)
	defer cancel()
	for _, m := range members {
		select {
		case <-m.joined:
		case <-m.gone:
		case <-patient.Done():
		}
		if !isClosed(m.joined) {
			m.cut(fmt.Errorf("it did not answer in %v; it must be able to dial this process back, at %s", poolPatience, replyTo))
			<-m.gone
		}
	}
	pool.mu.Lock()
	defer pool.mu.Unlock()
	err := cmp.Or(ctx.Err(), errors.Join(pool.lost...))
	pool.serving = err == nil
	return err
}

// Close ends the sessions, which frees the workers for others. It may be called again.
func (pool *Pool) Close() error {
	pool.mu.Lock()
	pool.serving = false
	members := slices.Clone(pool.members)
	pool.mu.Unlock()
	for _, m := range members {
		m.send(&wire.Order{Kind: &wire.Order_Halt{Halt: wire.Halt_LEAVE}})
		defer time.AfterFunc(lastWords, func() { m.cut(errors.New("the pool is closed")) }).Stop()
	}
	for _, m := range members {
		<-m.gone
	}
	pool.node.close()
	return nil
}

func (pool *Pool) admit(g greeting) (*channel, error) {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	for _, m := range pool.members {
		if m.greeting.secret == g.secret && !isClosed(m.joined) {
			close(m.joined)
			return m.channel, nil
		}
	}
	return nil, errors.New("this is a coordinator, and it has not called that worker")
}

func (pool *Pool) receive(m *member, message any) {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	if r, ok := message.(*wire.Report); ok && pool.phases[r.Phase] != nil {
		pool.node.system.Root.Send(pool.phases[r.Phase], news{m, r})
	}
}

func (pool *Pool) lose(m *member, why error) {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	defer close(m.gone)
	pool.members = slices.DeleteFunc(pool.members, func(other *member) bool { return other == m })
	pool.lost = append(pool.lost, fmt.Errorf("worker %s: %v", m.address, why)) //nolint:errorlint // A run must not seem cancelled.
	for _, pid := range pool.phases {
		pool.node.system.Root.Send(pid, news{from: m})
	}
	if pool.serving {
		pool.log.Printf("lost worker %s: %v; %d left", m.address, why, len(pool.members))
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
