package main

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pdrun/pdrun/actors/remote"
	"github.com/pdrun/pdrun/kernel/link"
)

// tlsFlags name the files for mutual TLS between a coordinator and its workers.
type tlsFlags remote.TLS

func (t *tlsFlags) register(flags *pflag.FlagSet, prefix string) {
	flags.StringVar(&t.CertFile, "tls-cert", "", prefix+"this machine's certificate for mutual TLS, a PEM `FILE`")
	flags.StringVar(&t.KeyFile, "tls-key", "", prefix+"the `FILE` of that certificate's key")
	flags.StringVar(&t.CAFile, "tls-ca", "", prefix+"trust only peers whose certificate is signed by the one in `FILE`")
}

func (t *tlsFlags) check() error {
	if *t != (tlsFlags{}) && slices.Contains([]string{t.CertFile, t.KeyFile, t.CAFile}, "") {
		return usagef("--tls-cert, --tls-key and --tls-ca go together; give all three")
	}
	return nil
}

// poolFlags are the flags of `pdrun run` that send a workload to workers.
type poolFlags struct {
	workers []string
	listen  listenAddress
	tls     tlsFlags
}

func (c *poolFlags) register(flags *pflag.FlagSet) {
	flags.StringSliceVar(&c.workers, "workers", nil, "workloads: send the load from the workers at these comma-separated `ADDRESSES`")
	flags.Var(&c.listen, "listen", "with --workers: the address that they dial back")
	c.tls.register(flags, "with --workers: ")
}

// checkPoolFlags refuses the flags that need --workers, or conflict with it.
func checkPoolFlags(cmd *cobra.Command, args []string) error {
	if !cmd.Flags().Changed("workers") {
		return refuseFlags(cmd, "needs --workers", "listen", "tls-cert", "tls-key", "tls-ca")
	}
	if _, _, ok := workloadArgs(args); !ok {
		return usagef("--workers is for workloads, whose files end in .yaml or .yml; split a program's rows with --shard")
	}
	if workers, err := cmd.Flags().GetStringSlice("workers"); err != nil || len(workers) == 0 || slices.Contains(workers, "") {
		return usagef("--workers has an empty address")
	}
	return refuseFlags(cmd, "does not travel to workers; set it on the tile", "tile-delims", "tile-sigil")
}

// bundle records what a run reads, if it has workers to send that to.
func (l *loadFlags) bundle() *link.Bundle {
	if len(l.pool.workers) == 0 || l.dryRun {
		return nil
	}
	return link.NewBundle()
}

// dialWorkers gives the workload its pool, if it needs one, until closePool is called.
func (r *runFlags) dialWorkers(ctx context.Context, f *workloadFile, notes io.Writer) (closePool func() error, err error) {
	if f.bundle == nil {
		return func() error { return nil }, nil
	}
	c, language := r.load.pool, r.compiler.language
	if err := c.tls.check(); err != nil {
		return nil, err
	}
	pool, err := remote.Dial(ctx, remote.Config{
		Workers: c.workers, Listen: string(c.listen), TLS: remote.TLS(c.tls), Version: buildVersion(),
		Libs: language.libs, Strict: language.strict, Bundle: f.bundle, Log: redactor{notes, f.plan.Secrets},
	})
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, interruption{}
	case err != nil:
		return nil, f.redact(err)
	}
	f.Workers = pool.Workers()
	return pool.Close, nil
}
