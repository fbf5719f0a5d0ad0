package main

import "time"

// startupRows measure the CPU time of a whole process that prints one row.
func startupRows() group {
	return group{"startup", []row{{
		name: "first-row", work: "CPU time from start to first row / a bare protoactor program", unit: "ms",
		target: target{atMost: 2, orUnder: 40}, runs: 21,
		prepare: func(b *builder) (sample, sample, error) {
			ours, err := b.pdrun("ladder", 1)
			if err != nil {
				return nil, nil, err
			}
			peer, err := b.build(".", "./peers/actor", "")
			return append(ours, "1").cpuTime, process{peer}.cpuTime, err
		},
	}}}
}

func (p process) cpuTime() (float64, error) {
	cmd := p.command()
	if err := cmd.Run(); err != nil {
		return 0, err
	}
	return float64(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()) / float64(time.Millisecond), nil
}
