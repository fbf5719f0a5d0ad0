package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/pdrun/pdrun/kernel"
)

const (
	tileBatch = 512
	tileCount = 256 * tileBatch

	orderTile = `input cycle: u64
id := hash(cycle)
customer := mod(id, 1000000)
name := "customer-{customer}"
region := weighted_strings(id, "north:4;south:3;east:2;west:1")
quantity := mod(hash(id), 20)
price := to_f64(mod(id, 100000)) / 100.0
paid := mod(id, 3) as bool
placed := 1700000000000 + cycle
email := "c{customer}@example.com"
tile order : json := {"seq":${cycle},"id":${id},"customer":${customer},"name":${name},"region":${region},` +
		`"quantity":${quantity},"price":${price},"paid":${paid},"placed":${placed},"email":${email}}`
)

type order struct {
	Seq      uint64  `json:"seq"`
	ID       uint64  `json:"id"`
	Customer uint64  `json:"customer"`
	Name     string  `json:"name"`
	Region   string  `json:"region"`
	Quantity uint64  `json:"quantity"`
	Price    float64 `json:"price"`
	Paid     bool    `json:"paid"`
	Placed   uint64  `json:"placed"`
	Email    string  `json:"email"`
}

// tileRows time a JSON tile in process. It computes its values too, while the peer gets its structs ready made.
func tileRows() group {
	return group{"tiles", []row{{
		name: "tile-json", work: "a JSON tile of ten fields, with no allocation / encoding/json on a struct", unit: "ns/row",
		target: target{timesFaster: 3}, runs: 21, prepare: jsonTile,
	}}}
}

func jsonTile(*builder) (ours, peer sample, err error) {
	program, err := kernel.Compile(orderTile)
	if err != nil {
		return nil, nil, err
	}
	state, err := program.NewState()
	if err != nil {
		return nil, nil, err
	}
	batch, err := state.NewBatch("order")
	if err != nil {
		return nil, nil, err
	}
	lines, text := batch.NewEncoder(kernel.DisplayForm, []string{""}, "\n"), []byte(nil)
	render := func(start uint64) error {
		n, err := batch.Fill(start, tileBatch)
		if err == nil && n != tileBatch {
			err = fmt.Errorf("a batch of %d rows, not %d", n, tileBatch)
		}
		text = lines.Append(text[:0])
		return err
	}
	if err := render(0); err != nil {
		return nil, nil, err
	}
	marshal, err := marshalsAlike(text)
	if err != nil {
		return nil, nil, err
	}
	return timedBatches(render), timedBatches(marshal), allocatesNothing(timedBatches(render))
}

// marshalsAlike reads a batch of documents into structs, and gives the function that writes them again.
func marshalsAlike(text []byte) (func(uint64) error, error) {
	orders, decoder := make([]order, tileBatch), json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	for i := range orders {
		if err := decoder.Decode(&orders[i]); err != nil {
			return nil, err
		}
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	marshal := func(uint64) error {
		out.Reset()
		for i := range orders {
			if err := encoder.Encode(&orders[i]); err != nil {
				return err
			}
		}
		return nil
	}
	err := marshal(0)
	// A whole float has ".0" only in the tile.
	if err == nil && !bytes.Equal(out.Bytes(), bytes.ReplaceAll(text, []byte(".0,"), []byte(","))) {
		err = errors.New("the tile's documents differ from those of encoding/json")
	}
	return marshal, err
}

// allocatesNothing runs the work once to grow its buffers, and then allows only for the runtime's own few objects.
func allocatesNothing(work sample) error {
	var stats [2]runtime.MemStats
	for i := range stats {
		if _, err := work(); err != nil {
			return err
		}
		runtime.ReadMemStats(&stats[i])
	}
	if n := stats[1].Mallocs - stats[0].Mallocs; n > 16 {
		return fmt.Errorf("%d allocations in %d rows", n, tileCount)
	}
	return nil
}

func timedBatches(write func(start uint64) error) sample {
	return func() (float64, error) {
		began := time.Now()
		for start := uint64(0); start < tileCount; start += tileBatch {
			if err := write(start); err != nil {
				return 0, err
			}
		}
		return float64(time.Since(began)) / tileCount, nil
	}
}
