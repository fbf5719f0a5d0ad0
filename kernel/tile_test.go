package kernel_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

const tileWires = "input cycle: u64\nn := cycle + 255\nf := to_f64(cycle) + 1.5\ns := \"é,\\\"{cycle}\"\nextern unset: u64\n"

// tileRows gives the first rows of the wire t, which must be the same on each engine and on columns.
func tileRows(t *testing.T, src string, rows int, opts ...kernel.Option) (texts []string) {
	t.Helper()
	for _, engine := range []kernel.Engine{kernel.Interpreter, kernel.Closure} {
		p, err := kernel.Compile(src, append(opts, kernel.WithEngine(engine))...)
		require.NoError(t, err, src)
		state, err := p.NewState()
		require.NoError(t, err, src)
		batch, err := state.NewBatch("t")
		require.NoError(t, err, src)
		n, err := batch.Fill(0, rows)
		require.NoError(t, err, src)
		require.Equal(t, rows, n, src)
		for row := range rows {
			filled := string(batch.Bytes(0, row))
			state.SetCycle(uint64(row))
			v, err := state.Pull("t")
			require.NoError(t, err, src)
			if len(texts) == row {
				texts = append(texts, strings.Clone(v.String()))
			}
			require.Equal(t, texts[row], v.String(), src)
			require.Equal(t, texts[row], filled, src)
		}
	}
	return texts
}

func TestTileText(t *testing.T) {
	for _, c := range [][2]string{
		{`tile t := "${n|x} ${n|X} ${n|.1} ${f|.2} ${n|05} ${n|5}/${s|<6}/${s|06} ${f * 4.0|x}"`, `100 100 256.0 2.50 00256   256/é,"1  /00é,"1 a`},
		{`tile t := "${(n | 1)} ${n || 0} ${n: f64} ${to_json(s)} [${unset}] ${${n} {n} a@if.b"`, `257 1 256.0 é,"1 [] ${n} {n} a@if.b`},
		{`tile t : csv := "${n},${s},${s!},${unset},${''}"`, `256,"é,""1",é,"1,,`},
		{`tile t : json := [${s}, "<${s}>", ${n: str}, ${n: bool}, ${unset}, ${json_array(n)}]`, `["é,\"1", "<é,\"1>", "256", true, null, [256]]`},
		{`tile t : json := [${n|x}, ${n|04}, ${n|4}, ${sqrt(0.0 - f)}, ${exp(f * 1e9)|.1}, -${n}]`, `["100", "0256",  256, null, null, -256]`},
		{`tile t : json := [${url_decode("%08%0a")}]`, `["\u0008\n"]`},
		{`tile t : json := [@for k in 0..2 sep " | " {${k}}]`, `[0 | 1]`},
		{`tile t : json (instring) := "a ${s}"`, `a é,\"1`},
		{"tile t : json := {\r\n    \"a\": [\r\n      ${n}]\r\n  }", "{\n  \"a\": [\n    256]\n}"},
		{`tile t (delims "<" ">", sigil "#") := "${n} <n> #if n { @if }"`, `${n} 256 @if`},
		{`tile t := "@if cycle { a @if cycle - 1 {b} @else { {c} } } @else {d}@if 'false' {e}@if unset {f}"`, `a {c}`},
		{`tile t := <<<@for k in 0..3 sep "-" {${k + n}}/@for k in 1..1 {x}/@for k in 1..3 {k}>>>`, `256-257-258//kk`},
		{`tile t : json := [@for a in 1..3 { [@for b in 0..2 { ${a * n + b} }] }, "@for k in 0..2 sep \"; \" {${s}}"]`, `[[256,257],[512,513], "é,\"1; é,\"1"]`},
		{`tile t : csv := "@for k in 0..300 { @if k == n { ${s} } }"`, strings.Repeat(",", 256) + `"é,""1"` + strings.Repeat(",", 43)},
		{`tile t := "@for k in add(cycle, 2) {${k}:@for j in 0..2 {${j + k + n}}}"`, `3:259260`},
		{`tile t := "@if cycle > 99 { @for k in 0..1000000000000 {${k + n}} }."`, `.`},
		{"tile u : json := [${n}]\ntile t : json := [${u}, ${u: str}, @for n in 1..3 {${u}}]", `[[256], "[256]", [1],[2]]`},
		{"m(a: u64) -> (out: str) := {\n tile out := \"<${a}>\"\n}\nt := m(a: n) + m(a: 1)", `<256><1>`},
		{`t := polytile("csv", "<s>", open: "<", close: ">")`, `"é,""1"`},
		{`t := polytile_json('{"a":"${n}","b${n}":["${n: str}","x${s}"],"c":["@if n",1,2,"@else",3]}')`, `{"a": 256, "b256": ["256", "xé,\"1"], "c": [1, 2]}`},
		{`t := polytile_json('{"@for k in 0..2":{"a${k}":1},"b":["@for k in 0..2","${k}"],"@if n":{"c":1}}')`, `{"a0": 1,"a1": 1,"b": [0,1], "c": 1}`},
		{`t := polytile_json('{"@if cycle":{"a":1},"@if cycle > 1":{"b":1},"@for k in 1..1":{"c":1}}')`, `{"a": 1}`},
	} {
		assert.Equal(t, c[1], tileRows(t, tileWires+c[0], 20)[1], c[0])
	}
	assert.Equal(t, []string{"0 ${x}"}, tileRows(t, `tile t := "[[cycle]] ${x}%if 0 {y}"`, 1,
		kernel.WithTileSyntax("[[", "]]", "%")))
}

func TestTileFaults(t *testing.T) {
	doubling := "tile t0 := \"${n}\"\n"
	for i := range 40 {
		doubling += fmt.Sprintf("tile t%d := \"${t%d}${t%[2]d}\"\n", i+1, i)
	}
	for _, c := range [][2]string{
		{`tile t := "\t\t${nope}"`, `:6:18: tile 't': unknown wire: 'nope'`},
		{"tile t := [\n    ${nope}\n  ]", `:7:7: tile 't': unknown wire`},
		{`tile t := "@if 0 {${nope}}"`, "unknown wire"},
		{`tile t := "@for k in 1..1 {${nope}}"`, "unknown wire"},
		{`tile t := "${t}"`, "depends on itself"},
		{`tile t := "${ }"`, "tile 't': empty hole"},
		{`tile t := "${n"`, "unterminated hole"},
		{`tile t := "${n: text}"`, "unknown type"},
		{`tile t := "${s: u64}"`, "no conversion from str"},
		{`tile t (strict) := "${n: str}"`, "strict mode"},
		{`tile t (sigil "") := "a"`, "must not be empty"},
		{`tile t := [1`, "unclosed body"},
		{`tile t := "@if n"`, "has no '{' block"},
		{`tile t := "@if n { a"`, "unterminated block"},
		{`tile t := "@if ${n} { a }"`, "cannot hold a hole"},
		{`tile t := "@if n {a} @else if n {b}"`, "expected '{' after '@else'"},
		{`tile t : json := {${n}: 1}`, "not valid JSON"},
		{`tile t : json := [1, @for k in 1..1 { 2 }]`, "not valid JSON"},
		{`tile t : json := {"a": @for k in 0..2 { ${n} }}`, "not valid JSON"},
		{`t := polytile_json("[1,")`, "not valid JSON"},
		{`t := polytile_json('[1, "@if n"]')`, "out of place"},
		{`t := polytile_json('{"@if n": 1}')`, "must be an object"},
		{`tile t := "${1|999999999999}"`, "limit"},
		{`tile t := "` + strings.Repeat("@if n {", 2000) + `"`, "nested more than"},
		{doubling, "limit"},
	} {
		_, err := kernel.Compile(tileWires + c[0])
		assert.ErrorContains(t, err, c[1], "%.80s", c[0])
	}
}

func TestTileFailsTheRowThatIsNotJSON(t *testing.T) {
	p, err := kernel.Compile("input cycle: u64\ntile t : json := [1, @if cycle { 2 }]")
	require.NoError(t, err)
	assert.Len(t, p.Warnings(), 1)
	state, err := p.NewState()
	require.NoError(t, err)
	state.SetCycle(0)
	_, err = state.Pull("t")
	require.ErrorContains(t, err, "not valid JSON")
	state.SetCycle(1)
	v, err := state.Pull("t")
	require.NoError(t, err)
	assert.Equal(t, "[1, 2]", v.String())
}

func TestTileReadsAVolatileSourceEachTime(t *testing.T) {
	p, err := kernel.Compile("input cycle: u64\ntile t := \"@for k in counter() {${k}}\"")
	require.NoError(t, err)
	state, err := p.NewState()
	require.NoError(t, err)
	for _, want := range []string{"0", "1", "2"} {
		v, err := state.Pull("t")
		require.NoError(t, err)
		assert.Equal(t, want, v.String())
	}
}

func TestTileIsAColumnOnlyAtTopLevel(t *testing.T) {
	p, err := kernel.Compile("input cycle: u64\ntile a := \"x\"\nfor k in 1..3 {\n b := k\n tile c := \"${a}${k}\"\n}")
	require.NoError(t, err)
	assert.Equal(t, []string{"a"}, p.Columns())
	assert.Equal(t, []string{"b"}, link.Traversals(p)[0].Body().Columns())
}

func TestTileAllocatesNothing(t *testing.T) {
	p, err := kernel.Compile(tileWires + `tile t : json := [${s}, ${f|.2}, @for k in 0..3 { ${n + k} }, @if n % 2 { "${s|9}" } @else { 0 }]`)
	require.NoError(t, err)
	state, err := p.NewState()
	require.NoError(t, err)
	batch, err := state.NewBatch("t")
	require.NoError(t, err)
	assert.Zero(t, testing.AllocsPerRun(10, func() { _, err = batch.Fill(0, 256) }))
	require.NoError(t, err)
}

// awkwardWires binds s and x to values that are hard to write, and gives the values of s.
func awkwardWires(r *rand.Rand, rows int) (src string, texts []string, opts []kernel.Option) {
	parts := []string{"a", "plain text", "é", "😀", " ", `"`, `\`, ",", "\n", "\ra", "\t", "\x00", "\b", "\f", "\x7f", "${", "}", "\u2028"}
	parts = parts[:4+r.IntN(len(parts)-3)]
	for range rows {
		var text strings.Builder
		for range r.IntN(6) {
			text.WriteString(parts[r.IntN(len(parts))])
		}
		texts = append(texts, text.String())
	}
	floats := []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 1e300, 5e-324, -2.5, r.Float64()}
	return "input cycle: u64\ns := text_at(cycle)\nx := float_at(cycle)\nh := hash(cycle) >> cycle\n", texts, []kernel.Option{
		kernel.WithFunc("text_at", func(i uint64) string { return texts[i] }),
		kernel.WithFunc("float_at", func(i uint64) float64 { return floats[i%uint64(len(floats))] }),
	}
}

func randomTileHole(r *rand.Rand) string {
	values := []string{"s", "x", "h", "h: bool", "x: str", "to_json(s)", "json_array(s, x)", "hash_vec(h, 2)", "u64_to_bytes(h)", "h as i128"}
	v := values[r.IntN(len(values))]
	numeric := map[string][]string{"h": {"|x", "|.0", "|.3"}, "x": {"|.0", "|.3", "|.12"}, "x: str": {"|.3"}, "h as i128": {"|.12"}}
	formats := slices.Concat(numeric[v], []string{"", "", "", "|07", "|030", "|9", "|<9"})
	return "${" + v + formats[r.IntN(len(formats))] + "}"
}

func randomTileValue(r *rand.Rand, depth int) string {
	inner := func() string { return randomTileValue(r, depth-1) }
	switch r.IntN(2 + 4*min(depth, 1)) {
	case 0:
		return randomTileHole(r)
	case 1:
		return `"\"` + randomTileHole(r) + `\\"`
	case 2:
		return `{"` + randomTileHole(r) + `": ` + inner() + `, "b": ` + inner() + `}`
	case 3:
		return "@if h % 2 { " + inner() + " } @else { " + inner() + " }"
	case 4:
		return fmt.Sprintf("[@for k in 0..%d { %s }]", r.IntN(3), inner())
	default:
		return "[@for k in add(cycle, 1) { " + inner() + " }]"
	}
}

func TestJSONTilesAreValid(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 1))
	for range 40 {
		src, texts, opts := awkwardWires(r, 24)
		src += `tile t : json := [${s}, "${s}", ` + randomTileValue(r, 3) + ", " + randomTileHole(r) + "]"
		for row, text := range tileRows(t, src, len(texts), opts...) {
			var items []any
			decoder := json.NewDecoder(strings.NewReader(text))
			decoder.UseNumber()
			require.NoError(t, decoder.Decode(&items), "%s\n%s", src, text)
			require.Equal(t, []any{texts[row], texts[row]}, items[:2])
		}
	}
}

func TestCSVTilesParseBack(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 2))
	for range 30 {
		src, texts, opts := awkwardWires(r, 24)
		src += `tile t : csv := "${s},${to_json(s)},@for k in 0..2 { ` + randomTileHole(r) + ` },${s}"`
		records, err := csv.NewReader(strings.NewReader(strings.Join(tileRows(t, src, len(texts), opts...), "\n"))).ReadAll()
		require.NoError(t, err, src)
		require.Len(t, records, len(texts), src)
		for row, cells := range records {
			require.Equal(t, []string{texts[row], texts[row], cells[2], cells[2], texts[row]}, cells, src)
		}
	}
}

func TestTileKeepsAProducerVolatile(t *testing.T) {
	for _, name := range []string{"p", "q"} {
		p, err := kernel.Compile("input cycle: u64\np := for k in counter()\nq := for p where {k} < 9\ntile t := '@for " + name + " {${k}}'")
		require.NoError(t, err)
		state, err := p.NewState()
		require.NoError(t, err)
		seen := map[string]bool{}
		for cycle := range uint64(3) {
			state.SetCycle(cycle)
			v, err := state.Pull("t")
			require.NoError(t, err)
			seen[strings.Clone(v.String())] = true
		}
		assert.Equal(t, map[string]bool{"0": true, "1": true, "2": true}, seen, name)
	}
}

func TestTileLeavesAnEndlessSearchToTheRendering(t *testing.T) {
	_, err := kernel.Compile("input cycle: u64\ntile t := '@for k in 0..1T where {k} < 1 {${k + cycle}}'")
	require.NoError(t, err)
}

func TestNoneIsNotPaddedWithZeros(t *testing.T) {
	const hole = `tile t : csv := "${if(cycle == 1, null, cycle)|03},${if(cycle == 1, null, cycle + 0.5)|05.1}"`
	assert.Equal(t, "000,000.5|,|002,002.5", firstRows(t, "t\n"+hole))
}

func TestALoopOpensAListOfText(t *testing.T) {
	assert.Equal(t, `["a b","c"]|["a b","c"]|["a b","c"]`,
		firstRows(t, "t\ntags := split('a b;c', ';')\ntile t : json := [@for tag in {tags} {${tag}}]"))
}
