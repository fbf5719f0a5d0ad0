package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/cql"
	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
	"github.com/pdrun/pdrun/fiber/driver/mysql"
	"github.com/pdrun/pdrun/fiber/driver/postgres"
	"github.com/pdrun/pdrun/fiber/driver/redis"
	"github.com/pdrun/pdrun/fiber/driver/stdout"
	"github.com/pdrun/pdrun/fiber/driver/testkit"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

// workloadArgs finds the workload in a command's arguments: a first one that is a YAML file, or workload=FILE among
// assignments.
func workloadArgs(args []string) (path string, rest []string, ok bool) {
	const key = "workload="
	i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, key) })
	if i >= 0 && strings.Contains(args[0], "=") {
		return args[i][len(key):], slices.Concat(args[:i], args[i+1:]), true
	}
	ext := strings.ToLower(filepath.Ext(args[0]))
	return args[0], args[1:], ext == ".yaml" || ext == ".yml"
}

const phasesSetIt = "is for programs; a workload's phases set cycles, start, warmup and concurrency"

// refuseFlags fails if one of the flags was given.
func refuseFlags(cmd *cobra.Command, why string, names ...string) error {
	if i := slices.IndexFunc(names, cmd.Flags().Changed); i >= 0 {
		return usagef("--%s %s", names[i], why)
	}
	return nil
}

// workloadFile is a loaded workload, with what its command line adds.
type workloadFile struct {
	actors.Load
	// plan is the file as each run of this command reads it. It learns the secrets that those come by.
	plan      *plan.Plan
	src       source
	overrides map[string]string
	options   []kernel.Option
	// bundle records what the workload reads. It is nil without workers.
	bundle *link.Bundle
}

// networkDrivers are all but stdout and testkit, which write files and so have no place on a worker.
func networkDrivers(b *link.Bundle) map[string]driver.Driver {
	return map[string]driver.Driver{
		"cql":      cql.New(cql.WithBundle(b)),
		"http":     httpdriver.New(httpdriver.WithBundle(b)),
		"postgres": postgres.New(postgres.WithBundle(b)),
		"mysql":    mysql.New(mysql.WithBundle(b)),
		"redis":    redis.New(redis.WithBundle(b)),
		"testkit":  testkit.New(io.Discard), // A worker refuses an op that prints.
	}
}

// loadWorkload reads the workload at path. Its stdout adapter writes to out, and its log events go to stderr.
func (c *compileFlags) loadWorkload(
	cmd *cobra.Command, path string, assignments []string, bundle *link.Bundle, out, stderr io.Writer,
) (*workloadFile, error) {
	err := cmp.Or(
		refuseFlags(cmd, phasesSetIt+", and its tables their rows", "cycles", "start", "warmup"),
		refuseFlags(cmd, "is for programs, not workloads", "table", "partition-by", "unordered", "stats", "manifest", "output", "partition"))
	if err != nil {
		return nil, err
	}
	f := &workloadFile{overrides: map[string]string{}, bundle: bundle}
	for _, assignment := range slices.Concat(assignments, c.sets) {
		name, text, ok := strings.Cut(assignment, "=")
		if name = strings.TrimSpace(name); !ok || name == "" {
			if at := strings.LastIndexByte(assignment, '@'); at >= 0 { // It may be a URL with a password.
				assignment = "***" + assignment[at:]
			}
			return nil, usagef("%q is not an override: want NAME=VALUE", assignment)
		}
		f.overrides[name] = text
	}
	f.Drivers = networkDrivers(bundle)
	f.Drivers["stdout"] = stdout.New(out, stdout.WithFiles(&c.files))
	f.Drivers["testkit"] = testkit.New(out, stdout.WithFiles(&c.files))
	if f.src, err = readSource(cmd.Context(), path, cmd.InOrStdin()); err != nil {
		return nil, err
	}
	if err := f.parse(); err != nil {
		return nil, err
	}
	for included := range f.plan.Included {
		if err := c.files.Reads(included); err != nil {
			return nil, err
		}
	}
	f.Secret = f.plan.Secrets.Add
	for _, warning := range f.plan.Warnings {
		fmt.Fprintln(c.notes(stderr), "warning:", f.redact(warning))
	}
	f.options = append(c.scopeOptions(redactor{stderr, f.plan.Secrets}), link.WithBundle(bundle))
	return f, nil
}

// parse reads the source with the overrides.
func (f *workloadFile) parse() (err error) {
	f.Workload, err = workload.Load(f.src.name, []byte(f.src.text), workload.Options{
		Overrides: f.overrides, Declarations: driver.Declarations(f.Drivers), Getenv: f.bundle.LookupEnv,
	})
	if err == nil {
		f.plan, err = f.Workload.Plan(plan.Host{})
	}
	return err
}

// mayNeedScenario spots the fault of phases that run in file order, and read a wire that their scenarios would give them.
func (f *workloadFile) mayNeedScenario(err error) bool {
	return len(f.plan.Scenarios) > 0 && errors.Is(err, kernel.ErrUnknownWire)
}

// redactor hides a workload's secrets from a writer that is given whole lines.
type redactor struct {
	w       io.Writer
	secrets *secret.Set
}

func (r redactor) Write(p []byte) (int, error) {
	if _, err := io.WriteString(r.w, r.secrets.Redact(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (f *workloadFile) redact(err error) error {
	if err == nil {
		return nil
	}
	if f.mayNeedScenario(err) {
		err = fmt.Errorf("%w\nhint: the file has no default scenario; choose one, as in scenario=%s", err, f.plan.Scenarios[0])
	}
	return f.plan.RedactError(withEscapeHint(withEnvHint(err)))
}

var unknownVariable = regexp.MustCompile(kernel.ErrUnknownWire.Error() + `: '([A-Z][A-Z0-9_]+)'`)

// withEnvHint helps with an unknown wire that is named like an environment variable.
func withEnvHint(err error) error {
	m := unknownVariable.FindStringSubmatch(err.Error())
	if m == nil || !errors.Is(err, kernel.ErrUnknownWire) {
		return err
	}
	return fmt.Errorf("%w\nhint: to read the environment, put '%s: env:%s' under 'params' and write {%[2]s}, with no '$'; "+
		"its value is then hidden in messages and reports", err, strings.ToLower(m[1]), m[1])
}

var unknownWire = regexp.MustCompile(kernel.ErrUnknownWire.Error() + `: '(\w+)'`)

// withEscapeHint helps with braces around the name of a wire that only another scope has.
func withEscapeHint(err error) error {
	m := unknownWire.FindStringSubmatch(err.Error())
	if m == nil || !errors.Is(err, kernel.ErrUnknownWire) || !strings.Contains(err.Error(), "{"+m[1]+"}") {
		return err
	}
	return fmt.Errorf("%w\nhint: to send the braces as text, write {{\"{\"}}%s}", err, m[1])
}
