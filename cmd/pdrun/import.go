package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/pdrun/pdrun/kernel/link/runfiles"
	"github.com/pdrun/pdrun/scopetree/workload/har"
)

func newImportCommand() *cobra.Command {
	var out string
	var recording har.Options
	cmd := &cobra.Command{
		Use:     "import FILE.har",
		Short:   "Write a workload from a browser's recording",
		Example: "  pdrun import visit.har --out visit.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var files runfiles.Set
			imported, err := importRecording(&files, args[0], cmd.InOrStdin(), recording)
			if err != nil {
				return err
			}
			if err := writeImported(&files, out, imported.YAML, cmd.OutOrStdout()); err != nil {
				return err
			}
			for _, note := range imported.Notes {
				fmt.Fprintln(cmd.ErrOrStderr(), note)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", "-", "write the workload to `PATH`; - is stdout")
	cmd.Flags().StringSliceVar(&recording.Hosts, "hosts", nil, "keep the requests to these `HOSTS` (default: those of the site visited first)")
	return cmd
}

func importRecording(files *runfiles.Set, path string, stdin io.Reader, opts har.Options) (har.Result, error) {
	name, r := "<stdin>", stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return har.Result{}, err
		}
		defer file.Close()
		if err := files.Reads(path); err != nil {
			return har.Result{}, err
		}
		name, r = path, file
	}
	imported, err := har.Import(r, opts)
	if err != nil {
		return imported, fmt.Errorf("%s: %w", name, err)
	}
	return imported, nil
}

func writeImported(files *runfiles.Set, path string, text []byte, stdout io.Writer) error {
	if path == "-" {
		_, err := stdout.Write(text)
		return err
	}
	file, err := files.Output("--out", path)
	if err != nil {
		return usageError{err}
	}
	_, err = file.Write(text)
	_, closeErr := files.Close(err == nil)
	return errors.Join(err, closeErr)
}
