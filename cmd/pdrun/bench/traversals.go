package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// traversalRows run a traversal whose activations have one cycle each.
func traversalRows() group {
	const million = 1_000_000
	speed := row{
		name: "activations", work: "1M one-cycle activations to CSV / polydat", unit: "ns/row", target: target{under: 100}, runs: 3,
		skip: withoutPolydat(),
		prepare: func(b *builder) (sample, sample, error) {
			ours, err := b.sweep(million)
			if err != nil {
				return nil, nil, err
			}
			peer := append(process{"polydat"}, ours[1:]...)
			return ours.timed(million), peer.timed(million), compareOutputs(ours, peer, bytes.Equal)
		},
	}
	memory := row{
		name: "activations-memory", work: "peak memory of 4M activations / 1M", unit: "MB", target: target{atMost: 1.1}, runs: 1,
		skip: peakMemory("", "", false).skip,
		prepare: func(b *builder) (sample, sample, error) {
			long, err := b.sweep(4 * million)
			if err != nil {
				return nil, nil, err
			}
			short, err := b.sweep(million)
			return long.peak(1, false), short.peak(1, false), err
		},
	}
	return group{"traversals", []row{speed, memory}}
}

// withoutPolydat is the reason to skip a row that needs the original, or empty if it is on the PATH.
func withoutPolydat() string {
	if _, err := exec.LookPath("polydat"); err != nil {
		return "no polydat on the PATH"
	}
	return ""
}

func (b *builder) sweep(activations int) (process, error) {
	path := filepath.Join(b.dir, fmt.Sprintf("sweep%d.polydat", activations))
	source := fmt.Sprintf("input cycle: u64\nfor a in 0..%d, b in 0..1000 {\n  id := hash(a * 1000 + b) %% 1000000\n}\n", activations/1000)
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		return nil, err
	}
	pdrun, err := b.build(repoRoot, "./cmd/pdrun", "")
	return process{pdrun, "run", path, "--quiet", "--emit", "csv", "--outputs", "a,b,id", "--fibers", "1", "--cycles"}, err
}
