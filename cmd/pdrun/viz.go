package main

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"
)

func newVizCommand() *cobra.Command {
	var compiler compileFlags
	format := choice{word: "dot", words: []string{"dot", "mermaid", "svg"}}
	cmd := &cobra.Command{
		Use:     "viz FILE [NAME=VALUE ...]",
		Short:   "Draw a program's dataflow, or a workload's scope tree",
		Example: "  pdrun viz users.polydat --format svg > users.svg",
		Args:    needsFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			language := format.word
			if format.word == "svg" {
				language = "dot"
			}
			text, err := compiler.draw(cmd, args, language)
			if err == nil && format.word == "svg" {
				text, err = renderSVG(cmd, text)
			}
			if err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), text)
			return err
		},
	}
	cmd.Flags().Var(&format, "format", "the form of the drawing; svg needs Graphviz")
	compiler.register(cmd.Flags())
	return cmd
}

func (c *compileFlags) draw(cmd *cobra.Command, args []string, language string) (string, error) {
	if path, assignments, ok := workloadArgs(args); ok {
		tree, err := c.loadTree(cmd, path, assignments)
		if language == "mermaid" {
			return tree.mermaid(), err
		}
		return tree.dot(), err
	}
	program, _, err := c.load(cmd, args[0], args[1:])
	if err != nil {
		return "", err
	}
	return program.Draw(language)
}

func renderSVG(cmd *cobra.Command, dot string) (string, error) {
	graphviz := exec.CommandContext(cmd.Context(), "dot", "-Tsvg")
	graphviz.Stdin, graphviz.Stderr = strings.NewReader(dot), cmd.ErrOrStderr()
	svg, err := graphviz.Output()
	switch {
	case cmd.Context().Err() != nil:
		return "", interruption{}
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("--format svg needs Graphviz's dot, which is not on the PATH: install Graphviz, or use --format dot or mermaid")
	case err != nil:
		return "", fmt.Errorf("running Graphviz's dot: %w", err)
	}
	return string(svg), nil
}
