// Package pgtest starts a throwaway PostgreSQL cluster from the programs installed on this machine.
//
// It is public only because pdrun's benchmarks, which are a module of their own, share it with the driver's tests. An
// embedder does not need it.
package pgtest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver/servertest"
)

// Program gives the path of one of the server's programs, such as pgbench. It fails if PostgreSQL is not installed.
func Program(name string) (string, error) {
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name); len(found) > 0 {
		return found[len(found)-1], nil
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", errors.New("PostgreSQL is not installed (on Debian: apt-get install postgresql)")
	}
	return path, nil
}

// VectorProgram is Program for the PostgreSQL that has pgvector, whose programs are in the folder $PDRUN_PGVECTOR.
func VectorProgram(name string) (string, error) {
	folder := os.Getenv("PDRUN_PGVECTOR")
	if folder == "" {
		return "", errors.New("PDRUN_PGVECTOR does not name the bin folder of a PostgreSQL with pgvector (conda-forge has one: pgvector)")
	}
	path, err := filepath.Abs(filepath.Join(folder, name))
	if err != nil {
		return "", err
	}
	return exec.LookPath(path)
}

// Cluster is a server on a loopback port, with its files in a temporary directory.
type Cluster struct {
	// DSN names its database postgres, with the superuser's password.
	DSN string
	dir string
	// program finds one of the server's programs.
	program func(name string) (string, error)
}

// Start makes a cluster and waits until it takes connections. The caller must stop it.
func Start() (*Cluster, error) { return startWith(Program) }

// StartVector is Start for the PostgreSQL that has pgvector.
func StartVector() (*Cluster, error) { return startWith(VectorProgram) }

func startWith(program func(name string) (string, error)) (*Cluster, error) {
	if _, err := program("initdb"); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "pgtest")
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir, program: program}
	if err := c.start(); err != nil {
		log, _ := os.ReadFile(filepath.Join(dir, "log")) // There is none if the server never ran.
		_ = c.Stop()
		return nil, fmt.Errorf("%w%s", err, log)
	}
	return c, nil
}

func (c *Cluster) start() error {
	password := rand.Text()
	if err := os.WriteFile(filepath.Join(c.dir, "password"), []byte(password), 0o600); err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		if out, err := exec.Command("chown", "-R", owner(), c.dir).CombinedOutput(); err != nil {
			return fmt.Errorf("chown: %w\n%s", err, out)
		}
	}
	err := c.run("initdb", "-D", "data", "-U", "postgres", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-locale", "--no-sync")
	if err != nil {
		return err
	}
	port, err := servertest.FreePort()
	if err != nil {
		return err
	}
	c.DSN = fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%d/postgres?sslmode=disable", password, port)
	options := fmt.Sprintf("-h 127.0.0.1 -p %d -k '' -c fsync=off -c timezone=UTC", port)
	return c.run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", options)
}

// Stop ends the server and removes its files.
func (c *Cluster) Stop() error {
	return errors.Join(c.run("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate"), os.RemoveAll(c.dir))
}

func (c *Cluster) run(name string, args ...string) error {
	path, err := c.program(name)
	if err != nil {
		return err
	}
	if os.Geteuid() == 0 { // The server refuses to run as root.
		path, args = "runuser", append([]string{"-u", owner(), "--", path}, args...)
	}
	cmd := exec.Command(path, args...)
	cmd.Dir = c.dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args, " "), err, out)
	}
	return nil
}

// owner is the user that root runs the server as, who must be able to reach its programs. Only a system's own package
// makes the user postgres.
func owner() string {
	if _, err := user.Lookup("postgres"); err != nil {
		return "nobody"
	}
	return "postgres"
}
