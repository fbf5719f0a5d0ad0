package actors_test

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber"
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
)

// sweepWriter writes random programs of traversals. Every body has a u64 variable n<depth>, and a column x.
type sweepWriter struct{ *rand.Rand }

func (w sweepWriter) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w sweepWriter) traversal(depth int) string {
	count := []int{3, 40, 700}[w.IntN(3)]
	size, around := fmt.Sprint(count), "base"
	if depth > 0 {
		size, around = w.pick("3", "{lines^}"), w.pick("n^", "x^", "lines^", "k^", "n^ * 2")
	}
	head := "for n# in 0.." + size + ", v# in " + w.pick("1,2", "-1,5", "0.5,2.0", "load,verify", "{words}", "{mixed}", "partitions('*/2', 9)") +
		w.pick("", "", " where {n#} % 3 != 1", " where in_range({n#}, 0, 600) % 5 != 0", " order reverse_lex", " order shuffle")
	lines := []string{
		"const k# := " + w.pick("n# * 3", "hash(n#) % 11", "7", "base + 1", "in_range(n#, 0, 500)"),
		"lines# := hash(n# + 1) % 7",
		w.pick("", "", "cursor c = range(0, 1 + hash(n#) % 7)", "cursor c = range(0, lines#)", "cursor c = range(0, n# % 5 * n# % 200)",
			"cursor c = range(in_range(n#, 0, 35), 30)", "cursor c = range(0, 3)", "cursor c = range(0, n# % 9 + 2) over '50%..100%'"),
		w.pick("", `const label := "L{v#}-{n#}"`, "const gap := if n# % 4 == 0 { null } else { n# }", "extern own: u64 = 4"),
		"maybe# := if n# % 3 == 0 { null } else { n# }",
	}
	terms := []string{"cycle", "k#", around, `rand("a") % 100`, "mod(cycle + n#, 5)", "mod(cycle + n#, base)", "(if n# > 0 { in_range(n#, 1, 999) } else { 9 })"}
	texts := []string{"v#", `"{v#}/{cycle}"`, "maybe#", `"{n#}"`, "base"}
	if depth > 0 {
		texts = append(texts, "maybe^", "v^", `"{maybe^}{v^}"`)
	}
	if lines[2] != "" {
		terms = append(terms, "c.ordinal", "c.ordinal", "c.cursor.end_ordinal")
	}
	if lines[3] != "" {
		texts = append(texts, strings.TrimSuffix(strings.Fields(lines[3])[1], ":"))
	}
	if w.IntN(6) == 0 {
		terms = []string{"in_range(n# + cycle, 0, 30)", "mod(cycle, k# + 1)", "in_range(cycle, 0, 4)"}
	}
	value := w.pick(terms...) + " + " + w.pick(terms...)
	lines = append(lines, "y := "+w.pick(texts...), "x := "+value, "x# := x")
	src := strings.NewReplacer("#", fmt.Sprint(depth), "^", fmt.Sprint(depth-1)).Replace(head + " {\n" + strings.Join(lines, "\n") + "\n")
	for depth < 2 && count < 100 && w.IntN(3) == 0 {
		src += w.traversal(depth + 1)
	}
	return src + "}\n"
}

func (w sweepWriter) rows() actors.Rows {
	rows := actors.Rows{Fibers: 1 + w.IntN(3), Chunk: []int{0, 0, 5, 100}[w.IntN(4)], Cycles: []uint64{0, 0, 2}[w.IntN(3)]}
	if w.IntN(2) == 0 {
		rows.Columns = []string{"x", "y"}
	}
	if w.IntN(3) == 0 {
		rows.Format = emit.JSONL()
	}
	if w.IntN(4) == 0 {
		rows.Shard = fiber.Shard{Index: w.Uint64N(3), Count: 3}
	}
	return rows
}

func TestActivationsInColumnsMatchTheInterpreter(t *testing.T) {
	const outside = "input cycle: u64\nextern base: u64 = 6\nextern words: str = \"a, 2, c\"\nconst mixed := str_to_json(\"[1, 2.5, 7]\")\n"
	shared, failed := 0, 0
	for seed := range uint64(80) {
		w := sweepWriter{rand.New(rand.NewPCG(seed, 20))}
		src, rows := outside+w.traversal(0), w.rows()
		if w.IntN(5) == 0 {
			src += w.traversal(0)
		}
		var outcomes [2]string
		for i, engine := range []kernel.Engine{kernel.Interpreter, kernel.Native} {
			t.Run(fmt.Sprint(seed, engine), func(t *testing.T) {
				s := child(t, start(t, nil).Root(), "s", src, kernel.WithEngine(engine))
				var out bytes.Buffer
				done, err := s.Write(t.Context(), &out, rows)
				if outcomes[i] = fmt.Sprint(out.String(), done.Cycles, err); i > 0 && err != nil {
					failed++
				}
				if text, _ := s.Program().Explain("engines"); strings.Contains(text, "short activations share columns") {
					shared++
				}
			})
		}
		require.Equal(t, outcomes[0], outcomes[1], "seed %d, %+v:\n%s", seed, rows, src)
	}
	assert.Greater(t, shared, 60)
	assert.InDelta(t, 25, failed, 18, "some runs should fail, and most should not")
}

func TestActivationsThatColumnsCannotSettle(t *testing.T) {
	explode := kernel.WithFunc("explode", func(k uint64) uint64 {
		if k == 700 {
			panic("boom")
		}
		return k
	})
	wide := kernel.WithFunc("wide", func(k uint64) string { return strings.Repeat(fmt.Sprint(k), 50_000) })
	const cursor = "cursor c = range(0, 1 + k % 3)\n"
	for _, c := range []struct {
		src, fails string
		opts       []kernel.Option
	}{
		{src: "for k in 0..60 {\nconst text := wide(k)\nx := text\n}"},
		{src: "for k in 0..90 {\n" + cursor + "const text := wide(k)\nx := k\nfor j in 1,2 { y := text }\n}"},
		{src: "for k in 0..900 {\n" + cursor + "const m := if k > 5 { in_range(k, 6, 999) } else { null }\nx := m\n}"},
		{src: "input cycle: u64\nfor k in 0..900 {\ninput cycle: u64\nconst m := if k < 800 { k } else { null }\nx := k\n}", fails: "activation (k=800)", opts: []kernel.Option{kernel.WithStrict()}},
		{src: "for k in 0..900 {\nconst unread := explode(k)\nx := k\n}", fails: "(k=700): starting the scope: panic"},
		{src: "for k in 0..900 {\n" + cursor + "const unread := explode(k)\nx := k\n}", fails: "(k=700): starting the scope: panic"},
		{src: "for k in 0..900 {\nx := explode(k)\n}", fails: "boom"},
		{src: "for k in 0..900 where explode({k}) >= 0 {\nx := k\n}", fails: "listing a traversal: panic"},
		{src: "for k in 0..900 where explode({k}) >= 0 {\n" + cursor + "x := k\n}", fails: "listing a traversal: panic"},
		{src: "for k in 0..900 {\nn := in_range(k, 0, 700) % 3\nfor j in 0..{n} { x := j }\n}", fails: "activation (k=701)"},
		{src: "for k in 0..900 {\nn := 1 + k / 7\nfor j in fib({n}) { x := j }\n}", fails: "activation (k="},
	} {
		var outcomes [2]string
		for i, engine := range []kernel.Engine{kernel.Interpreter, kernel.Native} {
			s, sum := child(t, start(t, nil).Root(), "s", c.src, append(c.opts, kernel.WithEngine(engine), explode, wide)...), crc32.NewIEEE()
			done, err := s.Write(t.Context(), sum, actors.Rows{Fibers: 1})
			first, _, _ := strings.Cut(fmt.Sprint(err), "\n")
			outcomes[i] = fmt.Sprint(sum.Sum32(), done.Cycles, done.Restarts, first)
			assert.Contains(t, first, cmp.Or(c.fails, "<nil>"), c.src)
		}
		assert.Equal(t, outcomes[0], outcomes[1], c.src)
	}
}

func TestExplainSaysWhyActivationsRunByThemselves(t *testing.T) {
	for body, want := range map[string]string{
		"const m := k + 1\nx := cycle % m": "short activations share columns",
		"x := mod(cycle, k)":               "mod in 'x' has a constant argument that differs between them",
		"x := k + current_epoch_millis()":  "current_epoch_millis in 'x' is volatile",
		"x := log_info(k)":                 "log_info in 'x' has a side effect",
		"shared s := 1\nx := s + k":        "'s' is a shared wire of each activation",
	} {
		p, err := kernel.Compile("for k in 1..9 {\n" + body + "\n}")
		require.NoError(t, err)
		text, err := p.Explain("engines")
		require.NoError(t, err)
		assert.Contains(t, text, want)
	}
}
