// Package permute holds seeded random sequences and permutations that can be entered at any position.
package permute

import "github.com/pdrun/pdrun/kernel/internal/fn"

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Permutations", Decls: []fn.Decl{
		{
			Name: "pcg", Sig: "(input: u64, const seed: u64 = 0, const stream: u64 = 0) -> u64",
			Doc: "Gives the number at position input in a PCG random sequence.",
			Build: func(c *fn.Call) (fn.Body, error) {
				seed, stream := c.U64(0), c.U64(1)
				return fn.Map1(func(x uint64) uint64 { return pcg(x, seed, stream) }), nil
			},
		},
		{
			Name: "pcg_stream", Sig: "(input: u64, stream: u64, const seed: u64 = 0) -> u64",
			Doc: "Is like pcg, with a stream that may change from cycle to cycle.",
			Build: func(c *fn.Call) (fn.Body, error) {
				seed := c.U64(0)
				return fn.Map2(func(x, stream uint64) uint64 { return pcg(x, seed, stream) }), nil
			},
		},
		{
			Name: "lfsr_step", Sig: "(input: u64, const feedback: u64) -> u64",
			Doc: "Advances a Galois shift register: halves the input, and flips the feedback bits if it was odd.",
			Build: func(c *fn.Call) (fn.Body, error) {
				feedback := c.U64(0)
				return fn.Map1(func(x uint64) uint64 { return lfsrStep(x, feedback) }), nil
			},
		},
		{
			Name: "shuffle", Build: shuffle,
			Sig: "(input: u64, const feedback: u64 = 0, const size: u64 = 0, const min: u64 = 0) -> u64",
			Doc: "Reorders size numbers from min with a shift register, whose feedback word has at least as many bits as size.",
		},
		{
			Name: "cycle_walk", Build: cycleWalk,
			Sig: "(position: u64, const range: u64, const seed: u64 = 0, const stream: u64 = 0) -> u64",
			Doc: "Visits every number below range once, in a shuffled order, and then repeats.",
		},
	}}
}

// pcg jumps to a position by squaring the generator's step, once for each bit of the position.
func pcg(position, state, stream uint64) uint64 {
	factor, addend := uint64(6364136223846793005), 2*stream+1
	for ; position != 0; position >>= 1 {
		if next := state*factor + addend; position&1 != 0 {
			state = next
		}
		factor, addend = factor*factor, (factor+1)*addend
	}
	w := (state>>(state>>59+5) ^ state) * 12605985483714917081
	return w ^ w>>43
}
