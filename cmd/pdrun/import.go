package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/pdrun/pdrun/actors/dbload"
	"github.com/pdrun/pdrun/fiber/driver/postgres/pgimport"
	"github.com/pdrun/pdrun/kernel/link/runfiles"
	"github.com/pdrun/pdrun/scopetree/workload/har"
)

// importedFile is a workload's text, with lines for the user.
type importedFile struct {
	YAML  []byte
	Notes []string
}

func newImportCommand() *cobra.Command {
	var out string
	var recording har.Options
	rows := count{n: 1000, limit: pgimport.MaxRows}
	cmd := &cobra.Command{
		Use:     "import FILE.har | postgres://... | env:NAME",
		Short:   "Write a workload from a browser's recording, or tables from a database's schema",
		Example: "  pdrun import visit.har --out visit.yaml\n  pdrun import env:DATABASE_URL --rows 1000 > shop.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var files runfiles.Set
			var imported importedFile
			if isDatabase(out) {
				return usagef("--out names the file to write; to load that into a database, use pdrun run")
			} else if isDatabase(args[0]) {
				imported, err = importSchema(cmd, args[0], rows.n)
			} else if err = refuseFlags(cmd, "is for a database", "rows"); err == nil {
				imported, err = importRecording(&files, args[0], cmd.InOrStdin(), recording)
			}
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
	cmd.Flags().Var(&rows, "rows", "give each table of a database `N` rows, or as many as its keys allow")
	return cmd
}

func importSchema(cmd *cobra.Command, database string, rows uint64) (importedFile, error) {
	if err := refuseFlags(cmd, "is for a recording", "hosts"); err != nil {
		return importedFile{}, err
	} else if rows == 0 {
		return importedFile{}, usagef("--rows must be at least 1")
	}
	address, err := databaseAddress(database)
	if err != nil {
		return importedFile{}, err
	}
	if dbload.IsMySQL(address) {
		return importedFile{}, usagef("only a PostgreSQL schema can be imported")
	}
	imported, err := pgimport.Import(cmd.Context(), address, int64(rows))
	return importedFile{YAML: imported.YAML, Notes: imported.Notes}, err
}

func importRecording(files *runfiles.Set, path string, stdin io.Reader, opts har.Options) (importedFile, error) {
	name, r := "<stdin>", stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return importedFile{}, err
		}
		defer file.Close()
		if err := files.Reads(path); err != nil {
			return importedFile{}, err
		}
		name, r = path, file
	}
	imported, err := har.Import(r, opts)
	if err != nil {
		return importedFile{}, fmt.Errorf("%s: %w", name, err)
	}
	return importedFile{YAML: imported.YAML, Notes: imported.Notes}, nil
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
