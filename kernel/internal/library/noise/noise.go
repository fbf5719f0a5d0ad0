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

func fractal2D(c *fn.Call) (fn.Body, error) {
	grid, base, octaves := newLattice(c.U64(0)), c.F64(1), c.U64(2)
	if octaves < 1 || octaves > maxOctaves {
		return fn.Body{}, fmt.Errorf("octaves must be from 1 to %d, not %d", maxOctaves, octaves)
	}
	return fn.Map2(func(x, y uint64) float64 {
		sum, weights, weight, frequency := 0.0, 0.0, 1.0, base
		for range octaves {
			sum += float64(grid.perlin(scaled(x, frequency), scaled(y, frequency)) * weight)
			weights += weight
			weight, frequency = float64(weight/2), frequency*2
		}
		return sum / weights
	}), nil
}

func simplex2D(c *fn.Call) (fn.Body, error) {
	grid, frequency := newLattice(c.U64(0)), c.F64(1)
	return fn.Map2(func(x, y uint64) float64 { return grid.simplex(scaled(x, frequency), scaled(y, frequency)) }), nil
}

func scaled(x uint64, frequency float64) float64 { return float64(float64(x) * frequency) }
