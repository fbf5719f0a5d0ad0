//go:build unix

package doctest

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/cql/cqltest"
	"github.com/pdrun/pdrun/fiber/driver/mysql/mysqltest"
	"github.com/pdrun/pdrun/fiber/driver/postgres/pgtest"
	"github.com/pdrun/pdrun/fiber/driver/redis/redistest"
	"github.com/pdrun/pdrun/fiber/driver/servertest"
)

// patience ends a page that hangs.
const patience = 5 * time.Minute

// notRun holds the kinds of block that are not run, with the language of each. docs/development.md says why.
var notRun = map[string]string{
	"install": "sh", "make": "sh", "slurm": "sh", "kubernetes": "yaml", "synopsis": "text", "diagram": "text",
}

// A reader follows one page, in a folder and a shell of its own.
type reader struct {
	t        *testing.T
	ctx      context.Context
	dir      string
	private  string // Holds the current command and its output, out of the page's sight.
	ports    *ports
	shell    io.Writer
	statuses *bufio.Reader
}

// follow does what a page says, and gives the first place where the page is wrong.
func follow(t *testing.T, markdown string) error {
	t.Helper()
	markdown, err := swapped(markdown)
	if err != nil {
		return err
	}
	blocks := parse(markdown).blocks
	r := newReader(t, blocks)
	for i, b := range blocks {
		if err := r.do(b, blocks[i+1:]); err != nil {
			return fmt.Errorf("the block at line %d: %w", b.line, err)
		}
	}
	return nil
}

func newReader(t *testing.T, blocks []block) *reader {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	r := &reader{t: t, ctx: ctx, dir: t.TempDir(), private: t.TempDir(), ports: newPorts(t)}

	examples, err := filepath.Glob(filepath.Join(checkout, "testdata/examples/*.*"))
	require.NoError(t, err)
	for _, path := range examples {
		name := "testdata/examples/" + filepath.Base(path)
		require.NoError(t, r.write(name, r.ports.move(read(t, name))))
	}

	shell := exec.CommandContext(ctx, "bash", "-o", "pipefail")
	shell.Dir = r.dir
	// PGHOST is an empty folder, so that a forgotten DSN reaches no server.
	shell.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "PG") }),
		"PATH="+programs+":"+os.Getenv("PATH"), "PDRUN_CLONE="+checkout, "GOPROXY=off", "GOWORK=", "LC_ALL=C",
		"PGHOST="+r.private, "PSQLRC="+os.DevNull, "DATABASE_URL=")
	if commandsName(blocks, "DATABASE_URL") {
		_, missing := pgtest.Program("initdb")
		servertest.Need(t, missing)
		cluster, err := pgtest.Start()
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, cluster.Stop()) })
		shell.Env = append(shell.Env, "DATABASE_URL="+cluster.DSN)
	}
	if commandsName(blocks, "PGVECTOR_URL") {
		_, missing := pgtest.VectorProgram("initdb")
		servertest.Need(t, missing)
		cluster, err := pgtest.StartVector()
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, cluster.Stop()) })
		shell.Env = append(shell.Env, "PGVECTOR_URL="+cluster.DSN)
	}
	if commandsName(blocks, "CASSANDRA_HOSTS") {
		servertest.Need(t, cqltest.Missing())
		server, err := cqltest.Start(cqltest.Options{})
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, server.Stop()) })
		shell.Env = append(shell.Env, "CASSANDRA_HOSTS="+server.Address)
	}
	if commandsName(blocks, "MYSQL_URL") {
		servertest.Need(t, mysqltest.Missing())
		server, err := mysqltest.Start(mysqltest.Options{})
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, server.Stop()) })
		shell.Env = append(shell.Env, "MYSQL_URL="+server.DSN)
	}
	if commandsName(blocks, "REDIS_URL") {
		shell.Env = append(shell.Env, "REDIS_URL="+redistest.New(t).URL)
	}
	// What the page leaves running ends with the shell's process group.
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	r.shell, err = shell.StdinPipe()
	require.NoError(t, err)
	statuses, err := shell.StdoutPipe()
	require.NoError(t, err)
	r.statuses = bufio.NewReader(statuses)
	require.NoError(t, shell.Start())
	t.Cleanup(func() { _ = shell.Wait() }) // The end of the test has killed it.
	return r
}

func commandsName(blocks []block, word string) bool {
	return slices.ContainsFunc(blocks, func(b block) bool {
		steps, _ := b.steps() // A malformed block fails when its turn comes.
		return b.language == "console" && slices.ContainsFunc(steps, func(s step) bool { return strings.Contains(s.command, word) })
	})
}

func (r *reader) do(b block, later []block) error {
	if b.label != "" && !b.isFile() {
		return r.pass(b)
	}
	b.text = r.ports.move(b.text)
	if b.language == "console" {
		return r.console(b)
	}
	name := cmp.Or(b.label, "unnamed."+b.language)
	if err := errors.Join(staysHome(b.text), r.write(name, b.text)); err != nil {
		return err
	}
	switch {
	case b.isFile() && commandsName(later, name):
		return nil
	case b.language == "yaml" && strings.HasPrefix(b.text, "scrape_configs:"):
		return r.succeeds("promtool check config " + name)
	case b.language == "yaml", b.language == "polydat":
		return r.succeeds("pdrun check " + name)
	case b.language == "promql":
		rules := fmt.Sprintf("groups: [{name: page, rules: [{record: query, expr: %q}]}]", b.text)
		return errors.Join(r.write(name, rules), r.succeeds("promtool check rules "+name))
	}
	return errors.New("nothing checks this block: see the conventions in docs/development.md")
}

// pass looks over a block that cannot be run.
func (r *reader) pass(b block) error {
	if language, known := notRun[b.label]; !known || language != b.language {
		return fmt.Errorf("%q is no kind of block: see the conventions in docs/development.md", b.language+" "+b.label)
	}
	for _, target := range regexp.MustCompile(`(?m)^make ([\w-]+)`).FindAllStringSubmatch(b.text, -1) {
		if !strings.Contains(read(r.t, "Makefile"), "\n"+target[1]+":") {
			return fmt.Errorf("the Makefile has no target %s", target[1])
		}
	}
	if b.language == "sh" {
		return errors.Join(r.write("unnamed.sh", b.text), r.succeeds("bash -n unnamed.sh"))
	}
	return nil
}

// slowWarning is printed or not as the machine is busy or not.
var slowWarning = regexp.MustCompile(`(?m)^warning: .*: the rate was not reached: .*\n`)

func (r *reader) console(b block) error {
	steps, err := b.steps()
	if err != nil {
		return err
	}
	for _, s := range steps {
		if err := staysHome(s.command); err != nil {
			return err
		}
		got, status := r.run(s.command)
		if got = slowWarning.ReplaceAllString(got, ""); status != "0" {
			got += "[exit status " + status + "]\n"
		}
		if !matches(s.want, got) {
			return fmt.Errorf("line %d: $ %s--- the page has\n%s--- it printed\n%s", s.line, s.command, s.want, got)
		}
		if strings.HasSuffix(s.command, "&\n") {
			if err := awaitListeners(r.ctx, s.command); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) succeeds(command string) error {
	if output, status := r.run(command); status != "0" {
		return fmt.Errorf("%s: exit status %s\n%s", command, status, output)
	}
	return nil
}

// run gives a command to the shell. Its output has stdout and stderr together, as a terminal shows them.
func (r *reader) run(command string) (output, status string) {
	if tool, _, _ := strings.Cut(command, " "); slices.Contains([]string{"curl", "openssl", "prometheus", "promtool", "psql"}, tool) {
		servertest.NeedProgram(r.t, tool)
	}
	in, out := filepath.Join(r.private, "command"), filepath.Join(r.private, "output")
	require.NoError(r.t, os.WriteFile(in, []byte(command), 0o600))
	_, err := fmt.Fprintf(r.shell, ". %q </dev/null >%q 2>&1; echo $?\n", in, out)
	require.NoError(r.t, err)
	status, err = r.statuses.ReadString('\n')
	require.NoError(r.t, err, "the shell ended during %s", command)
	printed, err := os.ReadFile(out)
	require.NoError(r.t, err)
	require.NoError(r.t, os.Remove(out)) // A command in the background may still hold it open.
	return string(printed), strings.TrimSpace(status)
}

func (r *reader) write(name, text string) error {
	path := filepath.Join(r.dir, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
}
