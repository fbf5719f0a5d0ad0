package cql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/pdrun/pdrun/fiber/driver"
)

// defaultBatchLimit is Cassandra's own, for a server that does not show its settings.
const defaultBatchLimit = 50 << 10

// connection is a session of the library, with what was learnt of the cluster.
type connection struct {
	*gocql.Session
	// lacksKeyspace says that the target's keyspace did not exist, so that the session has none.
	lacksKeyspace bool
	batchLimit    int64
}

// dialError is a failure to connect, so nothing was sent.
type dialError struct{ error }

// refusesLogin reads the text, which is all that the library keeps of the cause.
func (e dialError) refusesLogin() bool {
	return strings.Contains(e.Error(), "authentication required") || strings.Contains(e.Error(), "password")
}

// connect first asks one of the given hosts what a session must know before it starts.
func (c *client) connect() (*connection, error) {
	ctx, cancel := context.WithTimeout(c.closed, 2*c.target.connectTimeout)
	defer cancel()
	config := c.config()
	config.DisableInitialHostLookup, config.Metadata.CacheMode = true, gocql.Disabled
	scout, err := config.CreateSession()
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", c.target.hosts, err)
	}
	defer scout.Close()
	var datacenter string
	if err := scout.Query("SELECT data_center FROM system.local WHERE key = 'local'").ScanContext(ctx, &datacenter); err != nil {
		return nil, err
	}
	found, err := hasKeyspace(ctx, scout, c.target.keyspace)
	if err != nil {
		return nil, err
	}
	made := &connection{lacksKeyspace: !found, batchLimit: batchLimit(ctx, scout)}

	config, datacenter = c.config(), cmp.Or(c.target.datacenter, datacenter)
	config.PoolConfig.HostSelectionPolicy = gocql.TokenAwareHostPolicy(gocql.DCAwareRoundRobinPolicy(datacenter), gocql.ShuffleReplicas())
	if found {
		config.Keyspace = c.target.keyspace
	}
	if made.Session, err = config.CreateSession(); err != nil {
		return nil, fmt.Errorf("cannot connect to the nodes that %s lists: %w", c.target.hosts, err)
	}
	if !slices.ContainsFunc(made.GetHosts(), func(h *gocql.HostInfo) bool { return h.DataCenter() == datacenter }) {
		made.Close()
		return nil, fmt.Errorf("no node is in the datacenter '%s'", datacenter)
	}
	return made, nil
}

// config leaves out a retry policy and a logger, so the library tries once and prints nothing.
func (c *client) config() *gocql.ClusterConfig {
	t := c.target
	config := gocql.NewCluster(strings.Split(t.hosts, ",")...)
	config.Port, config.NumConns, config.Consistency = t.port, 1, gocql.LocalOne
	config.ConnectTimeout, config.ReconnectInterval = t.connectTimeout, t.reconnectDelay
	config.Timeout = c.longest + time.Second // An op's own limit comes first. This one ends the library's own requests.
	config.WriteCoalesceWaitTime = 0         // The socket joins writes without waiting.
	config.ReconnectionPolicy = &gocql.ConstantReconnectionPolicy{MaxRetries: 1}
	config.Metadata.CacheMode = gocql.KeyspaceOnly
	config.Dialer = c
	if t.username != "" {
		config.Authenticator = gocql.PasswordAuthenticator{Username: t.username, Password: t.password}
	}
	if c.tls != nil {
		config.SslOpts = &gocql.SslOptions{Config: c.tls}
	}
	return config
}

// DialContext makes a socket that closes with the client, so that a silent server cannot hold up the end of a phase.
func (c *client) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, c.target.connectTimeout)
	defer cancel()
	defer context.AfterFunc(c.closed, cancel)()
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return newSocket(c.closed, conn), nil
}

func hasKeyspace(ctx context.Context, s *gocql.Session, name string) (bool, error) {
	if name == "" || name == "system_views" || name == "system_virtual_schema" { // Virtual keyspaces are not listed.
		return true, nil
	}
	err := s.Query("SELECT keyspace_name FROM system_schema.keyspaces WHERE keyspace_name = ?", name).ScanContext(ctx, &name)
	if errors.Is(err, gocql.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

func batchLimit(ctx context.Context, s *gocql.Session) int64 {
	var text string
	err := s.Query("SELECT value FROM system_views.settings WHERE name = 'batch_size_fail_threshold'").ScanContext(ctx, &text)
	if size, bad := driver.ParseSize(0, "", text); err == nil && bad == nil {
		return size
	}
	return defaultBatchLimit
}
