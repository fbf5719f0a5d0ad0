package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/pdrun/pdrun/actors"
)

// scopeTree has the scopes of a workload, each before those beneath it. A loop or a sweep shows its first turn.
type scopeTree []treeScope

type treeScope struct {
	Path  string     `json:"path"`
	Wires []treeWire `json:"wires"`
	Table string     `json:"table,omitempty"`
}

type treeWire struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Form  string `json:"form"`
	Owner string `json:"owner"`
}

func (c *compileFlags) loadTree(cmd *cobra.Command, path string, assignments []string) (scopeTree, error) {
	f, err := c.loadWorkload(cmd, path, assignments, nil, io.Discard, cmd.ErrOrStderr())
	if err != nil {
		return nil, err
	}
	warned := map[string]bool{}
	f.Note = func(warning string) {
		if !warned[warning] {
			fmt.Fprintln(c.notes(cmd.ErrOrStderr()), "warning:", warning)
		}
		warned[warning] = true
	}
	tree, err := f.tree(cmd.Context())
	if f.mayNeedScenario(err) {
		tree, err = f.treeOfEachScenario(cmd.Context())
	}
	if cmd.Context().Err() != nil {
		return nil, interruption{}
	}
	return tree, err
}

// treeOfEachScenario checks a workload that runs only with scenario=.
func (f *workloadFile) treeOfEachScenario(ctx context.Context) (all scopeTree, _ error) {
	for _, name := range f.plan.Scenarios {
		chosen := *f
		chosen.overrides = maps.Clone(f.overrides)
		chosen.overrides["scenario"] = name
		if err := chosen.parse(); err != nil {
			return nil, err
		}
		tree, err := chosen.tree(ctx)
		if err != nil {
			return nil, fmt.Errorf("%w\nin the scenario '%s'", f.plan.RedactError(err), name)
		}
		all = append(all, tree...)
	}
	f.Note("this file runs only with scenario=NAME, so each was checked: " + strings.Join(f.plan.Scenarios, ", "))
	return all, nil
}

// tree checks the workload.
func (f *workloadFile) tree(ctx context.Context) (tree scopeTree, _ error) {
	rt, err := actors.Start(nil, f.options...)
	if err != nil {
		return nil, err
	}
	defer rt.Close()
	scopes, err := rt.Root().CheckWorkload(ctx, "workload", f.Load)
	if err != nil {
		return nil, f.redact(err)
	}
	for _, s := range scopes {
		scope := treeScope{s.Path, []treeWire{}, s.Table}
		for _, w := range s.Wires {
			scope.Wires = append(scope.Wires, treeWire{w.Name, w.Type.String(), w.Form, w.Owner})
		}
		tree = append(tree, scope)
	}
	return tree, nil
}

func lastName(path string) string { return path[strings.LastIndex(path, "/")+1:] }

// mark sets a table apart from a phase.
func (s treeScope) mark() string {
	if s.Table == "" {
		return ""
	}
	return " (table, " + s.Table + ")"
}

// describe gives a wire's form, and its owner if that is another scope.
func (s treeScope) describe(w treeWire) string {
	if w.Owner == s.Path {
		return w.Form
	}
	return fmt.Sprintf("%s (%s)", w.Form, lastName(w.Owner))
}

// parent finds the scope around scope i, or gives -1. Paths repeat when a phase runs twice.
func (t scopeTree) parent(i int) int {
	for k, s := range slices.Backward(t[:i]) {
		if strings.HasPrefix(t[i].Path, s.Path+"/") {
			return k
		}
	}
	return -1
}

func (t scopeTree) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, s := range t {
		indent := strings.Repeat("  ", strings.Count(s.Path, "/")-strings.Count(t[0].Path, "/"))
		fmt.Fprintf(table, "%s%s/%s\n", indent, lastName(s.Path), s.mark())
		for _, w := range s.Wires {
			fmt.Fprintf(table, "%s  %s\t%s\t%s\n", indent, w.Name, w.Type, s.describe(w))
		}
	}
	_ = table.Flush() // A Builder never fails.
	return text.String()
}

// draw writes a box for each scope and an arrow from its parent. Label makes a box's text from its lines.
func (t scopeTree) draw(box, arrow string, label func(lines []string) string) string {
	var text strings.Builder
	for i, s := range t {
		lines := []string{lastName(s.Path) + s.mark()}
		for _, w := range s.Wires {
			lines = append(lines, w.Name+": "+s.describe(w))
		}
		fmt.Fprintf(&text, box, i, label(lines))
		if parent := t.parent(i); parent >= 0 {
			fmt.Fprintf(&text, arrow, parent, i)
		}
	}
	return text.String()
}

func (t scopeTree) dot() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\x00", `\l`)
	return "digraph workload {\n  node [shape=box];\n" + t.draw("  s%d [label=\"%s\\l\"];\n", "  s%d -> s%d;\n",
		func(lines []string) string { return escape.Replace(strings.Join(lines, "\x00")) }) + "}\n"
}

func (t scopeTree) mermaid() string {
	return "flowchart TD\n" + t.draw("  s%d[\"%s\"]\n", "  s%d --> s%d\n", func(lines []string) string {
		var label strings.Builder
		for _, r := range strings.Join(lines, "\n") {
			switch {
			case r == '\n':
				label.WriteString("<br>")
			case unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" _-:()", r):
				label.WriteRune(r)
			default:
				fmt.Fprintf(&label, "#%d;", r)
			}
		}
		return label.String()
	})
}
