// Package cqltest starts a throwaway Cassandra, and is public only because the driver's tests share it with the manual's
// tests and the benchmarks. An embedder does not need it.
package cqltest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/pdrun/pdrun/fiber/driver/servertest"
)

// Superuser is the name and the password that a new server with Options.Guarded knows.
const Superuser = "cassandra"

const (
	settings = `partitioner: Murmur3Partitioner
endpoint_snitch: SimpleSnitch
commitlog_sync: periodic
commitlog_sync_period: 10s
auto_snapshot: false
listen_address: 127.0.0.1
rpc_address: 127.0.0.1
storage_port: %d
native_transport_port: %d
seed_provider: [{class_name: org.apache.cassandra.locator.SimpleSeedProvider, parameters: [{seeds: "127.0.0.1:%[1]d"}]}]
`
	guards = `authenticator: PasswordAuthenticator
client_encryption_options:
  enabled: true
  optional: true
  keystore: both.pem
  ssl_context_factory: {class_name: org.apache.cassandra.security.PEMBasedSslContextFactory}
`
	logging = `<configuration><appender name="out" class="ch.qos.logback.core.ConsoleAppender"><encoder><pattern>%p %m%n</pattern></encoder>
</appender><root level="WARN"><appender-ref ref="out"/></root></configuration>`
)

// Options say what a server asks of its clients.
type Options struct {
	// Guarded has it ask for a password, and offer TLS beside plain connections.
	Guarded bool
}

// Server is a running node.
type Server struct {
	// Address is its host and port, and CertFile its certificate if it is guarded.
	Address, CertFile string
	// Session is the superuser's.
	Session *gocql.Session

	dir     string
	process *servertest.Process
}

// Missing says what this machine lacks to start a server, if anything.
func Missing() error {
	_, err := findAgent()
	if err == nil {
		_, err = exec.LookPath("java")
	}
	return err
}

func findAgent() (string, error) {
	jars := os.Getenv("PDRUN_CASSANDRA")
	if found, _ := filepath.Glob(filepath.Join(jars, "jamm-*.jar")); jars != "" && len(found) > 0 {
		return filepath.Abs(found[0])
	}
	return "", errors.New("PDRUN_CASSANDRA does not name a folder with Cassandra's jars")
}

// Start runs a node on loopback. The caller must stop it.
func Start(opts Options) (_ *Server, err error) {
	agent, err := findAgent()
	if err != nil {
		return nil, err
	}
	s := &Server{}
	if s.dir, err = os.MkdirTemp("", "cqltest"); err != nil {
		return nil, err
	}
	if err = s.configure(opts); err == nil {
		s.process, err = servertest.Start(s.command(agent), s.connect)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.dir))
	}
	return s, nil
}

func (s *Server) configure(opts Options) error {
	storage, storageErr := servertest.FreePort()
	port, err := servertest.FreePort()
	if err = errors.Join(storageErr, err); err != nil {
		return err
	}
	s.Address = net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
	text := fmt.Sprintf(settings, storage, port)
	if opts.Guarded {
		var keyFile string
		if s.CertFile, keyFile, err = servertest.WriteCertificate(s.dir); err != nil {
			return err
		}
		key, keyErr := os.ReadFile(keyFile)
		cert, certErr := os.ReadFile(s.CertFile)
		text, err = text+guards, errors.Join(keyErr, certErr, s.write("both.pem", string(key)+string(cert)))
	}
	return errors.Join(err, s.write("cassandra.yaml", text), s.write("logback.xml", logging))
}

func (s *Server) write(name, text string) error {
	return os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600)
}

// command trades the server's safety and top speed for a quick start.
func (s *Server) command(agent string) *exec.Cmd {
	args := []string{
		"-Xms512m", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-javaagent:" + agent,
		"-cp", s.dir + string(os.PathListSeparator) + filepath.Join(filepath.Dir(agent), "*"),
		"-Dcassandra.config=file://" + filepath.Join(s.dir, "cassandra.yaml"), "-Dcassandra.storagedir=data", "-Dcassandra-foreground=yes",
		"-Dcassandra.skip_wait_for_gossip_to_settle=0", "-Dcassandra.unsafesystem=true", "-Dcassandra.superuser_setup_delay_ms=0",
		"-Dcassandra.auth_bcrypt_gensalt_log2_rounds=4",
	}
	for _, opened := range []string{
		"java.io", "java.nio", "java.lang", "java.lang.reflect", "java.util", "java.util.concurrent", "java.util.concurrent.atomic",
		"sun.nio.ch", "jdk.internal.misc", "jdk.internal.ref",
	} {
		args = append(args, "--add-opens=java.base/"+opened+"=ALL-UNNAMED")
	}
	cmd := exec.Command("java", append(args, "org.apache.cassandra.service.CassandraDaemon")...)
	cmd.Dir = s.dir
	return cmd
}

func (s *Server) connect() (err error) {
	config := gocql.NewCluster(s.Address)
	config.Authenticator = gocql.PasswordAuthenticator{Username: Superuser, Password: Superuser}
	config.Metadata.CacheMode = gocql.Disabled
	s.Session, err = config.CreateSession()
	return err
}

// Stop ends the node, and deletes its data.
func (s *Server) Stop() error {
	s.Session.Close()
	s.process.Stop()
	return os.RemoveAll(s.dir)
}
