package kernel_test

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

func TestNullIsALiteral(t *testing.T) {
	const odd = "x := if cycle % 2 { cycle } else { null }\n"
	for src, want := range map[string]string{
		odd + "a := x":                "None 1 None 3",
		odd + "a := x + 1":            "None 2 None 4",
		odd + "a := x == null":        "1 0 1 0",
		odd + "a := null != x":        "0 1 0 1",
		odd + "a := !(x == null)":     "0 1 0 1",
		odd + "a := default_or(x, 9)": "9 1 9 3",
		odd + "a := to_json(x)":       "null 1 null 3",
		odd + "a := if x != null && x > 1 { 'n{x}' } else { null }":            "None None None n3",
		"a := if cycle == 0 { null } else if cycle == 1 { 0.5 } else { null }": "None 0.5 None None",
		"a := if cycle == 0 { null } else { cycle - 1 }":                       "None 0 1",
		"a := cycle == null":   "0 0",
		"a := null":            "None None",
		"a := null as date":    "None None",
		"null := 4\na := null": "4 4",
		"m(x: u64) -> (o: u64) := { o := if x { x } else { null } }\na := m(cycle)": "None 1",
	} {
		assertRows(t, want, src)
	}
}

func TestNullTakesTheTypeOfTheOtherBranch(t *testing.T) {
	for _, arm := range []string{"cycle", "cycle as u8", "cycle as i32", "cycle as bool", "0.5", "'x'", "to_json(cycle)", "cycle as decimal(9,2)"} {
		p, _ := started(t, "b := "+arm+"\na := if cycle % 2 { null } else { b }")
		a, _ := p.Wire("a")
		b, _ := p.Wire("b")
		assert.Equal(t, b.Type, a.Type, arm)
	}
}

func TestNullStaysACoordinateWhereItIsUsedAsOne(t *testing.T) {
	for src, want := range map[string]kernel.Kind{
		"a := cycle + null":       kernel.Coordinate,
		"a := hash(null) ^ cycle": kernel.Coordinate,
		"a := '{cycle}-{null}'":   kernel.Coordinate,
	} {
		p, _ := started(t, src)
		w, ok := p.Wire("null")
		assert.True(t, ok, src)
		assert.Equal(t, want, w.Kind, src)
	}
}

func TestNullIsNoneInAProgramWithNoCoordinate(t *testing.T) {
	for _, src := range []string{"a := null", "a := null as date", "extern n: u64 = 5\na := if n == 5 { null } else { n }"} {
		_, st := started(t, src)
		v, err := st.Pull("a")
		require.NoError(t, err, src)
		assert.True(t, v.IsNone(), src)
	}
}

func TestNullable(t *testing.T) {
	const preamble = withCycle + "extern e: u64 = 1\nshared s := 1\nx := if cycle % 2 { cycle } else { null }\na := "
	for expr, want := range map[string]bool{
		"cycle": false, "rand('a')": false, "x == null": false, "default_or(x, 0)": false, "to_json(x)": false,
		"required(x, 'x')": false, "json_object(json_with('x', x))": false,
		"x": true, "'{x}'": true, "e": true, "s": true, "null": true, "default_or(x, e)": true, "if x { 1 } else { 2 }": true,
	} {
		eachEngine(t, func(t *testing.T, engine kernel.Option) {
			p, _ := started(t, preamble+expr, engine)
			w, _ := p.Wire("a")
			assert.Equal(t, want, w.Nullable, expr)
		})
	}
}

// The interpreter goes row by row, so it says what the masks of a batch must come to.
func TestBatchesWithNullsGiveTheTextOfRows(t *testing.T) {
	src := withCycle + "n := rand('n') % 1000\n"
	for i, expr := range []string{
		"n", "n / 8.0", "n as bool", "'a,{n}'", "'t{n}'", "one_of(n, 'x', 'yy', '')", "hashed_uuid(n) as uuid", "bytes_from_hash(n, 3)",
		"(n / 8.0) as decimal(9,2)", "('1960-01-01' as date) + n", "('2024-01-01' as timestamp) + n", "to_json(n)", "split('a,{n}', ',')",
	} {
		src += strings.NewReplacer("#", strconv.Itoa(i), "EXPR", expr).Replace(`
			v# := EXPR
			x# := if rand("x#") % 10 < cycle / 100 { null } else { v# }
			y# := if rand("y#") % 2 { x# } else { v# }
			nested# := if x0 % 2 == 0 { y# } else { null }
			or# := default_or(x#, y#)
			is# := x# == null
			text# := "<{x#}>"
			json# := json_object(json_with("x", x#), json_with("y", y#))
			tile tile# : json := {"x": ${x#}, "s": "${y#}"}
		`)
	}
	for _, form := range []kernel.Form{kernel.CSVForm, kernel.JSONForm, kernel.TSVForm, kernel.MapForm} {
		var texts [2][]byte
		for i, engine := range []kernel.Engine{kernel.Interpreter, kernel.Native} {
			p, st := started(t, src, kernel.WithEngine(engine))
			batch, err := st.NewBatch(p.Columns()...)
			require.NoError(t, err)
			encoder := batch.NewEncoder(form, slices.Repeat([]string{"|"}, len(p.Columns())), "\n")
			for start := uint64(0); start < 1200; start += uint64(batch.Len()) {
				_, err := batch.Fill(start, min(1+99*i, int(1200-start)))
				require.NoError(t, err)
				texts[i] = encoder.Append(texts[i])
			}
		}
		for i, row := range strings.Split(string(texts[0]), "\n") {
			var got []byte
			got, texts[1], _ = bytes.Cut(texts[1], []byte("\n"))
			require.Equal(t, row, string(got), "row %d", i)
		}
	}
}
