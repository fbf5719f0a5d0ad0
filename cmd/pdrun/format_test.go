package main

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const partitioned = "cursor c = range(0, 4) over partitions('*/2', 4)\nn := c.cursor.start_ordinal + cycle\n"

func TestANameThatPromisesAnotherFormatIsRefused(t *testing.T) {
	for _, out := range []string{
		"x.xlsx", "x.XLS", "x.csv.bz2", "x.csv.xz", "x.avro", "x.xml", "x.cql.gz", "x.arrow.gz", "x.arrow --emit csv", "x.parquet --emit arrow", "x.sql --emit arrow", "x.csv.gz.gz", "x.tar.gz", "x.parquet.gz",
		"x.xlsx --emit csv", "x.bz2 --emit jsonl", "x.parquet --emit csv", "x.zip --emit parquet",
	} {
		dir := t.TempDir()
		got := runSource(t, sample, "--out "+filepath.Join(dir, out))
		assert.Equal(t, statusUsage, got.status, out)
		assert.NoFileExists(t, filepath.Join(dir, strings.Fields(out)[0]))
	}
}

func TestAJSONFileIsOneArray(t *testing.T) {
	for _, c := range []struct {
		src, flags string
		status     int
		first, n   int
	}{
		{src: "n := cycle", flags: "--cycles 0"},
		{src: "n := cycle", flags: "--cycles 3000 --fibers 3 --chunk 7", n: 3000},
		{src: "n := cycle", flags: "--cycles 10 --shard 1/2", first: 5, n: 5},
		{src: "n := in_range(cycle, 0, 299)", flags: "--cycles 1M", status: statusFailure, n: 300},
		{src: "n := in_range(cycle, 1, 2)", status: statusFailure},
		{src: "for k in 1..1 { n := k }\nfor k in 0..3 { n := k }\nfor k in 3..9 { n := k }", flags: "--chunk 2", n: 9},
		{src: partitioned, flags: "--fibers 2", n: 4},
	} {
		for _, name := range []string{"a.json", "a.json.gz"} {
			compressed := strings.HasSuffix(name, ".gz")
			if compressed && c.src == partitioned {
				continue
			}
			path := filepath.Join(t.TempDir(), name)
			got := runSource(t, c.src, c.flags+" --out "+path)
			require.Equal(t, c.status, got.status, got.stderr)
			text := []byte(contents(t, path))
			if compressed {
				r, err := gzip.NewReader(strings.NewReader(string(text)))
				require.NoError(t, err)
				text, err = io.ReadAll(r)
				require.NoError(t, err)
			}
			var rows []struct{ N int }
			require.NoError(t, json.Unmarshal(text, &rows), c)
			require.Len(t, rows, c.n, c)
			for i, row := range rows {
				require.Equal(t, c.first+i, row.N, c)
			}
		}
	}
}

func TestTextStaysInItsCell(t *testing.T) {
	const src = "extern s: str\nextern absent: str\nx := s\n"
	for _, c := range []struct{ emit, outputs, text, want string }{
		{"csv", "x", `\.`, "x\n\"\\.\"\n"},
		{"csv", "x,absent", `\.`, "x,absent\n\\.,\n"},
		{"tsv", "x,absent", "a\tb\n\\,c", "x\tabsent\n" + `a\tb\n\\,c` + "\t\\N\n"},
		{"map", "x", "a admin=true", `x="a admin=true"` + "\n"},
	} {
		assert.Equal(t, c.want, pdrun(t, src, "run", "-", "-q", "--cycles", "1", "--emit", c.emit, "--outputs", c.outputs, "s="+c.text).stdout)
	}
	got := pdrun(t, src, "run", "-", "s=caf\xe9")
	assert.Equal(t, result{status: statusFailure, stderr: "error: cannot assign 's': the value is not UTF-8 text\n"}, got)
}

func TestAFileHasOneHeader(t *testing.T) {
	out := tempFile(t, "a.csv", "old")
	got := runSource(t, "for k in 1,2 { x := k }\nfor k in 3,4 { y := k }", "--out "+out)
	assert.Equal(t, statusFailure, got.status)
	assert.Contains(t, got.stderr, "different columns (x, then y)")
	assert.Equal(t, "old", contents(t, out))

	require.Equal(t, statusOK, runSource(t, "for k in 1,2 { x := k }\nfor k in 3,4 { x := k }", "--out "+out).status)
	assert.Equal(t, "x\n1\n2\n3\n4\n", contents(t, out))
	require.Equal(t, statusOK, runSource(t, partitioned+"for k in 1,2 { x := k }", "--fibers 2 --out "+out).status)
	assert.Equal(t, "x\n1\n2\n1\n2\n", contents(t, out))
}

func TestQuotingFollowsTheFormat(t *testing.T) {
	const src = "extern s: str\nextern absent: str\nn := cycle - cycle\nx := if cycle < 99 { s } else { \"\" }\n"
	for _, c := range []struct{ flags, text, want string }{
		{"--delimiter ; --no-header", "a,b", "0;a,b;\n"},
		{"--delimiter ; --no-header", "a;b", "0;\"a;b\";\n"},
		{"--delimiter tab --no-header", "\"a\"\nb", "0\t\"\"\"a\"\"\nb\"\t\n"},
		{"--delimiter ¦ --no-header", "", "0¦\"\"¦\n"},
		{"--delimiter | --no-header --spreadsheet", "=1|2", "0|\"'=1|2\"|\n"},
		{`--emit sql --table s."a.""b"`, `'); \ --`, `INSERT INTO "s"."a.""b" ("n", "x", "absent") VALUES (0, '''); \ --', NULL);` + "\n"},
		{"--emit sql --table t", "a\x00b", `INSERT INTO "t" ("n", "x", "absent") VALUES (0, 'a' || chr(0) || 'b', NULL);` + "\n"},
	} {
		for _, rows := range []int{1, 20} { // A long batch goes in columns.
			args := append(strings.Fields("run - -q --outputs n,x,absent "+c.flags), "--cycles", strconv.Itoa(rows), "s="+c.text)
			assert.Equal(t, result{stdout: strings.Repeat(c.want, rows)}, pdrun(t, src, args...), c.flags)
		}
	}
}

func TestFlagsOfAnotherFormatAreRefused(t *testing.T) {
	for _, flags := range []string{
		"--delimiter ;;", "--delimiter .", "--emit tsv --delimiter ;", "--emit jsonl --no-header", "--table t", "--emit sql",
		"--emit sql --table a..b", "--partition-by n",
	} {
		assert.Equal(t, statusUsage, runSource(t, sample, flags).status, flags)
	}
}

func TestASQLFileNamesItsTableOrHoldsATile(t *testing.T) {
	out := filepath.Join(t.TempDir(), "users.sql")
	require.Equal(t, statusOK, runSource(t, sample, "--cycles 1 --out "+out).status)
	assert.Equal(t, `INSERT INTO "users" ("n", "label") VALUES (0, 'row 0');`+"\n", contents(t, out))
	require.Equal(t, statusOK, runSource(t, sample, "--cycles 1 --emit tile:label --out "+out).status)
	assert.Equal(t, "row 0\n", contents(t, out))
}

func TestOutputsTakePatterns(t *testing.T) {
	const src = "a1 := 1\nb := 2\na2 := 3\n"
	for outputs, want := range map[string]string{"a*": "a1,a2\n", "b,*": "b,a1,a2\n", "*,a1": "b,a2,a1\n", "?2,a[12]": "a2,a1\n"} {
		assert.Equal(t, want, runSource(t, src, "--cycles 0 --outputs "+outputs).stdout, outputs)
	}
	assert.Contains(t, runSource(t, src, "--outputs c*").stderr, "no column matches 'c*'")
}

func TestColumnsWithNullsAreQuotedLikeRows(t *testing.T) {
	src := edgeProgram(t, 5) + "x := if cycle % 3 == 0 { null } else { 1.0 / (cycle % 2 as f64) }\n"
	for _, flags := range []string{"--delimiter :", "--emit sql --table t"} {
		rows := runSource(t, src, "--cycles 40 --chunk 1 "+flags)
		require.Equal(t, statusOK, rows.status, rows.stderr)
		assert.Equal(t, rows, runSource(t, src, "--cycles 40 "+flags), flags)
		assert.Regexp(t, `["']9999-12-31T23:59:59.999999Z["']`, rows.stdout)
	}
}
