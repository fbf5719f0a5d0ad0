package main

import (
	"encoding/csv"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const storeExample = "../../testdata/examples/store.yaml"

const teams = `params: {teams: 2}
tables:
  teams:
    table: audit.team list
    rows: "{teams}"
    columns: {Team No: id, adapter: id * 10}
    bindings: "id := cycle + 1"
  result:
    per: teams
    rows: "{teams.id}"
    bindings: {team: teams.id, seat: cycle}
  unused: {rows: 0}
`

func ranWell(t *testing.T, args ...string) result {
	t.Helper()
	r := pdrun(t, "", append([]string{"run"}, args...)...)
	require.Zero(t, r.status, r.stderr)
	return r
}

func writtenTables(t *testing.T, file string, args ...string) map[string]string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "new", "data")
	ranWell(t, append([]string{file, "--out", dir}, args...)...)
	return filesIn(t, dir)
}

func TestTablesReferToOneAnother(t *testing.T) {
	files := writtenTables(t, storeExample)
	rows := func(name string) [][]string {
		all, err := csv.NewReader(strings.NewReader(files[name])).ReadAll()
		require.NoError(t, err)
		return all[1:]
	}
	cents := func(text string) int {
		n, err := strconv.Atoi(strings.Replace(text, ".", "", 1))
		require.NoError(t, err)
		return n
	}
	joined, totals := map[string]string{}, map[string]int{}
	for _, user := range rows("users.csv") {
		joined[user[0]] = user[1]
	}
	for _, line := range rows("lines.csv") {
		totals[line[0]] += cents(line[2])
	}
	require.Len(t, joined, 1000)
	require.Len(t, totals, 5000)
	for _, order := range rows("orders.csv") {
		require.Contains(t, joined, order[1])
		require.LessOrEqual(t, joined[order[1]][:19], order[2][:19])
		require.Equal(t, totals[order[0]], cents(order[3]))
	}
}

func TestTablesHaveTheirOwnNames(t *testing.T) {
	file := tempFile(t, "teams.yaml", teams)
	assert.Equal(t, map[string]string{"teams.csv": "Team No,adapter\n1,10\n2,20\n", "result.csv": "team,seat\n1,0\n2,0\n2,1\n"}, writtenTables(t, file))
	assert.Equal(t, map[string]string{"teams.sql": `INSERT INTO "audit"."team list" ("Team No", "adapter") VALUES (1, 10);` + "\n"},
		writtenTables(t, file, "teams=1", "--emit", "sql", "--tables", "teams"))
	assert.Equal(t, "team,seat\n1,0\n2,0\n2,1\n", ranWell(t, file, "--tables", "result").stdout)

	one := filepath.Join(t.TempDir(), "seats.jsonl")
	ranWell(t, file, "teams=1", "--tables", "result", "--out", one)
	assert.JSONEq(t, `{"team":1,"seat":0}`, contents(t, one))
}

func TestTablesAreTheSameBytesOnAnyFibers(t *testing.T) {
	for _, format := range []string{"csv", "jsonl.gz", "tsv.zst", "parquet", "arrow"} {
		one := writtenTables(t, storeExample, "scale=2", "--emit", format, "--fibers", "1")
		require.NotEmpty(t, one["lines."+format])
		assert.Equal(t, one, writtenTables(t, storeExample, "scale=2", "--emit", format, "--fibers", "7", "--chunk", "33"), format)
	}
}

func TestShardsOfTablesMakeTheWhole(t *testing.T) {
	dir, whole := t.TempDir(), writtenTables(t, storeExample)
	joined := map[string]string{}
	for i := range 10 {
		ranWell(t, storeExample, "--out", dir, "--shard", fmt.Sprint(i, "/10"))
		for name := range whole {
			joined[name] += contents(t, filepath.Join(dir, fmt.Sprintf("%s-%02d-of-10.csv", strings.TrimSuffix(name, ".csv"), i)))
		}
	}
	assert.Equal(t, whole, joined)

	wholeDir := t.TempDir()
	ranWell(t, storeExample, "--out", wholeDir, "--tables", "users")
	ranWell(t, storeExample, "--out", wholeDir, "--tables", "lines", "--shard", "0/2")
	for want, args := range map[string][]string{
		"one of 10 parts, and this run writes one of 3": {dir, "--shard", "0/3"},
		"a part of a table that this run writes whole":  {dir},
		"holds users.csv, the whole of a table":         {wholeDir, "--shard", "0/2"},
	} {
		before := filesIn(t, args[0])
		r := pdrun(t, "", append([]string{"run", storeExample, "--out"}, args...)...)
		assert.Equal(t, 1, r.status)
		assert.Contains(t, r.stderr, want)
		assert.Equal(t, before, filesIn(t, args[0]))
	}
}

func TestAFailedRunOfTablesChangesNoFile(t *testing.T) {
	file := tempFile(t, "w.yaml", `params: {n: 5}
tables:
  a: {rows: 5, bindings: "id := cycle + n"}
  b: {rows: "{n}", bindings: "id := a.id(cycle)"}
`)
	dir := t.TempDir()
	ranWell(t, file, "--out", dir, "--tables", "a")
	before := filesIn(t, dir)
	r := pdrun(t, "", "run", file, "n=6", "--out", dir)
	assert.Equal(t, 1, r.status)
	assert.Contains(t, r.stderr, "table 'b'")
	assert.Equal(t, before, filesIn(t, dir))
}

func TestTablesSpareWhatTheyRead(t *testing.T) {
	data := tempFile(t, "a.csv", "x\n1\n")
	file := tempFile(t, "w.yaml", fmt.Sprintf("tables:\n  a:\n    rows: 1\n    bindings: |\n      x := csv_field(cycle, %q, \"x\")\n", data))
	r := pdrun(t, "", "run", file, "--out", filepath.Dir(data))
	assert.Contains(t, r.stderr, "would overwrite")
	assert.Equal(t, "x\n1\n", contents(t, data))
}

func TestTablesWithoutOutArePreviewed(t *testing.T) {
	r := ranWell(t, tempFile(t, "teams.yaml", teams), "teams=1G")
	assert.Equal(t, "# teams\nTeam No,adapter\n1,10\n2,20\n3,30\n\n# result\nteam,seat\n1,0\n2,0\n2,1\n3,0\n3,1\n3,2\n\n# unused\n", r.stdout)
	assert.Contains(t, r.stderr, "add --out FOLDER")

	r = ranWell(t, tempFile(t, "w.yaml", "tables:\n  a: {rows: 1, bindings: 'x := 1'}\n  b: {per: a, rows: 1T, bindings: 'x := cycle'}\n"))
	assert.Equal(t, 5+previewLines, strings.Count(r.stdout, "\n"))
}

func TestPhasesReadTables(t *testing.T) {
	file := tempFile(t, "teams.yaml", teams+`phases:
  teams:
    cycles: "{teams.rows}"
    ops:
      say: "{teams.id(cycle)} of {teams.rows}, {teams.id(0)}"
`)
	assert.Equal(t, "1 of 2, 1\n2 of 2, 1\n", ranWell(t, file).stdout)
	assert.Empty(t, ranWell(t, file, "--out", t.TempDir()).stdout)
	assert.Regexp(t, `teams/ \(table, rows: 2\)\n +Team No +u64`, pdrun(t, "", "check", file).stdout)
	assert.Contains(t, pdrun(t, "", "explain", file).stdout, "result/ (table, per: teams)")
}

func TestFlagsThatDoNotSuitTables(t *testing.T) {
	out := filepath.Join(t.TempDir(), "all.csv")
	for want, args := range map[string][]string{
		"there is no table 'user'; there are: users, orders, lines": {"--tables", "user"},
		"--tables names no table":                                   {"--tables", ""},
		"each of the 3 tables needs a file of its own":              {"--out", out},
		"give --out a folder":                                       {"--emit", "jsonl"},
		"--dry-run is for phases":                                   {"--dry-run"},
		"only a text format can be compressed":                      {"--emit", "parquet.gz", "--out", out + "/"},
	} {
		r := pdrun(t, "", append([]string{"run", storeExample}, args...)...)
		assert.Equal(t, 2, r.status, want)
		assert.Contains(t, r.stderr, want)
	}
	assert.NoFileExists(t, out)
	assert.NoDirExists(t, out)
}

func TestMistakesInTablesNameTheirLine(t *testing.T) {
	const id = "    bindings: 'id := cycle'\n"
	for _, c := range []struct{ table, place, want string }{
		{id, "3:3", "needs 'rows'"},
		{"    rows: 5\n", "3:3", "has no columns"},
		{"    rows: -1\n" + id, "4:11", "a whole number from 0"},
		{"    rows: 2 * 3\n" + id, "4:11", "whole in braces"},
		{"    rows: '{nothing}'\n" + id, "4:13", "'nothing'"},
		{"    row: 1\n" + id, "4:5", "'rows'"},
		{"    rows: 1\n    per: c\n" + id, "5:10", "there is no table 'c'"},
		{"    rows: 1\n    per: b\n" + id, "5:10", "b per b"},
		{"    rows: 1\n    table: a..b\n" + id, "5:12", "not the name of a table"},
		{"    rows: 1\n    columns: [id, id]\n" + id, "5:19", "twice"},
		{"    rows: 1\n    columns: [id, nothing]\n" + id, "5:19", "'nothing'"},
		{"    rows: 1\n    columns: {x: id + nothing}\n" + id, "5:23", "'nothing'"},
		{"    rows: 1\n    bindings: |\n      x := 1\n      y := a.nothing(0)\n", "7:12", "nothing"},
	} {
		r := pdrun(t, "", "check", tempFile(t, "w.yaml", "tables:\n  a: {rows: 1, bindings: 'id := cycle'}\n  b:\n"+c.table))
		assert.Equal(t, 1, r.status, c.table)
		assert.Contains(t, r.stderr, "w.yaml:"+c.place+":")
		assert.Contains(t, r.stderr, c.want)
	}
}
