// Package noise holds gradient noise: values that look random but change smoothly with their coordinates.
package noise

import (
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/fn"
)

const maxOctaves = 64

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Noise", Decls: []fn.Decl{
		{
			Name: "perlin_1d", Sig: "(input: u64, const seed: u64, const frequency: f64) -> f64", Build: perlin1D,
			Doc: "Gives Perlin noise along a line: a smooth wander about 0.",
		},
		{
			Name: "perlin_2d", Sig: "(x: u64, y: u64, const seed: u64, const frequency: f64) -> f64", Build: perlin2D,
			Doc: "Gives Perlin noise over a plane, from -1 to 1.",
		},
		{
			Name: "fractal_noise_1d", Build: fractal1D,
			Sig: "(input: u64, const seed: u64, const frequency: f64, const octaves: u64 = 4) -> f64",
			Doc: "Averages layers of Perlin noise along a line, each twice as fine and half as strong as the last.",
		},
		{
			Name: "fractal_noise_2d", Build: fractal2D,
			Sig: "(x: u64, y: u64, const seed: u64, const frequency: f64, const octaves: u64 = 4) -> f64",
			Doc: "Averages layers of Perlin noise over a plane, each twice as fine and half as strong as the last.",
		},
		{
			Name: "simplex_2d", Sig: "(x: u64, y: u64, const seed: u64, const frequency: f64) -> f64", Build: simplex2D,
			Doc: "Gives simplex noise over a plane, from about -1 to 1.",
		},
	}}
}

func perlin1D(c *fn.Call) (fn.Body, error) {
	grid, frequency := newLattice(c.U64(0)), c.F64(1)
	return fn.Map1(func(x uint64) float64 { return grid.perlinLine(scaled(x, frequency)) }), nil
}

func perlin2D(c *fn.Call) (fn.Body, error) {
	grid, frequency := newLattice(c.U64(0)), c.F64(1)
	return fn.Map2(func(x, y uint64) float64 { return grid.perlin(scaled(x, frequency), scaled(y, frequency)) }), nil
}

// octave is one layer of fractal noise.
type octave struct{ frequency, weight float64 }

// octaves lists the layers of a call, and sums their weights.
func octaves(c *fn.Call) (layers []octave, total float64, err error) {
	count := c.U64(2)
	if count < 1 || count > maxOctaves {
		return nil, 0, fmt.Errorf("octaves must be from 1 to %d, not %d", maxOctaves, count)
	}
	next := octave{c.F64(1), 1}
	for range count {
		layers, total = append(layers, next), total+next.weight
		next = octave{next.frequency * 2, float64(next.weight / 2)}
	}
	return layers, total, nil
}

func fractal1D(c *fn.Call) (fn.Body, error) {
	layers, total, err := octaves(c)
	if err != nil {
		return fn.Body{}, err
	}
	grid := newLattice(c.U64(0))
	return fn.Map1(func(x uint64) (sum float64) {
		for _, o := range layers {
			sum += float64(grid.perlinLine(scaled(x, o.frequency)) * o.weight)
		}
		return sum / total
	}), nil
}

func fractal2D(c *fn.Call) (fn.Body, error) {
	layers, total, err := octaves(c)
	if err != nil {
		return fn.Body{}, err
	}
	grid := newLattice(c.U64(0))
	return fn.Map2(func(x, y uint64) (sum float64) {
		for _, o := range layers {
			sum += float64(grid.perlin(scaled(x, o.frequency), scaled(y, o.frequency)) * o.weight)
		}
		return sum / total
	}), nil
}

func simplex2D(c *fn.Call) (fn.Body, error) {
	grid, frequency := newLattice(c.U64(0)), c.F64(1)
	return fn.Map2(func(x, y uint64) float64 { return grid.simplex(scaled(x, frequency), scaled(y, frequency)) }), nil
}

func scaled(x uint64, frequency float64) float64 { return float64(float64(x) * frequency) }
