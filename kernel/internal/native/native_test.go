//go:build linux && amd64 && !purego

package native

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/check"
	"github.com/pdrun/pdrun/kernel/internal/closure"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/library"
	"github.com/pdrun/pdrun/kernel/internal/library/hashing"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// draw gives a word of the type, as often an edge as not.
func draw(rng *rand.Rand, t value.Type) uint64 {
	w := rng.Uint64()
	switch rng.IntN(9) {
	case 0:
		w >>= rng.IntN(64)
	case 1:
		w = 1<<rng.IntN(65) + rng.Uint64N(3) - 1
	case 2:
		w = rng.Uint64N(8) - 3
	case 3:
		edges := []float64{0, 1, 0.5, math.Inf(1), math.NaN(), math.MaxFloat64, math.SmallestNonzeroFloat64, rng.Float64()}
		x := edges[rng.IntN(len(edges))]
		if w = math.Float64bits(x) | w<<63; t == value.F32 {
			w = uint64(math.Float32bits(float32(x))) | w>>63<<31
		}
	case 5:
		w = math.Float64bits(math.Ldexp(float64(rng.IntN(9)), rng.IntN(70)-3)) + rng.Uint64N(3) - 1 // about a tie or a limit
	case 6:
		w = uint64(value.Pow10(rng.IntN(19))*(rng.Int64N(5)-2) + rng.Int64N(3) - 1) // about equal at another scale
	case 4:
		w |= 0x7FF << 52 // a NaN, quiet or signalling
	}
	switch spare := 64 - 8*t.Size(); {
	case t == value.Date:
		return within(w, value.MinDate, value.MaxDate)
	case t == value.Timestamp:
		return within(w, value.MinTimestamp, value.MaxTimestamp)
	case t.IsDecimal():
		most := value.Pow10(t.Precision()) - 1
		return within(w, -most, most)
	case t == value.Bool:
		return w & 1
	case t.IsSigned():
		return uint64(int64(w<<spare) >> spare)
	default:
		return w << spare >> spare
	}
}

// within brings a word into a range, and often to one of its ends.
func within(w uint64, least, most int64) uint64 {
	return uint64(min(max(int64(w)%(2*most), least), most))
}

// declarations has the functions and the adapters that are lowered.
func declarations() []*fn.Decl {
	decls := []*fn.Decl{hashing.HashAdd(), hashing.HashXor()}
	for _, name := range slices.Sorted(maps.Keys(lowerings())) {
		if name != decls[0].Name && name != decls[1].Name {
			decls = append(decls, library.Lookup(name))
		}
	}
	for _, from := range wordTypes() {
		for _, to := range wordTypes() {
			if from != to && adapt.InGraph(from, to) && adapter(from, to) != nil {
				decls = append(decls, adapt.Decl(from, to))
			}
		}
	}
	return decls
}

// wordTypes has every type of word but for most of the decimals.
func wordTypes() []value.Type {
	types := []value.Type{
		value.Date, value.Timestamp, value.Decimal(1, 0), value.Decimal(18, 0), value.Decimal(8, 2), value.Decimal(15, 2),
		value.Decimal(16, 3), value.Decimal(18, 18),
	}
	for t := value.U8; t <= value.Bool; t++ {
		types = append(types, t)
	}
	return types
}

// sample is a random graph, whose calls read literals, slots and each other's results.
type sample struct {
	graph.Graph
	rng   *rand.Rand
	calls []*graph.Node
}

func (s *sample) arg(t value.Type) graph.Ref {
	n := &graph.Node{Kind: graph.Extern, Types: []value.Type{t}}
	switch pick := s.rng.IntN(4); {
	case pick == 0:
		n.Kind, n.Values = graph.Literal, []value.Value{{Type: t, Word: draw(s.rng, t)}}
	case pick > 1 && len(s.Nodes) > 0:
		earlier := s.Nodes[s.rng.IntN(len(s.Nodes))]
		if len(s.calls) > 0 && s.rng.IntN(2) == 0 {
			earlier = s.calls[len(s.calls)-1] // Its result is still where it was computed.
		}
		if earlier.Types[0] == t {
			return earlier.Result()
		}
	}
	return s.Add(n).Result()
}

func (s *sample) call(t *testing.T, decl *fn.Decl) {
	sig := decl.Signature()
	n := &graph.Node{Decl: decl, Types: sig.Results}
	if decl.Name == "hash_add" || decl.Name == "hash_xor" {
		n.Fused = decl.Name
	}
	for _, p := range sig.Params {
		switch {
		case p.Const:
			n.Call.Consts = append(n.Call.Consts, value.Value{Type: p.Type, Word: draw(s.rng, p.Type)})
		case p.Variadic:
			for range s.rng.IntN(5) {
				n.Args = append(n.Args, s.arg(p.Type))
			}
		case decl.Shape != nil: // A rounding takes integers too.
			n.Args = append(n.Args, s.arg([]value.Type{p.Type, p.Type, value.U64, value.I64}[s.rng.IntN(4)]))
		default:
			n.Args = append(n.Args, s.arg(p.Type))
		}
	}
	for _, a := range n.Args {
		n.Call.Wires = append(n.Call.Wires, a.Type())
	}
	var err error
	if n.Body, err = decl.Make(&n.Call); err != nil {
		return // The function refuses these constants. Check sees to it that some calls remain.
	}
	if why := reason(n); why == Lowered {
		s.calls = append(s.calls, s.Add(n))
	} else {
		require.Equal(t, MayFail, why, decl.Name)
	}
}

func (s *sample) check(t *testing.T) {
	require.NotEmpty(t, s.calls)
	s.Seal()
	var e emitter
	offset, m := e.function(s.calls), new(mapping)
	require.NoError(t, m.load(e.code, Map))
	native, scalar := m.entry(offset), closure.StraightLine(s.calls)
	want, got := fn.NewFrame(s.Slots), fn.NewFrame(s.Slots)
	for range 30 {
		for _, n := range s.Nodes {
			if want.Words[n.Slot] = draw(s.rng, n.Types[0]); n.Kind == graph.Literal {
				want.Put(n.Slot, n.Values[0])
			}
		}
		copy(got.Words, want.Words)
		scalar(&want)
		native(&got)
		for _, n := range s.Nodes {
			if got.Words[n.Slot] == want.Words[n.Slot] {
				continue
			}
			require.NotNil(t, n.Decl, "a source was overwritten")
			var args []uint64
			for _, a := range n.Args {
				args = append(args, want.Words[a.Slot()])
			}
			require.Equal(t, want.Words[n.Slot], got.Words[n.Slot], "%s of %#x with %v", n.Decl.Name, args, n.Call.Consts)
		}
	}
}

func TestEachLoweringMatchesItsScalarBody(t *testing.T) {
	for i, decl := range declarations() {
		t.Run(decl.Name, func(t *testing.T) {
			s := sample{rng: rand.New(rand.NewPCG(1, uint64(i)))}
			for range 100 {
				s.call(t, decl)
			}
			s.check(t)
		})
	}
}

func TestLoweringsShareRegisters(t *testing.T) {
	decls := declarations()[:len(lowerings())+8]
	for seed := range uint64(40) {
		s := sample{rng: rand.New(rand.NewPCG(2, seed))}
		for range 64 {
			s.call(t, decls[s.rng.IntN(len(decls))])
		}
		s.check(t)
	}
}

// operatorCalls gives the lowered calls of operators that the checker makes of an expression, if it takes the types.
func operatorCalls(t *testing.T, expr string, a, b value.Type) []*graph.Node {
	source := fmt.Sprintf("input cycle: u64\nextern a: %s\nextern b: %s\nout := %s\n", a, b, expr)
	stmts, errs := syntax.Parse(&diag.File{Name: "operator", Text: source})
	require.Empty(t, errs)
	program, _, _ := check.Program(stmts, check.Config{})
	if program == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(program.Graph.Nodes), func(n *graph.Node) bool {
		return n.Kind != graph.Call || n.Decl.Origin != fn.Operator || reason(n) != Lowered
	})
}

func TestEachOperatorMatchesItsScalarBody(t *testing.T) {
	rng, seen := rand.New(rand.NewPCG(3, 0)), map[string]bool{}
	types := slices.DeleteFunc(wordTypes(), func(t value.Type) bool { return t.IsFloat() || t == value.U16 || t == value.I16 })
	for _, expr := range []string{"a == b", "a != b", "a < b", "a <= b", "a > b", "a >= b", "a - b", "a % b", "-a", "if cycle { a } else { a }"} {
		s := sample{rng: rng}
		for _, a := range types {
			for _, b := range types {
				for _, model := range operatorCalls(t, expr, a, b) {
					seen[model.Decl.Name] = true
					for range 8 {
						n := &graph.Node{Decl: model.Decl, Body: model.Body, Types: model.Types}
						for _, arg := range model.Args {
							n.Args = append(n.Args, s.arg(arg.Type()))
						}
						s.calls = append(s.calls, s.Add(n))
					}
				}
			}
		}
		s.check(t)
	}
	require.ElementsMatch(t, slices.Collect(maps.Keys(operators())), slices.Collect(maps.Keys(seen)))
}
