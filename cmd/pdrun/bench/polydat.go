package main

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pdrun/pdrun/kernel"
)

// polydatRows time whole processes against Polydat's, both on one fiber.
func polydatRows() group {
	against := func(name, program, emit, work string, timesFaster float64, trialRows int) row {
		return row{
			name: "polydat-" + name, work: program + " " + work + " / polydat", unit: "ns/row",
			target: target{timesFaster: timesFaster}, runs: 5, skip: withoutPolydat(), prepare: againstPolydat(program, emit, trialRows),
		}
	}
	return group{"polydat", []row{
		against("ladder", "ladder", "csv", "to CSV", 10, 100_000),
		against("users", "users", "csv", "to CSV", 5, 25_000),
		against("orders", "orders", "csv", "to CSV", 5, 25_000),
		against("documents", "documents", "csv", "to CSV", 5, 15_000),
		against("none", "ladder", "none", "with no output", 10, 500_000),
	}}
}

func againstPolydat(name, emit string, trialRows int) func(*builder) (sample, sample, error) {
	return func(b *builder) (sample, sample, error) {
		command, err := b.pdrun(name, 1)
		if err != nil {
			return nil, nil, err
		}
		ours, peer := command.with("--emit", emit), append(process{"polydat"}, command[1:]...)
		if emit != "none" {
			peer = peer.with("--emit", emit)
		}
		engine, err := fastestEngine(peer, trialRows)
		if err != nil {
			return nil, nil, err
		}
		peer, b.remark = peer.with("--engine", engine), " ("+engine+")"
		if emit != "none" {
			if err := errors.Join(compareOutputs(ours, peer, sameButTails), encodesInPlace(name)); err != nil {
				return nil, nil, err
			}
		}
		ourRows, ourErr := ours.rowsInHalfSecond(trialRows)
		peerRows, peerErr := peer.rowsInHalfSecond(trialRows)
		return ours.timed(ourRows), peer.timed(peerRows), errors.Join(ourErr, peerErr)
	}
}

// with adds flags before the last one, which takes the row count.
func (p process) with(flags ...string) process {
	return slices.Concat(p[:len(p)-1], flags, p[len(p)-1:])
}

// fastestEngine takes the best of ten short runs of each of Polydat's engines. With fewer, a busy moment picks a slow one.
func fastestEngine(polydat process, rows int) (string, error) {
	fastest, least := "", math.Inf(1)
	for range 10 {
		for _, engine := range []string{"native", "pure-native", "closures", "interpreter"} {
			cost, err := polydat.with("--engine", engine).timed(rows)()
			if err != nil {
				return "", err
			}
			if cost < least {
				fastest, least = engine, cost
			}
		}
	}
	return fastest, nil
}

// rowsInHalfSecond sizes a run, so that starting the process weighs alike on a fast side and a slow one.
func (p process) rowsInHalfSecond(rows int) (int, error) {
	const length = float64(time.Second / 2)
	for ; ; rows *= 4 {
		cost, err := p.timed(rows)()
		if err != nil || cost*float64(rows) > length/8 {
			return int(length / cost), err
		}
	}
}

// encodesInPlace fails if a program's rows allocate on their way to CSV.
func encodesInPlace(name string) error {
	batch, err := newBatch(name)
	if err != nil {
		return err
	}
	before := strings.Split(strings.Repeat(",", len(batch.Wires())), "")
	encoder, text := batch.NewEncoder(kernel.CSVForm, before, "\n"), []byte(nil)
	return allocatesNothing(timedBatches(func(start uint64) error {
		_, err := batch.Fill(start, tileBatch)
		text = encoder.Append(text[:0])
		return err
	}))
}

// sameButTails lets one row in 200 differ: pdrun follows a distribution's law in its outer thousandths, and Polydat does not.
func sameButTails(a, b []byte) bool {
	ours, theirs := bytes.Split(a, []byte("\n")), bytes.Split(b, []byte("\n"))
	if len(ours) != len(theirs) {
		return false
	}
	differ := 0
	for i := range ours {
		if !bytes.Equal(ours[i], theirs[i]) {
			differ++
		}
	}
	return differ*200 <= len(ours)
}
