package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// closeFiles ends the run's files, and says on stderr which of them stay as they were.
func (c *compileFlags) closeFiles(completed bool, stderr io.Writer) error {
	notes, err := c.files.Close(completed)
	for _, note := range notes {
		fmt.Fprintln(stderr, note)
	}
	return err
}

// readsSource keeps every output away from the file that src came from.
func (c *compileFlags) readsSource(src source, what string) error {
	if src.file == nil {
		return nil
	}
	return c.files.ReadsFile(what, src.file)
}

// claimFiles records what a workload's run reads apart from its programs, and then reserves its reports.
func (r *runFlags) claimFiles(f *workloadFile) error {
	tls := r.load.pool.tls
	err := r.compiler.readsSource(f.src, "the workload")
	for _, path := range append(driverFiles(f, f.plan.Root), tls.CertFile, tls.KeyFile, tls.CAFile) {
		err = errors.Join(err, r.compiler.files.Reads(path))
	}
	if err != nil {
		return err
	}
	return r.load.reports.claim(&r.compiler.files)
}

func driverFiles(f *workloadFile, n *plan.Node) (paths []string) {
	if n.Phase != nil {
		for _, op := range n.Phase.Ops {
			if files := driver.DeclarationOf(f.Drivers[op.Adapter]).Files; files != nil {
				paths = append(paths, files(op)...)
			}
		}
	}
	for _, child := range n.Children {
		paths = append(paths, driverFiles(f, child)...)
	}
	return paths
}
