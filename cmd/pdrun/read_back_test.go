package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/servertest"
)

// edges are rows at the ends of each type. The last is all None.
const edges = `[
{"at": "0001-01-01T00:00:00Z", "day": "0001-01-01", "wide": "-99999999999999.9999", "narrow": "-9999999.99",
 "key": "00000000-0000-0000-0000-000000000000", "tags": [], "note": "", "flag": "true", "small": "-32768"},
{"at": "9999-12-31T23:59:59.999999Z", "day": "9999-12-31", "wide": "99999999999999.9999", "narrow": "9999999.99",
 "key": "ffffffff-ffff-ffff-ffff-ffffffffffff", "tags": ["a\"b", "c,d", "e\\f", "", "NULL", "it's", " é\t\n"],
 "note": "O'Neil \\ \"é\"/%41=+;\n\\.\n--", "flag": "false", "small": "32767"},
{"at": "1969-12-31T23:59:59.999999Z", "day": "1969-12-31", "wide": "-0.0001", "narrow": "-0.05",
 "key": "01234567-89ab-4def-8123-456789abcdef", "tags": [""], "note": "NULL", "flag": "true", "small": "-1"},
{"at": "2024-02-29T12:00:00+05:30", "day": "1582-10-10", "wide": "19.9", "narrow": "0",
 "key": "80000000-0000-0000-0000-000000000001", "tags": ["x"], "note": "plain", "flag": "false", "small": "0"},
{}]`

// edgeProgram gives the first so many edges in turn.
func edgeProgram(t *testing.T, count int) string {
	t.Helper()
	var rows []map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(edges), &rows))
	src := "id := cycle\n"
	for _, column := range strings.Fields("at:timestamp day:date wide:decimal(18,4) narrow:decimal(9,2) key:uuid tags:vec_str note:str flag:bool small:i16") {
		name, typ, _ := strings.Cut(column, ":")
		var expr string
		for i, row := range rows[:count] {
			v := fmt.Sprintf("(%s as %s)", row[name], typ)
			switch {
			case row[name] == nil:
				v = "null"
			case typ == "vec_str":
				v = fmt.Sprintf("(%q as vec_str)", row[name])
			case typ == "bool":
				v = strings.Trim(string(row[name]), `"`)
			}
			if i > 0 {
				v = fmt.Sprintf("if cycle %% %d == %d { %s } else { %s }", count, i, v, expr)
			}
			expr = v
		}
		src += fmt.Sprintf("%s := (%s) as %s\n", name, expr, typ)
	}
	return src
}

func mustRun(t *testing.T, stdin string, args ...string) {
	t.Helper()
	got := pdrun(t, stdin, args...)
	require.Equal(t, statusOK, got.status, got.stdout+got.stderr)
}

func pythonWithReaders(t *testing.T) string {
	t.Helper()
	python := cmp.Or(os.Getenv("PDRUN_PYTHON"), "python3")
	if exec.Command(python, "-c", "import duckdb, pyarrow").Run() != nil {
		servertest.Need(t, errors.New("pyarrow and duckdb are not installed for python3, or for $PDRUN_PYTHON"))
	}
	return python
}

func TestPyarrowAndDuckDBReadEachType(t *testing.T) {
	python := pythonWithReaders(t)
	const rows = "3000" // They make two blocks, and a dictionary.
	dir := filepath.Dir(tempFile(t, "edges.json", edges))
	for _, ext := range []string{".parquet", ".arrow"} {
		mustRun(t, edgeProgram(t, 5), "run", "-", "--cycles", rows, "--out", filepath.Join(dir, "nulls"+ext))
		mustRun(t, edgeProgram(t, 4), "run", "-", "--cycles", rows, "--out", filepath.Join(dir, "whole"+ext))
		mustRun(t, edgeProgram(t, 5), "run", "-", "--cycles", rows, "--out", filepath.Join(dir, "folder"+ext), "--partition-by", "note")
	}
	out, err := exec.Command(python, "testdata/read_back.py", dir, rows).CombinedOutput()
	require.NoError(t, err, string(out))
}

func TestPostgreSQLReadsEachType(t *testing.T) {
	program := postgresProgram(t, "psql")
	cluster := startPostgres(t)
	psql := func(script string) string {
		cmd := exec.Command(program, "-XqAt", "-v", "ON_ERROR_STOP=1", cluster.DSN)
		cmd.Stdin, cmd.Env = strings.NewReader(script), append(os.Environ(), "PGCLIENTENCODING=UTF8")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, string(out))
		return string(out)
	}
	// The session's zone must not move a time, whether its column has a zone or not.
	psql(`ALTER DATABASE postgres SET timezone = 'America/New_York';
		CREATE TABLE want (id bigint, at timestamptz, day date, wide numeric(18,4), narrow numeric(9,2), key uuid, tags text[],
			note text, flag bool, small int2, utc timestamp);
		INSERT INTO want SELECT r.* FROM jsonb_array_elements($$` + edges + `$$) WITH ORDINALITY e(edge, n),
			jsonb_populate_record(NULL::want, edge || jsonb_build_object('id', n - 1)) r;
		UPDATE want SET utc = at AT TIME ZONE 'UTC';
		CREATE TABLE copied (LIKE want); CREATE TABLE bound (LIKE want); CREATE TABLE inserted (LIKE want);
		CREATE TABLE documents (id bigint, tags jsonb);`)

	src := edgeProgram(t, 5) + "utc := at\n"
	psql(runSource(t, src, "--cycles 5 --emit sql --table public.inserted").stdout)
	workload := "params: {adapter: postgres}\nphases:\n"
	for i, op := range []string{
		"{copy: copied, columns: [id, at, day, wide, narrow, key, tags, note, flag, small, utc], batch: 5}",
		`"INSERT INTO bound VALUES ({id}, {at}, {day}, {wide}, {narrow}, {key}, {tags}, {note}, {flag}, {small}, {utc})"`,
		"{copy: documents, columns: [id, tags], batch: 5}",
		`"INSERT INTO documents SELECT {id}, {tags} FROM want WHERE id = {id} AND day IS NOT DISTINCT FROM {day}"`,
	} {
		workload += fmt.Sprintf("  p%d: {cycles: 5, bindings: %s, ops: {op: %s}}\n", i, strconv.Quote(src), op)
	}
	mustRun(t, "", "run", tempFile(t, "w.yaml", workload), "dsn="+cluster.DSN)

	want := psql("SELECT w FROM want w ORDER BY id")
	require.Contains(t, want, "-99999999999999.9999")
	for _, table := range []string{"copied", "bound", "inserted"} {
		assert.Equal(t, want, psql("SELECT r FROM "+table+" r ORDER BY id"), table)
	}
	assert.Equal(t, "10\n", psql("SELECT count(*) FROM documents d JOIN want w USING (id) WHERE d.tags IS NOT DISTINCT FROM to_jsonb(w.tags)"))
}
