//go:build unix

package doctest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// A block is a code block. Its label, the word after the language, is a file name or a kind.
type block struct {
	line                  int
	language, label, text string
}

func (b block) isFile() bool { return strings.Contains(b.label, ".") }

type page struct {
	blocks         []block
	links, anchors []string
}

// pagePaths lists the manual's pages, relative to the checkout.
func pagePaths(t *testing.T) []string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(checkout, "docs/*.md"))
	require.NoError(t, err)
	require.NotEmpty(t, found)
	paths := []string{"README.md"}
	for _, path := range found {
		paths = append(paths, "docs/"+filepath.Base(path))
	}
	return paths
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(checkout, path))
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

var swapComment = regexp.MustCompile(`(?m)^<!-- test: "(.+)" as "(.*)" -->$`)

// swapped makes the replacements that a page's comments ask for.
func swapped(markdown string) (string, error) {
	body := swapComment.ReplaceAllString(markdown, "")
	for _, swap := range swapComment.FindAllStringSubmatch(markdown, -1) {
		if !strings.Contains(body, swap[1]) {
			return "", fmt.Errorf("%s changes nothing", swap[0])
		}
		body = strings.ReplaceAll(body, swap[1], swap[2])
	}
	return body, nil
}

func parse(markdown string) (p page) {
	source := []byte(markdown)
	lineOf := func(n ast.Node) int { return 1 + bytes.Count(source[:n.Pos()], []byte("\n")) }
	document := goldmark.DefaultParser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // The visitor never fails.
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.FencedCodeBlock:
			b := block{line: lineOf(n), text: string(n.Lines().Value(source))}
			if n.Info != nil {
				b.language, b.label, _ = strings.Cut(string(n.Info.Value(source)), " ")
			}
			p.blocks = append(p.blocks, b)
		case *ast.CodeBlock:
			p.blocks = append(p.blocks, block{line: lineOf(n)})
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.Heading:
			p.anchors = append(p.anchors, anchor(string(n.Lines().Value(source))))
		}
		return ast.WalkContinue, nil
	})
	return p
}

var punctuation = regexp.MustCompile(`[^\pL\pN_ -]`)

// anchor gives the fragment that GitHub makes of a heading.
func anchor(heading string) string {
	return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

// A step is one command of a console block, and what the page says that it prints.
type step struct {
	line          int
	command, want string
}

func (b block) steps() (steps []step, err error) {
	line, continued := b.line, false
	for text := range strings.Lines(b.text) {
		line++
		command, prompted := strings.CutPrefix(text, "$ ")
		switch {
		case continued:
			steps[len(steps)-1].command += text
		case prompted:
			steps = append(steps, step{line: line, command: command})
		case steps == nil:
			return nil, fmt.Errorf("a console block starts with %q", "$ ")
		default:
			steps[len(steps)-1].want += text
		}
		continued = (continued || prompted) && strings.HasSuffix(text, "\\\n")
	}
	return steps, nil
}

var wildcard = regexp.MustCompile(`(?m)^\.\.\.\n|\.\.\.|~\d[\d.]*[a-zµ]*`)

// matches compares a command's output with the page's. Where figures vary, so does the padding of columns.
func matches(want, got string) bool {
	if !wildcard.MatchString(want) {
		return want == got
	}
	padding := regexp.MustCompile(` +`)
	literal := func(s string) string { return padding.ReplaceAllString(regexp.QuoteMeta(s), ` +`) }
	pattern, from := "", 0
	for _, at := range wildcard.FindAllStringIndex(want, -1) {
		pattern += literal(want[from:at[0]])
		switch want[at[0]:at[1]] {
		case "...\n":
			pattern += `(.*\n)*`
		case "...":
			pattern += `.*`
		default:
			pattern += `\d[\d.]*[a-zµ]*`
		}
		from = at[1]
	}
	return regexp.MustCompile(`\A` + pattern + literal(want[from:]) + `\z`).MatchString(got)
}
