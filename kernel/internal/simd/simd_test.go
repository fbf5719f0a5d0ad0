package simd

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// kernelForms holds a kernel as this CPU runs it, and in plain Go. Their signatures vary, so they are called by
// reflection.
type kernelForms struct {
	name          string
	chosen, plain any
}

func randomWord(r *rand.Rand) uint64 {
	switch r.IntN(4) {
	case 0:
		edges := []float64{0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN()}
		return word(edges[r.IntN(len(edges))])
	case 1:
		return 1<<r.IntN(65) + r.Uint64N(5) - 2
	case 2:
		return r.Uint64() >> r.IntN(64)
	default:
		return r.Uint64()
	}
}

func randomColumn(r *rand.Rand, rows int) []uint64 {
	words := make([]uint64, Padded(rows))
	for i := range words {
		words[i] = randomWord(r)
	}
	return words[:rows]
}

// randomArguments gives the arguments after dst, within what the kernel allows.
func randomArguments(r *rand.Rand, k kernelForms, rows int) (args []reflect.Value) {
	for param := range reflect.TypeOf(k.plain).Ins() {
		if param.Kind() == reflect.Slice {
			args = append(args, reflect.ValueOf(randomColumn(r, rows)))
		} else {
			args = append(args, reflect.ValueOf(randomWord(r)))
		}
	}
	args = args[1:]
	if limit, ok := map[string]uint64{"modNarrow": narrowLimit, "modWide": wideLimit, "divWide": wideLimit}[k.name]; ok {
		d := NewDivisor(max(randomWord(r)%limit, 1))
		args[1], args[2] = reflect.ValueOf(d.d), reflect.ValueOf(d.reciprocal)
	}
	if k.name == "Feistel" {
		for _, half := range args[1].Seq2() {
			half.SetUint(half.Uint() & math.MaxUint32)
		}
		args[3] = reflect.ValueOf(args[3].Uint() & math.MaxUint32)
	}
	return args
}

func TestAssemblyMatchesGo(t *testing.T) {
	for _, k := range allKernels() {
		t.Run(k.name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			for rows := range 100 {
				args := randomArguments(r, k, rows)
				run := func(form any) []uint64 {
					dst := make([]uint64, rows, Padded(rows)+1)
					guard := &dst[:cap(dst)][Padded(rows)]
					*guard = Golden
					reflect.ValueOf(form).Call(append([]reflect.Value{reflect.ValueOf(dst)}, args...))
					require.Equal(t, uint64(Golden), *guard, "wrote past the padding")
					for i, w := range dst {
						if (k.name == "Affine" || strings.HasPrefix(k.name, "Float")) && math.IsNaN(float(w)) {
							dst[i] = word(math.NaN())
						}
					}
					return dst
				}
				require.Equal(t, run(k.plain), run(k.chosen))
			}
		})
	}
}

func TestDivisorMatchesDivision(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		d := max(randomWord(r), 1)
		divisor, src := NewDivisor(d), randomColumn(r, 48)
		for i, x := range src[:24] { // The estimate is tightest around multiples.
			src[i] = x/d*d - uint64(i%2)
		}
		div, mod := slices.Clone(src), slices.Clone(src)
		divisor.DivAll(div, div)
		divisor.ModAll(mod, mod)
		for i, x := range src {
			want, got := [4]uint64{x / d, x / d, x % d, x % d}, [4]uint64{div[i], divisor.Div(x), mod[i], divisor.Mod(x)}
			if want != got {
				require.Equal(t, want, got, "%d over %d", x, d)
			}
		}
	}
}

func TestFloatWordRoundsAsConversionDoes(t *testing.T) {
	for _, x := range randomColumn(rand.New(rand.NewPCG(5, 6)), 5000) {
		require.Equal(t, word(float64(x)), word(FloatWord(x)), "%d", x)
	}
}

func TestShortColumnPanics(t *testing.T) {
	require.Panics(t, func() { Hash(make([]uint64, 32), make([]uint64, 16)) })
}

// BenchmarkLadder fills four columns of 512 rows, by a hand-written loop and by kernels.
func BenchmarkLadder(b *testing.B) {
	const rows = 512
	column := func() []uint64 { return make([]uint64, rows) }
	tenant, operation := rand.Uint64(), rand.Uint64()
	cycle, ie, re, pe := column(), column(), column(), column()
	account, shard, class, token := column(), column(), column(), column()
	accounts, shards, classes := NewDivisor(10_000_000), NewDivisor(64), NewDivisor(8)
	run := func(name string, fill func(start uint64)) {
		b.Run(name, func(b *testing.B) {
			for start := uint64(0); b.Loop(); start += rows {
				fill(start)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
	run("hand", func(start uint64) {
		account, shard, class, token := account[:rows], shard[:rows], class[:rows], token[:rows]
		tenant, operation := tenant, operation
		for i := range uint64(rows) {
			ie := HashWord(start + i + tenant)
			id := ie % 10_000_000
			re, pe := HashWord(id^operation), HashWord(ie+operation)
			account[i], shard[i], class[i], token[i] = id, re%64, pe%8, HashWord(re+pe)
		}
	})
	run("kernels", func(start uint64) {
		Iota(cycle, start)
		HashAddConst(ie, cycle, tenant)
		accounts.ModAll(account, ie)
		HashXorConst(re, account, operation)
		shards.ModAll(shard, re)
		HashAddConst(pe, ie, operation)
		classes.ModAll(class, pe)
		HashAdd(token, re, pe)
	})
}
