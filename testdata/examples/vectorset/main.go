// Vectorset writes a small vector data set of random points into a folder, with the true neighbours of each query. It
// writes the same set every time.
//
//	go run ./testdata/examples/vectorset -base 20000 points
package main

import (
	"cmp"
	"encoding/binary"
	"errors"
	"flag"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

const dimensions, neighbours, queries = 32, 20, 200

const manifest = `attributes: {distance_function: L2}
profiles:
  default: {base_vectors: base.fvec, query_vectors: query.fvec, neighbor_indices: neighbors.ivec}
`

func main() {
	size := flag.Int("base", 5000, "the number of vectors to search among")
	flag.Parse()
	if flag.NArg() != 1 || *size <= neighbours {
		log.Fatalf("usage: vectorset [-base N] FOLDER, where N is above %d", neighbours)
	}
	if err := write(flag.Arg(0), *size); err != nil {
		log.Fatal(err)
	}
}

func write(folder string, size int) error {
	random := rand.New(rand.NewPCG(1, 2))
	point := func() []float32 { // Small whole numbers make every distance exact, in whatever order a server adds.
		p := make([]float32, dimensions)
		for i := range p {
			p[i] = float32(random.IntN(256))
		}
		return p
	}
	var base, asked [][]float32
	var truth [][]int32
	for range size {
		base = append(base, point())
	}
	for len(asked) < queries {
		query := point()
		if ids, tied := nearest(base, query); !tied {
			asked, truth = append(asked, query), append(truth, ids)
		}
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return errors.Join(
		writeRows(filepath.Join(folder, "base.fvec"), base), writeRows(filepath.Join(folder, "query.fvec"), asked),
		writeRows(filepath.Join(folder, "neighbors.ivec"), truth), os.WriteFile(filepath.Join(folder, "dataset.yaml"), []byte(manifest), 0o666))
}

// nearest measures every distance. Tied says that two are equal, so that the query has more than one right answer.
func nearest(base [][]float32, query []float32) (ids []int32, tied bool) {
	distances := make([]float32, len(base))
	for id, p := range base {
		for i := range p {
			distances[id] += (p[i] - query[i]) * (p[i] - query[i])
		}
		ids = append(ids, int32(id))
	}
	slices.SortFunc(ids, func(a, b int32) int { return cmp.Compare(distances[a], distances[b]) })
	for i := range neighbours {
		tied = tied || distances[ids[i]] == distances[ids[i+1]]
	}
	return slices.Clone(ids[:neighbours]), tied
}

// writeRows puts its length before each row.
func writeRows[T float32 | int32](path string, rows [][]T) (err error) {
	var data []byte
	for _, row := range rows {
		data = binary.LittleEndian.AppendUint32(data, uint32(len(row)))
		if data, err = binary.Append(data, binary.LittleEndian, row); err != nil {
			return err
		}
	}
	return os.WriteFile(path, data, 0o666)
}
