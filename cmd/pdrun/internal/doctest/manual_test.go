//go:build unix

// Package doctest holds the README and the docs to the product. docs/development.md has the conventions of their blocks.
package doctest

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

// checkout is the root of the repository, and programs the folder of the built pdrun and example shop.
var checkout, programs string

func TestMain(m *testing.M) {
	if err := build(); err != nil {
		log.Fatal(errors.Join(err, os.RemoveAll(programs)))
	}
	goleak.VerifyTestMain(m, goleak.Cleanup(func(status int) {
		_ = os.RemoveAll(programs) // The status matters more.
		os.Exit(status)
	}))
}

func build() (err error) {
	if checkout, err = filepath.Abs("../../../.."); err != nil {
		return err
	}
	if programs, err = os.MkdirTemp("", "doctest"); err != nil {
		return err
	}
	if err := os.Setenv("CGO_ENABLED", "0"); err != nil { // as pdrun is built, even when this test has the race detector
		return err
	}
	// The pages run offline, and a Go workspace reads more of the module graph than a build does.
	for _, args := range [][]string{{"mod", "graph"}, {"build", "-buildvcs=false", "-o", programs, "./cmd/pdrun", "./testdata/examples/shop"}} {
		cmd := exec.Command("go", args...)
		cmd.Dir, cmd.Stderr = checkout, os.Stderr
		if err := cmd.Run(); err != nil {
			return err
		}
	}
	return nil
}

func TestPages(t *testing.T) {
	// go test keeps a result until something that the test looked at changes, and it does not see what go build reads.
	require.NoError(t, filepath.WalkDir(checkout, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != checkout && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	}))
	for _, name := range pagePaths(t) {
		if name == "docs/functions.md" {
			continue // Its generator, in kernel, runs its examples to get their output.
		}
		t.Run(path.Base(name), func(t *testing.T) {
			t.Parallel()
			if err := follow(t, read(t, name)); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		})
	}
}

func brokenLinks(t *testing.T, name, markdown string) (broken []string) {
	t.Helper()
	for _, link := range parse(markdown).links {
		to, err := url.Parse(link)
		require.NoError(t, err)
		if to.IsAbs() {
			continue
		}
		target := name
		if to.Path != "" {
			target = path.Join(path.Dir(name), to.Path)
		}
		_, err = os.Stat(filepath.Join(checkout, target))
		if err != nil || to.Fragment != "" && !slices.Contains(parse(read(t, target)).anchors, to.Fragment) {
			broken = append(broken, link)
		}
	}
	return broken
}

func TestLinksResolve(t *testing.T) {
	for _, name := range pagePaths(t) {
		assert.Empty(t, brokenLinks(t, name, read(t, name)), name)
	}
	assert.Equal(t, []string{"absent.md", "cli.md#absent", "#absent", "absent.svg"}, brokenLinks(t, "docs/cli.md",
		"[a](absent.md) [b](cli.md#absent) [c](#absent) ![d](absent.svg) [e](../README.md#limits) [f](#flags)"))
}

func TestReadmeListsEveryPage(t *testing.T) {
	assert.Subset(t, parse(read(t, "README.md")).links, pagePaths(t)[1:])
}

func TestConventionsNameEveryKind(t *testing.T) {
	for kind, language := range notRun {
		assert.Contains(t, read(t, "docs/development.md"), fmt.Sprintf("`%s %s`", language, kind))
	}
}

func TestWrongOutputInAPageFails(t *testing.T) {
	t.Parallel()
	wrong := strings.Replace(read(t, "README.md"), "user557335@", "user557336@", 1)
	assert.ErrorContains(t, follow(t, wrong), "--- it printed\nid,email,plan\n96375,")
}

func TestFaultsOfEachKindFail(t *testing.T) {
	for _, c := range []struct{ fence, text, want string }{
		{"console", "$ pdrun eval 1+1\n3", "it printed\n2\n"},
		{"console", "$ pdrun eval 1+1", "it printed\n2\n"},
		{"console", "$ echo warning >&2", "it printed\nwarning\n"},
		{"console", "$ false | cat", "[exit status 1]"},
		{"console", "$ true\n[exit status 1]", "the page has\n[exit status 1]"},
		{"console", "pdrun eval 1", "starts with"},
		{"console", "$ echo --workers 7001", "does not own"},
		{"console", "$ echo http://shop.invalid/", "does not own"},
		{"polydat", "x := hsah(cycle)", "hsah"},
		{"polydat unused.polydat", "x := hsah(cycle)", "hsah"},
		{"yaml", "phasis: {}", "phasis"},
		{"go main.go", "package main", "nothing checks"},
		{"sh", "pdrun eval 1", "nothing checks"},
		{"", "x := 1", "nothing checks"},
		{"sh skip", "pdrun eval 1", "no kind of block"},
		{"sh make", "make absent", "no target absent"},
		{"sh slurm", "echo 'open", "bash -n"},
	} {
		t.Run(c.fence, func(t *testing.T) {
			t.Parallel()
			assert.ErrorContains(t, follow(t, "```"+c.fence+"\n"+c.text+"\n```\n"), c.want)
		})
	}
	assert.ErrorContains(t, follow(t, "    pdrun eval 1\n"), "nothing checks")
	assert.ErrorContains(t, follow(t, `<!-- test: "a" as "b" -->`), "changes nothing")
}

func TestWildcards(t *testing.T) {
	for _, c := range []struct {
		want, got string
		match     bool
	}{
		{"p99  ~1.2ms\n", "p99 906µs\n", true},
		{"p99  ~1.2ms\n", "p99 -\n", false},
		{"0  ~200\n", "1  200\n", false},
		{"a  b\n", "a b\n", false},
		{"a ...\nc\n", "a b\nc\n", true},
		{"a ...\n", "a b\nc\n", false},
		{"a\n...\nd\n", "a\nb\nc\nd\n", true},
		{"a\n...\nd\n", "a\nb\nd\ne\n", false},
	} {
		assert.Equal(t, c.match, matches(c.want, c.got), "%q against %q", c.want, c.got)
	}
}
