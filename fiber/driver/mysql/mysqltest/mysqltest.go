// Package mysqltest starts a throwaway MariaDB server from the programs installed on this machine.
//
// It is public only because the command's tests and the benchmarks share it with the driver's tests. An embedder does not
// need it.
package mysqltest

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/go-sql-driver/mysql"

	"github.com/pdrun/pdrun/fiber/driver/servertest"
)

// The account, which may do everything, and the database that a server starts with.
const (
	User     = "tester"
	Database = "test"
)

// Program gives the path of one of MariaDB's programs, such as mariadb. It fails if that is not installed.
func Program(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		path, err = exec.LookPath("/usr/sbin/" + name) // Only root has this folder on its path.
	}
	if err != nil {
		return "", errors.New("MariaDB is not installed (on Debian: apt-get install mariadb-server-core mariadb-client-core)")
	}
	return path, nil
}

// Missing is nil if a server can be started.
func Missing() error {
	_, err := Program("mariadb-install-db")
	if err == nil {
		_, err = Program("mariadbd")
	}
	return err
}

// Options are the settings of a server.
type Options struct {
	// TLS makes the server offer it, with the certificate in [Server.CertFile].
	TLS bool
	// Flags are added to mariadbd's.
	Flags []string
}

// Server is a server on a loopback port, with its files in a temporary directory.
type Server struct {
	// DSN is a mysql:// URL of the database, with the user and the password.
	DSN      string
	Port     int
	Password string
	// CertFile is the server's certificate, which signs itself, and KeyFile its key.
	CertFile, KeyFile string
	// DB reaches the database, and takes several statements at once.
	DB *sql.DB

	dir     string
	process *servertest.Process
}

// Start makes a server and waits until it takes connections. The caller must stop it.
func Start(opts Options) (*Server, error) {
	if err := Missing(); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "mysqltest")
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir, Password: rand.Text()}
	if err := s.start(opts); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

func (s *Server) start(opts Options) (err error) {
	// A starting server removes the temporary tables that it finds, so each has a folder of its own for them.
	flags := []string{"--no-defaults", "--datadir=" + filepath.Join(s.dir, "data"), "--tmpdir=" + s.dir, "--innodb-log-file-size=32M",
		"--debug-no-sync", "--innodb-flush-method=nosync", "--innodb-file-per-table=0"}
	install, _ := Program("mariadb-install-db") // Start has found both programs.
	daemon, _ := Program("mariadbd")
	if out, err := exec.Command(install, append(flags, "--skip-test-db", "--skip-name-resolve")...).CombinedOutput(); err != nil {
		return fmt.Errorf("mariadb-install-db: %w\n%s", err, out)
	}
	setup := filepath.Join(s.dir, "setup.sql")
	text := fmt.Sprintf("CREATE DATABASE %s;\nGRANT ALL ON *.* TO %s@'127.0.0.1' IDENTIFIED BY '%s' WITH GRANT OPTION;\n", Database, User, s.Password)
	if err := os.WriteFile(setup, []byte(text), 0o600); err != nil {
		return err
	}
	if s.Port, err = servertest.FreePort(); err != nil {
		return err
	}
	flags = append(flags, "--bind-address=127.0.0.1", fmt.Sprint("--port=", s.Port), "--socket=s", "--skip-name-resolve", "--init-file="+setup,
		"--character-set-server=utf8mb4", "--default-time-zone=+00:00", "--innodb-flush-log-at-trx-commit=0")
	if os.Geteuid() == 0 { // The server runs as root only if told to.
		flags = append(flags, "--user=root")
	}
	if opts.TLS {
		if s.CertFile, s.KeyFile, err = servertest.WriteCertificate(s.dir); err != nil {
			return err
		}
		flags = append(flags, "--ssl-cert="+s.CertFile, "--ssl-key="+s.KeyFile)
	}
	config := mysql.NewConfig()
	config.User, config.Passwd, config.DBName, config.MultiStatements = User, s.Password, Database, true
	config.Net, config.Addr, config.TLSConfig, config.Logger = "tcp", fmt.Sprint("127.0.0.1:", s.Port), "preferred", &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return err
	}
	s.DSN, s.DB = fmt.Sprintf("mysql://%s:%s@%s/%s", User, s.Password, config.Addr, Database), sql.OpenDB(connector)
	cmd := exec.Command(daemon, append(flags, opts.Flags...)...)
	cmd.Dir = s.dir
	s.process, err = servertest.Start(cmd, s.DB.Ping)
	return err
}

// Stop ends the server and removes its files.
func (s *Server) Stop() (err error) {
	if s.DB != nil {
		err = s.DB.Close()
	}
	if s.process != nil {
		s.process.Stop()
	}
	return errors.Join(err, os.RemoveAll(s.dir))
}
