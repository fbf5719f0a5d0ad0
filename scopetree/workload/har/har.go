// Package har turns a browser's recording of a visit, an HTTP Archive, into a workload file.
//
// The workload has one phase, visit, whose ordered stanza repeats the recorded requests with the pauses between them. Each
// op verifies the recorded status and the page that it ended on. A value that a reply handed out and a later request sent
// back becomes a capture, and any other secret an env: param. Cookies are left to the run.
package har

import (
	"fmt"
	"io"
)

// Options is what a caller adds to a recording.
type Options struct {
	// Hosts names the hosts whose requests are kept. If it is empty, they are those of the site that was visited first, such
	// as example.com and api.example.com, so that no load goes to a third party.
	Hosts []string
}

// Result is an imported workload.
type Result struct {
	// YAML is the workload file.
	YAML []byte
	// Notes say what was left out, and what the workload needs before it can run.
	Notes []string
}

// Import reads a recording. It sends nothing, and opens no file.
func Import(recording io.Reader, opts Options) (Result, error) {
	entries, err := readEntries(recording)
	if err != nil {
		return Result{}, err
	}
	steps, notes, err := chooseSteps(entries, opts.Hosts)
	if err != nil {
		return Result{}, err
	}
	v := newVisit(steps)
	for _, s := range steps {
		if err := v.add(s); err != nil {
			return Result{}, fmt.Errorf("entry %d: %w", s.first.number, err)
		}
	}
	notes = append(notes, v.needs()...)
	text, err := v.encode(notes)
	return Result{text, notes}, err
}
