// Package order visits the positions of a comprehension's space in the sequence that its `order` clause names. It never
// sees values.
//
// Each strategy is a step: a function that moves one shared Point to the next position. Counts and filters wrap a step in
// another. The walks (walk.go) list nothing; the samplers (sample.go, continuous.go) remember what they have
// drawn, up to MaxListed.
package order

// MaxListed is the most positions that an order holds in memory.
const MaxListed = 10_000_000

// StepsPerPoll is how far a search goes between two looks at its context.
const StepsPerPoll = 1024

// Order is a parsed `order` clause. The zero Order is lex with no count.
type Order struct {
	Strategy string
	Count    uint64
	Counted  bool
	seed     uint64
	seeded   bool
}

// Axis is one dimension of a space. Measure is set for a continuous one.
type Axis struct {
	Size    uint64
	Measure *Measure
}

// Point is a position. Each slice has one entry per axis: Index counts for a
// discrete axis and Real for a continuous one.
type Point struct {
	Index []uint64
	Real  []float64
}
