package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const repoRoot = "../../.."

// builder builds the programs that rows run, each once.
type builder struct {
	dir   string
	built map[string]string
	// remark is what a row's preparation adds to the description of its work.
	remark string
	// stopServer, if set, ends a server that all the samples of the present row share.
	stopServer func() error
}

func (b *builder) endRow() (err error) {
	if b.stopServer != nil {
		err, b.stopServer = b.stopServer(), nil
	}
	return err
}

// build returns the path of a binary of pkg, which is in the module at the given folder.
func (b *builder) build(module, pkg, tags string) (string, error) {
	key := module + " " + pkg + " " + tags
	if path, ok := b.built[key]; ok {
		return path, nil
	}
	path := filepath.Join(b.dir, strconv.Itoa(len(b.built)))
	cmd := process{"go", "build", "-C", module, "-tags", tags, "-o", path, pkg}.command()
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0") // as `make build` does
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("building %s: %w", pkg, err)
	}
	b.built[key] = path
	return path, nil
}

// program is a file in testdata/bench.
type program struct {
	path, source string
	columns      []string
}

func loadProgram(name string) (program, error) {
	path := filepath.Join(repoRoot, "testdata", "bench", name+".polydat")
	source, err := os.ReadFile(path)
	if err != nil {
		return program{}, err
	}
	first, _, _ := strings.Cut(string(source), "\n")
	_, columns, ok := strings.Cut(first, "--outputs ")
	if !ok {
		return program{}, fmt.Errorf("%s: the first line should give --outputs", path)
	}
	return program{path, string(source), strings.Split(strings.TrimSpace(columns), ",")}, nil
}

// process is a command line. The methods that take a row count append it as the last argument.
type process []string

// pdrun is the command that writes a benchmark program's CSV.
func (b *builder) pdrun(name string, fibers int) (process, error) {
	p, err := loadProgram(name)
	if err != nil {
		return nil, err
	}
	path, err := b.build(repoRoot, "./cmd/pdrun", "")
	return process{path, "run", p.path, "--quiet", "--outputs", strings.Join(p.columns, ","),
		"--fibers", strconv.Itoa(fibers), "--cycles"}, err
}

func (p process) command(more ...string) *exec.Cmd {
	cmd := exec.Command(p[0], p[1:]...)
	cmd.Args = append(cmd.Args, more...)
	cmd.Stderr = os.Stderr
	return cmd
}

// timed is the wall time per row of the whole process, whose output goes to the null device.
func (p process) timed(rows int) sample {
	return func() (float64, error) {
		began := time.Now()
		err := p.command(strconv.Itoa(rows)).Run()
		return float64(time.Since(began)) / float64(rows), err
	}
}

// compareOutputs runs both processes briefly, and fails unless alike accepts what they print.
func compareOutputs(ours, peer process, alike func(a, b []byte) bool) error {
	const rows = "100003"
	a, err := ours.command(rows).Output()
	if err != nil {
		return err
	}
	b, err := peer.command(rows).Output()
	if err != nil {
		return err
	}
	if !alike(a, b) {
		return fmt.Errorf("the two sides print different things:\n%.300s\nand\n%.300s", a, b)
	}
	return nil
}

// sameShape accepts CSV with the same header and row count, and about the same size.
func sameShape(a, b []byte) bool {
	newline := []byte("\n")
	headerA, _, _ := bytes.Cut(a, newline)
	headerB, _, _ := bytes.Cut(b, newline)
	return bytes.Equal(headerA, headerB) && bytes.Count(a, newline) == bytes.Count(b, newline) &&
		max(len(a), len(b))*100 <= min(len(a), len(b))*102
}
