package scopetree_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/kernel/link/stanza"
	"github.com/pdrun/pdrun/scopetree"
)

// relation is a table as a test writes it. Its columns are pairs of a name and an expression.
type relation struct {
	name, per, rows, bindings string
	columns                   [][2]string
}

// database starts the scope that declares the tables, in a document that holds each piece on lines of its own.
func database(tb testing.TB, engine kernel.Engine, bindings string, relations ...relation) (*scopetree.Scope, error) {
	tb.Helper()
	program := stanza.Program{Document: stanza.Document{Name: "db.yaml"}}
	source := func(text string) stanza.Source {
		at := len(program.Document.Text)
		program.Document.Text += text + "\n"
		return stanza.Source{Text: text, Offset: at}
	}
	program.Parts = []stanza.Part{{Text: source(bindings).Text}}
	for _, r := range relations {
		table := stanza.Table{Name: r.name, Per: r.per, Offset: source(r.name).Offset, Rows: source(r.rows), Bindings: source(r.bindings)}
		for _, c := range r.columns {
			table.Columns = append(table.Columns, stanza.Column{Name: c[0], Value: source(c[1])})
		}
		program.Tables = append(program.Tables, table)
	}
	root, err := scopetree.NewRoot(map[string]any{"scale": 2, "seed": 7, "tiny": 0.29}, kernel.WithEngine(engine), link.WithStanza(stanza.Program{}))
	require.NoError(tb, err)
	tb.Cleanup(func() { assert.NoError(tb, root.End()) })
	prepared, err := root.Prepare("", link.WithStanza(program))
	if err != nil {
		return nil, err
	}
	return root.Spawn("file", prepared)
}

func stateBeneath(tb testing.TB, file *scopetree.Scope, src string, program stanza.Program) (*kernel.PolydatState, []string) {
	tb.Helper()
	prepared, err := file.Prepare(src, link.WithStanza(program))
	require.NoError(tb, err)
	scope, err := file.Twin().Spawn("child", prepared)
	require.NoError(tb, err)
	tb.Cleanup(func() { assert.NoError(tb, scope.End()) })
	state, err := scope.NewState()
	require.NoError(tb, err)
	return state, scope.Program().Columns()
}

func openTable(tb testing.TB, file *scopetree.Scope, name string) (b *kernel.Batch, rows link.TableRows, cycles uint64) {
	tb.Helper()
	state, columns := stateBeneath(tb, file, "", stanza.Program{Table: name})
	cycles, err := link.TableCycles(state)
	require.NoError(tb, err)
	b, err = state.NewBatch(columns...)
	require.NoError(tb, err)
	return b, link.TableRowsOf(b), cycles
}

type record map[string]string

func shown(v kernel.Value) string {
	if v.IsNone() {
		return "null"
	}
	return v.String()
}

// readTable reads a table in chunks of some cycles, and batches of some rows.
func readTable(tb testing.TB, file *scopetree.Scope, name string, chunk uint64, limit int) (all []record, err error) {
	tb.Helper()
	b, rows, cycles := openTable(tb, file, name)
	wires := b.Wires()
	for first := uint64(0); first < cycles; first += chunk {
		rows.Seek(first, min(first+chunk, cycles))
		for n := 1; n > 0; {
			n, err = rows.Next(limit)
			for i := range n {
				r := record{}
				for k, w := range wires {
					r[w.Name] = shown(b.Value(k, i))
				}
				all = append(all, r)
			}
			if err != nil {
				return all, err
			}
		}
		require.Equal(tb, min(first+chunk, cycles), rows.Cycle())
	}
	return all, nil
}

// agreed gives the rows of each table, which must be the same on every engine, in columns and one by one.
func agreed(t *testing.T, bindings string, relations ...relation) map[string][]record {
	t.Helper()
	tables := map[string][]record{}
	for _, engine := range []kernel.Engine{kernel.Interpreter, kernel.Closure, kernel.Native} {
		file, err := database(t, engine, bindings, relations...)
		require.NoError(t, err)
		for _, r := range relations {
			for _, shape := range [][2]int{{1 << 20, 512}, {37, 100}, {1 << 20, 1}} {
				rows, err := readTable(t, file, r.name, uint64(shape[0]), shape[1])
				require.NoError(t, err)
				if _, ok := tables[r.name]; !ok {
					tables[r.name] = rows
				}
				require.True(t, assert.ObjectsAreEqual(fmt.Sprint(tables[r.name]), fmt.Sprint(rows)), "%s on %v in %v", r.name, engine, shape)
			}
		}
	}
	return tables
}

func whole(t *testing.T, text string) int {
	t.Helper()
	n, err := strconv.Atoi(strings.Replace(text, ".", "", 1))
	require.NoError(t, err)
	return n
}

const shopBindings = `
region := rand("region") % 1000
place := cycle * 2
twice(x: u64) -> (y: u64) := { y := x * 2 + rand("twice") % 2 }`

var shop = []relation{
	{name: "users", rows: "scale * 20", bindings: `
id := cycle + 1
name := "user {id} of {region}"
at := place
doubled := twice(id)
rank := zipf_rank(rand("rank"), scale * 50, 1.1)
manager := if cycle > 0 { users.id(rand("m") % cycle) } else { null }
boss := users.name(manager - 1)
favourite := orders.total(rand("f") % orders.rows)
luck := rand("luck")`},
	{name: "orders", rows: "scale * 150", bindings: `
id := cycle + 1
buyer := rand("buyer") % users.rows
user_name := users.name(buyer)
total := sum(lines.amount)
worth := sum(lines.amount * lines.qty + id)
n := count(lines)
noted := count(lines.note)
least := min(lines.note)
most := max(lines.delta)
ranks := sum(lines.rank)
weight := sum(parts.weight)
pieces := count(parts)
heaviest := max(sum(parts.weight))
first := if n > 0 { lines.qty(0) } else { null }
safe := sum(if cycle > 0 { lines.qty + orders.id(cycle - 1) } else { 0 })
luck := rand("luck")`},
	{name: "lines", per: "orders", rows: "rand('lines') % 6", bindings: `
order_id := orders.id
line := cycle
amount := (rand("amount") % 10000 / 100.0) as decimal(12,2)
qty := 1 + rand("qty") % 9
delta := qty as i64 - 20
note := if rand("noted") % 2 == 0 { "n{qty}" } else { null }
rank := zipf_rank(rand("rank"), scale * 50, 1.1)
buyer := orders.user_name
total := orders.total
previous := if orders.cycle > 0 { orders.id(orders.cycle - 1) } else { null }
luck := rand("luck")`},
	{name: "parts", per: "lines", rows: "qty % 3", bindings: `
order_id := orders.id
line := lines.line
weight := rand("weight") % 100 + lines.qty
luck := rand("luck")`},
}

func TestTablesAgreeWithTheirChildren(t *testing.T) {
	tables := agreed(t, shopBindings, shop...)
	require.Len(t, tables["orders"], 300)
	of := func(table, column, key string, rows ...record) []record {
		if table != "" {
			rows = tables[table]
		}
		return slices.DeleteFunc(slices.Clone(rows), func(r record) bool { return r[column] != key })
	}
	values := func(rows []record, column string) (all []int) {
		for _, r := range rows {
			all = append(all, whole(t, r[column]))
		}
		return all
	}
	sum := func(all []int) (total int) {
		for _, n := range all {
			total += n
		}
		return total
	}
	empty := 0
	for _, order := range tables["orders"] {
		lines, parts := of("lines", "order_id", order["id"]), of("parts", "order_id", order["id"])
		assert.Equal(t, tables["users"][whole(t, order["buyer"])]["name"], order["user_name"])
		assert.Len(t, lines, whole(t, order["n"]))
		assert.Len(t, parts, whole(t, order["pieces"]))
		if len(lines) == 0 {
			empty++
			for _, column := range []string{"total", "worth", "least", "most", "weight", "heaviest", "first"} {
				assert.Equal(t, "null", order[column], column)
			}
			assert.Equal(t, "0", order["noted"])
			continue
		}
		worth, heaviest, notes := 0, 0, []string{}
		for i, line := range lines {
			assert.Equal(t, []string{strconv.Itoa(i), order["total"], order["user_name"]}, []string{line["line"], line["total"], line["buyer"]})
			worth += whole(t, line["amount"])*whole(t, line["qty"]) + 100*whole(t, order["id"])
			heaviest = max(heaviest, sum(values(of("", "line", line["line"], parts...), "weight")))
			if line["note"] != "null" {
				notes = append(notes, line["note"])
			}
		}
		assert.Equal(t, sum(values(lines, "amount")), whole(t, order["total"]))
		assert.Equal(t, sum(values(lines, "rank")), whole(t, order["ranks"]))
		assert.Equal(t, worth, whole(t, order["worth"]))
		assert.Equal(t, slices.Max(values(lines, "delta")), whole(t, order["most"]))
		assert.Equal(t, lines[0]["qty"], order["first"])
		assert.Len(t, notes, whole(t, order["noted"]))
		assert.Equal(t, slices.Min(append(notes, "null")), order["least"])
		if len(parts) > 0 {
			assert.Equal(t, sum(values(parts, "weight")), whole(t, order["weight"]))
			assert.Equal(t, heaviest, whole(t, order["heaviest"]))
		}
	}
	assert.Positive(t, empty)

	users := tables["users"]
	assert.Equal(t, []string{"null", "null"}, []string{users[0]["manager"], users[0]["boss"]})
	for i, user := range users[1:] {
		assert.LessOrEqual(t, whole(t, user["manager"]), i+1)
		assert.Equal(t, users[whole(t, user["manager"])-1]["name"], user["boss"])
		assert.Equal(t, 2*(i+1), whole(t, user["at"]))
	}
	seen := map[string]bool{}
	for _, rows := range tables {
		for _, r := range rows {
			require.False(t, seen[r["luck"]], "rand must differ by table, row and parent")
			seen[r["luck"]] = true
		}
	}
}

func TestAnInnerScopeReadsTheSameColumns(t *testing.T) {
	for _, engine := range []kernel.Engine{kernel.Interpreter, kernel.Closure, kernel.Native} {
		file, err := database(t, engine, shopBindings, shop...)
		require.NoError(t, err)
		for _, table := range []string{"users", "orders", "lines"} {
			rows, err := readTable(t, file, table, 1<<20, 512)
			require.NoError(t, err)
			// These names mean something else here, and must not change the table.
			src, row := "const scale := 9\nconst seed := 1\nregion := 5\nid := 0\n", "cycle"
			if table == "lines" {
				row, rows = "cycle, 0", slices.DeleteFunc(rows, func(r record) bool { return r["line"] != "0" })
			}
			for column := range rows[0] {
				src += fmt.Sprintf("c_%s := %s.%s(%s)\n", column, table, column, row)
			}
			state, _ := stateBeneath(t, file, src, stanza.Program{})
			for i, r := range rows {
				if table == "lines" {
					i = whole(t, r["order_id"]) - 1
				}
				state.SetInputs(uint64(i))
				for column, want := range r {
					got, err := state.Pull("c_" + column)
					require.NoError(t, err)
					require.Equal(t, want, shown(got), "%s.%s(%d)", table, column, i)
				}
			}
		}
	}
}

func TestTablesInTilesAndColumnsOfAnyName(t *testing.T) {
	tables := agreed(t, "base := cycle + 100",
		relation{name: "a", rows: "tiny * 100", bindings: "id := cycle + scale\nconst k := scale + 1\nbase := base + k"},
		relation{name: "b", rows: `"2"`, bindings: "id := cycle + 1\ntile list : text := \"@for i in 0..3 sep \\\",\\\" {${a.id(i + id)}/${a.rows}}\"",
			columns: [][2]string{{"the id", "id"}, {"id", "id * 10"}, {"base", "base"}, {"list", "list"}}},
		relation{name: "c", rows: "1", bindings: "id := b.id(1)\nn := d.rows\nall := sum(d.i)"},
		relation{name: "d", per: "c", rows: "3000", bindings: "i := cycle"})
	require.Len(t, tables["a"], 29)
	assert.Equal(t, record{"id": "3", "k": "3", "base": "104"}, tables["a"][1])
	assert.Equal(t, record{"the id": "2", "id": "20", "base": "101", "list": "4/29,5/29,6/29"}, tables["b"][1])
	assert.Equal(t, []record{{"id": "20", "n": "3000", "all": "4498500"}}, tables["c"])
	assert.Equal(t, record{"i": "2999"}, tables["d"][2999])
}

func TestTheFilesBindingsAreEvaluatedForTheTablesRow(t *testing.T) {
	tables := agreed(t, "luck := rand('luck')\nchosen := a.id(luck % a.rows)\nfirst := a.id(0)",
		relation{name: "a", rows: "1000", bindings: "id := cycle + 5"},
		relation{name: "b", per: "a", rows: "2", bindings: "own := rand('luck')\nfiles := luck\npicked := chosen - first"})
	for _, r := range tables["b"] {
		luck, err := strconv.ParseUint(r["own"], 10, 64)
		require.NoError(t, err)
		require.Equal(t, record{"own": r["own"], "files": r["own"], "picked": strconv.FormatUint(luck%1000, 10)}, r)
	}
}

func TestAggregatesOfEachType(t *testing.T) {
	tables := agreed(t, "", relation{name: "a", rows: "3", bindings: `
float := sum(b.i / 2.0)
signed := sum(b.i as i64 - 5)
truths := sum(b.i > 0)
least := min(1.5 - b.i)
day := max(("1969-12-30" as date) + b.i)
money := sum(((b.i as i64 - 3) as decimal(4)) * 0.10)
back := sum(if b.i < 2 { 9223372036854775807 as i64 } else { -9223372036854775807 })
unused := if cycle > 9 { sum(b.i - 1) } else { 0 }
share := max(b.i * 100 / sum(b.i + 1))
skipped := sum(if b.i > 9 { cycle - 1 } else { 1 })`},
		relation{name: "b", per: "a", rows: "cycle % 2 * 3", bindings: "i := cycle"})
	assert.Equal(t, record{
		"float": "1.5", "signed": "-12", "truths": "2", "least": "-0.5", "day": "1970-01-01", "money": "-0.60",
		"back": "9223372036854775807", "unused": "0", "share": "33", "skipped": "3",
	}, tables["a"][1])

	_, err := database(t, kernel.Closure, "", relation{name: "a", rows: "1", bindings: "all := sum(b.cycle)"},
		relation{name: "b", per: "a", rows: "1 << 60"})
	assert.NoError(t, err, "nothing is summed before it is read")
}

func TestARowThatFailsComesAfterThoseBeforeIt(t *testing.T) {
	users := relation{name: "users", rows: "scale + 3", bindings: "one := 1"}
	for _, c := range []struct {
		rows, bindings string
		before         int
		message        string
	}{
		{"2", "x := users.one(a.cycle)", 10, "row (5, 0): wire 'b.x': table 'users' has no row 5: it has 5, counted from 0"},
		{"2", "x := users.one(2 - a.cycle as i64)", 6, "table 'users' has no row -1"},
		{"3 - cycle as i64", "x := 1", 6, "'-1' is not a number of rows"},
		{"cycle", "x := b.y(a.cycle, cycle + 1)\ny := 1", 0, "table 'b' has no row 1: it has 1 in that row of 'a'"},
		{"cycle", "x := a.all\ny := 1 << 63", 1, "sum: the result is out of range for u64"},
	} {
		for _, engine := range []kernel.Engine{kernel.Interpreter, kernel.Native} {
			a := relation{name: "a", rows: "100", bindings: "id := cycle"}
			if strings.Contains(c.bindings, "a.all") {
				a.bindings = "all := sum(b.y)"
			}
			file, err := database(t, engine, "", users, a, relation{name: "b", per: "a", rows: c.rows, bindings: c.bindings})
			require.NoError(t, err)
			rows, err := readTable(t, file, "b", 100, 512)
			require.ErrorContains(t, err, c.message)
			assert.Len(t, rows, c.before, c.message)
		}
	}
}

func TestFaultsInTablesArePlaced(t *testing.T) {
	doubling := "c0 := cycle"
	for i := range 40 {
		doubling += fmt.Sprintf("\nc%d := a.c%d(cycle / 2) + a.c%d(cycle / 3)", i+1, i, i)
	}
	for bindings, message := range map[string]string{
		"x := a.x(0)":                 "db.yaml:4:6: cycle detected: 'a.x' depends on itself",
		"x := sum(b.y)":               "db.yaml:7:6: cycle detected: 'a.x' depends on itself",
		"rows := 3\nx := a.rows":      "'a.rows' could be the number of rows, or the column",
		"x := b.z":                    "db.yaml:4:6: 'b.z' needs a row of 'b'",
		"x := b.zz(0, 0)":             "table 'b' has no column 'zz'",
		"x := b.z(0, 0, 0)":           "wrong number of inputs for 'b.z': it takes 2",
		"x := bb.z(0)":                "unknown table: 'bb'",
		"x := sum(a.cycle)":           "here 'a' is not such a table",
		"x := sum(\"n{b.z}\")":        "'sum' cannot take str",
		"x := sum(z * b.z)":           "did you mean 'b.z'?",
		"x := z":                      "db.yaml:4:6: unknown wire: 'z'",
		"x := a.cycle(10)":            "table 'a' has no row 10: it has 10",
		"x := a.cycle(0.5)":           "type mismatch",
		"x := current_epoch_millis()": "'a.x' is volatile",
		"extern x: u64":               "table 'a' cannot hold an extern",
		"x := 1\n" + doubling:         "passes the limit of 250000 calls",
	} {
		_, err := database(t, kernel.Closure, "", relation{name: "a", rows: "10", bindings: bindings},
			relation{name: "b", per: "a", rows: "2", bindings: "y := a.x\nz := 1"})
		assert.ErrorContains(t, err, message)
	}
	for message, relations := range map[string][]relation{
		"which is no table":              {{name: "a", per: "b", rows: "1"}},
		"its own ancestor":               {{name: "a", per: "b", rows: "1"}, {name: "b", per: "a", rows: "1"}},
		"cannot read the coordinate":     {{name: "a", rows: "cycle"}},
		"'a.rows' depends on itself":     {{name: "a", rows: "a.rows + 1"}},
		"there is a table 'a' already":   {{name: "a", rows: "1"}, {name: "a", rows: "1"}},
		"'many' is not a number of rows": {{name: "a", rows: "'many'"}},
	} {
		_, err := database(t, kernel.Closure, "", relations...)
		assert.ErrorContains(t, err, message)
	}
}

func BenchmarkTableRows(b *testing.B) {
	file, err := database(b, kernel.Native, shopBindings, shop...)
	require.NoError(b, err)
	for _, name := range []string{"orders", "lines"} {
		b.Run(name, func(b *testing.B) {
			_, rows, cycles := openTable(b, file, name)
			total := 0
			for b.Loop() {
				rows.Seek(0, cycles)
				for n := 1; n > 0; total += n {
					n, err = rows.Next(512)
					require.NoError(b, err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(total), "ns/row")
		})
	}
}
