package kernel_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

// folderOf makes a directory of files, given by name.
func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func programIn(dir string) kernel.Option { return kernel.WithFile(filepath.Join(dir, "main.polydat")) }

// besideData places the program beside a file named "data".
func besideData(t *testing.T, text string) kernel.Option {
	t.Helper()
	return programIn(folderOf(t, map[string]string{"data": text}))
}

// firstRows joins the values of an expression at cycles 0 to 2, which rows and columns must agree on.
func firstRows(t *testing.T, expr string, opts ...kernel.Option) string {
	t.Helper()
	_, st := started(t, "input cycle: u64\na := "+expr, opts...)
	batch, err := st.NewBatch("a")
	require.NoError(t, err)
	_, err = batch.Fill(0, 3)
	require.NoError(t, err)
	rows := []string{batch.Value(0, 0).String(), batch.Value(0, 1).String(), batch.Value(0, 2).String()}
	for i, row := range rows {
		st.SetInputs(uint64(i))
		assert.Equal(t, row, shown(t, st, "a"))
	}
	return strings.Join(rows, "|")
}

func TestCleanDataFiles(t *testing.T) {
	const (
		csv   = "id, Name ,2\n1, ann ,x\n2,\"b, \"\"c\"\"\nd\"\n"
		jsonl = `{"a":{"b":[1,2.50,{"c":"x\ny"}]},"0":1e2}` + "\n\n" + ` {"a": null} ` + "\n"
	)
	for _, c := range []struct{ data, expr, want string }{
		{csv, `csv_field(cycle, "data", "Name")`, "ann|b, \"c\"\nd|ann"},
		{csv, `csv_field(cycle, "data", "0")`, "1|2|1"},
		{csv, `csv_field(cycle, "data", "2")`, "x||x"},
		{csv, `csv_field(cycle, "data", "9")`, "||"},
		{csv, `csv_row(cycle, "data")`, "1, ann ,x|2,\"b, \"\"c\"\"\nd\"|1, ann ,x"},
		{csv, `csv_row_count("data")`, "2|2|2"},
		{"id\n", `csv_row_count("data")`, "0|0|0"},
		{"a,A\n1,2\n", `csv_field(cycle, "data", "A")`, "2|2|2"},
		{"a\nx\n\"\"\ny\n", `csv_field(cycle, "data", "a")`, "x||y"},
		{"a\nx\ny; z\nw\n", `csv_field(cycle, "data", "a")`, "x|y; z|w"},
		{"a\nx; v\ny; z\n", `csv_field(cycle, "data", "a")`, "x; v|y; z|x; v"},
		{"a,b\n5\" disk,1\nx,2\n", `csv_field(cycle, "data", "a")`, `5" disk|x|5" disk`},
		{"a,b\nx,y,z\nu,v,w\n", `csv_field(cycle, "data", "a")`, "x|u|x"},
		{jsonl, `jsonl_field(cycle, "data", "a.b")`, `[1,2.5,{"c":"x\ny"}]||[1,2.5,{"c":"x\ny"}]`},
		{jsonl, `jsonl_field(cycle, "data", "a.b.2.c")`, "x\ny||x\ny"},
		{jsonl, `jsonl_field(cycle, "data", "0")`, "100.0||100.0"},
		{jsonl, `jsonl_row(1, "data")`, ` {"a": null} | {"a": null} | {"a": null} `},
		{jsonl, `jsonl_row_count("data")`, "2|2|2"},
		{"\ufeff{\"a\":1}\r\n \r\n{\"a\":2}", `jsonl_field(cycle, "data", "a")`, "1|2|1"},
		{"\ufeffa\r\n\r\n b \r\n", `file_line_at(cycle, "data")`, "a|| b "},
		{"\xff\xfea\x00\r\x00\n\x00\xe9\x00", `file_line_at(cycle, "data")`, "a|é|a"},
	} {
		data := besideData(t, c.data)
		eachEngine(t, func(t *testing.T, engine kernel.Option) {
			assert.Equal(t, c.want, firstRows(t, c.expr, data, engine), c.expr)
		})
	}
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	for name, text := range map[string]string{
		"BOM and CRLF":          "\ufeffname,n\r\nAnn,1\r\nBo,2\r\n",
		"CR":                    "name,n\rAnn,1\rBo,2",
		"quoted":                "\"n\", \"name\"\n\"1\", \"Ann\"\n\"2\", \"Bo\"\n",
		"decimal commas":        "n;name\n1,5;Ann\n2,5;Bo\n",
		"tabs":                  "x\tn\tname\n\t1\tAnn\n\t\tBo\n",
		"sep line":              "sep=|\nn|name\n1|Ann\n2|Bo\n",
		"blank rows":            "\n \nname,n\n\nAnn,1\n,\nBo,2\n , \n\n",
		"header case":           " NAME ,N\nAnn,1\nBo,2\n",
		"unnamed index":         ",name\n0,Ann\n1,Bo\n",
		"trailing separators":   "name,n,\nAnn,1,\nBo,2,\n",
		"title":                 "Staff\nname,n\nAnn,1\nBo,2\n",
		"title and blank":       "Staff\n\nname,city\nAnn,Oslo\nBo,Rome\n",
		"padded title":          "Staff;\nname;city\nAnn;Oslo\nBo;Rome\n",
		"title with a comma":    "Staff, by age\nAs of today\n\nname;n;x\nAnn;1;a\nBo;2;b\n",
		"title of two cells":    "Exported,2024-01-31,\nname,n,x\nAnn,1,a\nBo,2,b\n",
		"groups of columns":     "Who,,,Age\nname,a,b,n\nAnn,x,y,1\nBo,x,y,2\n",
		"title above years":     "Sales\n\nname,2023,2024\nAnn,1,2\nBo,3,4\n",
		"semicolons in a field": "name,tags\nAnn,a;b;c\nBo,d;e;f\n",
	} {
		got := firstRows(t, `csv_field(cycle, "data", "name") + csv_row_count("data")`, besideData(t, text))
		assert.Equal(t, "Ann2|Bo2|Ann2", got, name)
	}
}

func TestRefusedDataFiles(t *testing.T) {
	const field = `csv_field(cycle, "data", "name")`
	for _, c := range []struct{ data, expr, want string }{
		{"\nid,names\n1,x\n", field, "data: line 2: no column 'name' in the header 'id', 'names'; did you mean 'names'?"},
		{"Name,NAME\n1,2\n", field, "data: line 1: the column 'name' could be 'Name' or 'NAME'"},
		{"name\nAnn\nZo\xeb\n", field, "data: line 3 is not UTF-8"},
		{"n\x00a\x00", field, "data: line 1 is not UTF-8"},
		{"sep=,\nname,n\n\"Ann,1\nBo,2\n", field, "data: line 3: a quoted cell is not closed"},
		{"name,a;b\n1,2;3\n", field, "data: line 1: the separator could be ',' or ';'"},
		{"Staff\nname,city\nAnn,Oslo\n", `csv_row_count("data")`, "data: line 1 could be the header, or a title above the header in line 2"},
		{"```csv\nname,n\nAnn,1\n```\n", field, "data: line 1 opens a Markdown code block"},
		{strings.Repeat(",", 1<<20), field, "data: line 1 passes the limit of 1048576 cells"},
		{"name\n", field, "data: the file has no data rows"},
		{"", `file_line_at(cycle, "data")`, "data: the file has no data rows"},
		{"{}\n\n{a}\n", `jsonl_field(cycle, "data", "a")`, "data: line 3: bad JSON"},
		{"", `csv_row(cycle, ".")`, ".: not a regular file"},
	} {
		_, err := kernel.Compile("a := "+c.expr, besideData(t, c.data))
		assert.ErrorContains(t, err, c.want)
	}
}

func TestHugeDataFileIsRefused(t *testing.T) {
	dir := folderOf(t, map[string]string{"data": ""})
	require.NoError(t, os.Truncate(filepath.Join(dir, "data"), 256<<20+1))
	_, err := kernel.Compile(`a := csv_row(cycle, "data")`, programIn(dir))
	assert.ErrorContains(t, err, "limit of 256 MiB")
}

func TestDataIsSoughtBesideTheProgramFirst(t *testing.T) {
	t.Chdir(folderOf(t, map[string]string{"data": "far", "other": "here"}))
	program := besideData(t, "near")
	assert.Equal(t, "near|near|near", firstRows(t, `file_line_at(cycle, "data")`, program))
	assert.Equal(t, "here|here|here", firstRows(t, `file_line_at(cycle, "other")`, program))
	_, err := kernel.Compile(`a := file_line_at(cycle, "absent")`, program)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}
