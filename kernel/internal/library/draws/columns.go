package draws

import (
	"math"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/libm"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// streams draws for all the rows of a column, a stage at a time. The CPU then overlaps the rows, where one whole draw is
// a chain of slow steps with branches that it cannot predict.
type streams struct {
	states, before []uint64
	pending        []int32
	x, y, squares  []float64
}

// tuned gives the body a column form for parameters that are the same in all rows. The form may decline them.
func tuned(body fn.Body, form func(s *streams, out, inputs []uint64, a, b float64) bool) fn.Body {
	newLoop := body.NewColumns
	body.NewColumns = func() fn.Columns {
		loop, s := newLoop(), new(streams)
		return func(out, in []*value.Column) error {
			a, b := in[1], in[len(in)-1]
			if len(a.Words) > 0 && a.Uniform && b.Uniform && form(s, out[0].Words, in[0].Words, a.Value(0).F64(), b.Value(0).F64()) {
				return nil
			}
			return loop(out, in)
		}
	}
	return body
}

func sized[T any](s []T, rows int) []T { return slices.Grow(s[:0], simd.Padded(rows))[:rows] }

// start is newStream for each input.
func (s *streams) start(inputs []uint64, l law) {
	n := len(inputs)
	s.states, s.before, s.pending = sized(s.states, n), sized(s.before, n), sized(s.pending, n)
	s.x, s.y, s.squares = sized(s.x, n), sized(s.y, n), sized(s.squares, n)
	simd.XXH3(s.states, inputs)
	simd.AddConst(s.states, s.states, uint64(l))
	simd.XXH3(s.states, s.states)
}

// normals is stream.normal for each row. Each round tries again for the rows that the last one refused.
func (s *streams) normals(out []float64) {
	pending, states, squares := s.pending, s.states, s.squares[:len(out)]
	for i := range pending {
		pending[i] = int32(i)
	}
	for try := 0; try < maxTries && len(pending) > 0; try++ {
		refused := 0
		for _, i := range pending {
			state := stream(states[i])
			x, y := state.uniform()-0.5, state.uniform()-0.5
			r := float64(x*x) + float64(y*y)
			states[i], out[i], squares[i], pending[refused] = uint64(state), x, r, i
			refused += int(value.Bit(r >= 0.25))
		}
		pending = pending[:refused]
	}
	for i, r := range squares {
		squares[i] = -2 * libm.Log(4*r) / r
	}
	for i, square := range squares {
		out[i] = float64(out[i] * math.Sqrt(square))
	}
	for _, i := range pending {
		out[i] = 0
	}
}

// gammas is stream.gamma for each row. The few whose first try fails start again by themselves.
func (s *streams) gammas(out []float64, shape float64) {
	copy(s.before, s.states)
	s.normals(out)
	d, c := gammaConstants(shape)
	for i, x := range out {
		state := (*stream)(&s.states[i])
		draw, ok := tryGamma(d, c, x, state.uniform())
		if !ok {
			*state = stream(s.before[i])
			draw = state.gamma(shape)
		}
		out[i] = draw
	}
}

func (s *streams) lognormal(out, inputs []uint64, mu, sigma float64) bool {
	if !value.IsFinite(mu) || notNegative("sigma", sigma) != nil {
		return false
	}
	s.start(inputs, lognormalLaw)
	s.normals(s.x)
	for i, x := range s.x {
		out[i] = math.Float64bits(finite(libm.Exp(mu + float64(sigma*x))))
	}
	return true
}

func isOneOrMore(shape float64) bool { return shape >= 1 && value.IsFinite(shape) }

func (s *streams) gamma(out, inputs []uint64, shape, scale float64) bool {
	if !isOneOrMore(shape) || aboveZero("scale", scale) != nil {
		return false
	}
	s.start(inputs, gammaLaw)
	s.gammas(s.x, shape)
	for i, x := range s.x {
		out[i] = math.Float64bits(finite(x * scale))
	}
	return true
}

func (s *streams) beta(out, inputs []uint64, a, b float64) bool {
	if !isOneOrMore(a) || !isOneOrMore(b) {
		return false
	}
	s.start(inputs, betaLaw)
	s.gammas(s.x, a)
	s.gammas(s.y, b)
	for i, x := range s.x {
		out[i] = math.Float64bits(chanceAgainst(s.y[i] / x))
	}
	return true
}

// poisson works out the chances of stream.search once. It counts, with no branch, how many of the likely ones a draw passes.
func (s *streams) poisson(out, inputs []uint64, mean, _ float64) bool {
	if !(mean >= 0 && mean < smallMean) {
		return false
	}
	s.start(inputs, poissonLaw)
	for i, state := range s.states {
		s.x[i], out[i] = (*stream)(&state).uniform(), 0
	}
	zero, rests := libm.Exp(-mean), s.x[:len(out)]
	for k, chance, left := 0.0, zero, 1.0; left > 0.02 && chance > 0x1p-80; k++ {
		for i, u := range rests {
			rests[i] = u - chance
			out[i] += value.Bit(u-chance > 0)
		}
		chance, left = chance*mean/(k+1), left-chance
	}
	for i, u := range rests {
		if u > 0 {
			out[i] = (*stream)(&s.states[i]).search(zero, mean, 0)
		}
	}
	return true
}
