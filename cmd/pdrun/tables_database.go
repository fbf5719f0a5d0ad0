package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pdrun/pdrun/actors/dbload"
)

// databaseFlags say what becomes of the rows that a database has.
type databaseFlags struct{ append, truncate bool }

func (d *databaseFlags) register(flags *pflag.FlagSet) {
	flags.BoolVar(&d.append, "append", false, "load a database's tables even if they have rows")
	flags.BoolVar(&d.truncate, "truncate", false, "replace the rows of a database's tables; they stay if the load fails")
}

// keywordAddress finds an address such as "host=db password=...", which must not become the name of a folder.
var keywordAddress = regexp.MustCompile(`^\s*(host|hostaddr|port|dbname|user|password|service|sslmode)=\S*\s+\w+=`)

// mistypedURL finds an address with too few slashes or no scheme, which must not become the name of a folder either.
var mistypedURL = regexp.MustCompile(`(?i)^\s*((postgres(ql)?|mysql|mariadb)(:/?[^/]|//[^/]*@|/+[^/]*:.*@)|\w+:[^/\\]*@[^/]+/)`)

// isDatabase reports whether --out is a server's address, or names the environment variable that holds one.
func isDatabase(out string) bool {
	return strings.Contains(out, "://") || strings.HasPrefix(out, "env:") || keywordAddress.MatchString(out) ||
		mistypedURL.MatchString(out) || dbload.IsMySQL(out)
}

// databaseAddress reads env:NAME. Its errors never quote an address, which may hold a password.
func databaseAddress(text string) (string, error) {
	if name, ok := strings.CutPrefix(text, "env:"); ok {
		if strings.ContainsAny(name, ":= ") {
			return "", usagef("env: takes the name of a variable, not its value: write env:DATABASE_URL, with no '$'")
		}
		if text = strings.TrimSpace(os.Getenv(name)); text == "" {
			return "", usagef("the environment variable %s is not set", name)
		}
	}
	scheme, _, isURL := strings.Cut(text, "://")
	foreign := isURL && scheme != "postgres" && scheme != "postgresql" && !strings.Contains(scheme, "=")
	if (foreign || mistypedURL.MatchString(text)) && !dbload.IsMySQL(text) {
		return "", usagef("a database's address starts with postgres://, mysql:// or mariadb://")
	}
	return text, nil
}

// checkDatabaseFlags refuses a database for what has no tables, and its flags without one.
func (r *runFlags) checkDatabaseFlags(cmd *cobra.Command, isWorkload bool) error {
	switch {
	case !isDatabase(r.out):
		return refuseFlags(cmd, "is for a database, which --out names as postgres://..., mysql://... or env:NAME", "append", "truncate")
	case !isWorkload:
		return usagef("only a workload's 'tables' load into a database; for a program, --emit sql writes statements for psql")
	case r.database.append && r.database.truncate:
		return usagef("give --append or --truncate, not both")
	case r.database.truncate && r.shard.Count > 1:
		return usagef("--truncate would remove the rows of the other shards: empty the tables first, and give each shard --append")
	}
	return nil
}

func (r *runFlags) loadDatabase(job tablesJob) error {
	address, err := databaseAddress(r.out)
	if err != nil {
		return err
	}
	began := time.Now()
	progress, stop := job.progress(r)
	report, err := dbload.Load(job.ctx, address, job.tables, dbload.Options{
		Append: r.database.append, Truncate: r.database.truncate,
		Shard: job.rows.Shard, Fibers: job.rows.Fibers, Chunk: job.rows.Chunk, Progress: progress,
	})
	stop()
	switch {
	case errors.Is(err, dbload.ErrHasRows) && r.shard.Count > 1:
		return fmt.Errorf("%w: give each shard --append", err)
	case errors.Is(err, dbload.ErrHasRows):
		return fmt.Errorf("%w: add to them with --append, or replace them with --truncate", err)
	case err != nil && errors.Is(err, job.ctx.Err()):
		// The command's own message for an interrupt would not say what became of the rows.
		fmt.Fprintln(job.stderr, strings.Replace(job.file.redact(err).Error(), job.ctx.Err().Error(), "stopped", 1))
		return err
	case err != nil:
		return err
	}
	notes := r.compiler.notes(job.stderr)
	for _, note := range report.Notes {
		fmt.Fprintln(notes, "note:", note)
	}
	fmt.Fprintf(notes, "loaded %d rows in %v\n", report.Rows, time.Since(began).Round(time.Millisecond))
	return nil
}
