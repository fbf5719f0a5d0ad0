package main

import "bytes"

// textRows time whole processes that write CSV, pdrun on one fiber.
func textRows() group {
	return group{"text", []row{{
		name: "ladder-csv", work: "ladder to CSV, 30M rows / Go with strconv.AppendUint", unit: "ns/row",
		target: target{timesFaster: 2}, runs: 5, prepare: againstPeer("ladder", 30_000_000, bytes.Equal),
	}, {
		name: "users-csv", work: "users to CSV, 2M rows / gofakeit with encoding/csv", unit: "ns/row",
		target: target{timesFaster: 5}, runs: 5, prepare: againstPeer("users", 2_000_000, sameShape),
	}}}
}

// againstPeer sets a benchmark program against the command of the same name in peers/.
func againstPeer(name string, rows int, alike func(a, b []byte) bool) func(*builder) (sample, sample, error) {
	return func(b *builder) (sample, sample, error) {
		ours, err := b.pdrun(name, 1)
		if err != nil {
			return nil, nil, err
		}
		path, err := b.build(".", "./peers/"+name, "")
		if err != nil {
			return nil, nil, err
		}
		peer := process{path}
		return ours.timed(rows), peer.timed(rows), compareOutputs(ours, peer, alike)
	}
}
