package kernel_test

import (
	"fmt"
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
func folderOf(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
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
	rows := make([]string, 3)
	for i := range rows {
		st.SetInputs(uint64(i))
		v, err := st.Pull("a")
		require.NoError(t, err)
		assert.Equal(t, v, batch.Value(0, i))
		if rows[i] = v.String(); v.IsNone() {
			rows[i] = "None"
		}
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
		{csv, `csv_row(cycle, "data")`, "1, ann ,x|2,\"b, \"\"c\"\"\nd\"|1, ann ,x"},
		{csv, `csv_row_count("data")`, "2|2|2"},
		{"id\n", `csv_row_count("data")`, "0|0|0"},
		{"a,A\n1,2\n", `csv_field(cycle, "data", "A")`, "2|2|2"},
		{"a\nx\n\"\"\ny\n", `csv_field(cycle, "data", "a")`, "x||y"},
		{"a\nx\ny; z\nw\n", `csv_field(cycle, "data", "a")`, "x|y; z|w"},
		{"a\nx; v\ny; z\n", `csv_field(cycle, "data", "a")`, "x; v|y; z|x; v"},
		{"a,b\n5\" disk,1\nx,2\n", `csv_field(cycle, "data", "a")`, `5" disk|x|5" disk`},
		{"a,b,c\n\"x\ny\", \" z \", w \n", `csv_field(cycle, "data", "b") + csv_field(cycle, "data", "c")`, " z w| z w| z w"},
		{"price\n1,50\n2,75\n", `csv_field(cycle, "data", "price", ";")`, "1,50|2,75|1,50"},
		{"a b\n1 2\n3 4\n", `csv_field(cycle, "data", "b", " ") + csv_row_count("data", " ")`, "22|42|22"},
		{"Our words\n\nword\nx\ny\n", `csv_field(cycle, "data", "word")`, "x|y|x"},
		{"# Source: us\nword\nx\ny\n", `csv_field(cycle, "data", "word")`, "x|y|x"},
		{"Our words\n\nx\ny\n", `csv_field(cycle, "data", "Our words")`, "x|y|x"},
		{"a,a\n1,2\n", `csv_field(cycle, "data", "1")`, "2|2|2"},
		{"tags\nx|v\ny|z\n", `csv_field(cycle, "data", "tags")`, "x|v|y|z|x|v"},
		{"7,x\n8,y\n", `csv_field(cycle, "data", "1", "", "all")`, "x|y|x"},
		{"a,w\n,kg\nx,1\ny,2\nTotal,3\n", `csv_field(cycle, "data", "w", ",", "1..-1")`, "1|2|1"},
		{"a,w\n,kg\nx,1\nTotal,1\n", `csv_field(cycle, "data", "w", ",", "0..end")`, "kg|1|1"},
		{"a,w\nx,1\ny,2\nz,3,4\n", `csv_row(cycle, "data", "", "..2")`, "x,1|y,2|x,1"},
		{jsonl, `jsonl_field(cycle, "data", "a.b")`, `[1,2.50,{"c":"x\ny"}]|None|[1,2.50,{"c":"x\ny"}]`},
		{jsonl, `jsonl_field(cycle, "data", "a.b.2.c")`, "x\ny|None|x\ny"},
		{jsonl, `jsonl_field(cycle, "data", "0")`, "1e2|None|1e2"},
		{`{"a":12345678901234567.89}` + "\n" + `{"a":null}` + "\n" + `{"a":""}`, `jsonl_field(cycle, "data", "a")`, "12345678901234567.89|None|"},
		{`{"a.b":{"c":1}}` + "\n" + `{"a":{"b.c":2}}`, `jsonl_field(cycle, "data", "a.b.c")`, "1|2|1"},
		{`{"a.b":1,"a":{"b":2}}`, `jsonl_field(cycle, "data", "a.b") + jsonl_field(cycle, "data", "a\\.b")`, "21|21|21"},
		{`{"\u00e9":0,"é":["\u00e9\/"]}`, `jsonl_field(cycle, "data", "é")`, `["é/"]|["é/"]|["é/"]`},
		{"a\nb\n\n \n", `file_line_at(cycle, "data")`, "a|b|a"},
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
		"bars":                  "n|name\n1,5|Ann\n2,5|Bo\n",
		"padded rows":           "name,n\nAnn,1,\nBo,2,\n",
		"empty cells left out":  "name,n,x\nAnn,1,a\nBo,2\n",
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
		{"price\n1,50\n2,75\n", `csv_field(cycle, "data", "price")`, "data: line 2 has 2 cells, but line 1 has 1"},
		{"name\nLee, Bo\nNg, Al\n", field, "data: line 1 could be the header"},
		{"name,name\n1,2\n", field, `give its position, "0" or "1"`},
		{"a,b\n1,2\n", `csv_field(cycle, "data", "2")`, `no column '2': the positions are "0" to "1"`},
		{"id:name\n1:x\n", field, "give the call their separator"},
		{"name\nx\n", `csv_row_count("data", "1..")`, "the separator is one character"},
		{"name\nx\n", `csv_row_count("data", "", "2")`, "the rows are a range"},
		{"name\nx\n", `csv_row_count("data", "", "..2")`, `the rows "..2" are not among the 1 below the header`},
		{`{"user":{"name":1}}`, `jsonl_field(cycle, "data", "user.nam")`, "no line has the path 'user.nam'; 'user' has 'name'; did you mean 'name'?"},
		{`{"a":1}`, `jsonl_field(cycle, "data", "a.b")`, "no line has the path 'a.b'; 'a' has no keys"},
		{"{\n\"a\": 1\n}\n", `jsonl_row_count("data")`, "data: line 1: bad JSON"},
		{"name\n", field, "data: the file has no data rows"},
		{"", `file_line_at(cycle, "data")`, "data: the file has no data rows"},
		{"{}\n\n{a}\n", `jsonl_field(cycle, "data", "a")`, "data: line 3: bad JSON"},
		{"", `csv_row(cycle, ".")`, ".: not a regular file"},
	} {
		_, err := kernel.Compile("a := "+c.expr, besideData(t, c.data))
		assert.ErrorContains(t, err, c.want)
	}
}

func TestEveryCSVFunctionRefusesRowsThatAreNotData(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\nx,y,z\nu,v,w\n":                         "line 2 has 3 cells, but line 1 has 2",
		"a,b,c\nx,1,\ny,1,50,\nz,2,\n":                "line 3 has 4 cells",
		"a,w\n,kg\nx,1\ny,2\n":                        `line 2 looks like a row of units, not data; say which rows are data by ending the call with ",", "1.." (or "0.."`,
		"a;v\ntext;km/h\nx;1,5\ny;2\n":                "line 2 looks like a row of units",
		"t,d\ns,m\n1,2\n":                             "line 2 looks like a row of units",
		"a,n\n,boxes\nx,1\ny,2\n":                     "line 2 looks like a row of units",
		"|a|b|\n|---|---|\n|x|y|\n":                   "line 2 looks like a ruled line",
		"a,n\nx,1\ny,2\nTotal,3\n":                    `line 4 looks like a total, not data; say which rows are data by ending the call with ",", "..-1" (or "..end"`,
		"a;n\nx;1.000,10 €\ny;2,20 €\nSum;1.002,30 €": "line 4 looks like a total",
		"a,n\nx,0.33\ny,0.33\nz,0.33\n,1.00\n":        "line 5 looks like a total",
		"a,n\nTotal,3\nx,1\ny,2\n":                    "line 2 looks like a total",
		"a,n\n,(g)\nx,1\ny,2\nTOTAL,3\n":              `"1..-1"`,
		"a,n\nx,1\ny,2\nTotal,3\n\nSource: us\n":      `"..-2"`,
		"a,n\nx,1\ny,2\n,\nSource: us,\n":             "line 5 looks like a note",
		"a,b,c\nx,1,2\ny,3,4\nz,5":                    "line 4 looks like a row that was cut off",
		"a,b\nx,y\na,b\nu,v\n":                        "line 3 repeats the header",
		"Our words\n\nword\nx\ny\n":                   "line 1 could be the header, or a title above the header in line 3",
		"1,Ann\n2,Bo\n":                               "line 1 looks like data, not a header",
	} {
		for _, expr := range []string{`csv_field(cycle, "data", "0")`, `csv_row(cycle, "data")`, `csv_row_count("data")`} {
			_, err := kernel.Compile("a := "+expr, besideData(t, text))
			assert.ErrorContains(t, err, want, expr)
		}
	}
}

func TestOrdinaryRowsAreData(t *testing.T) {
	for _, text := range []string{
		"firm,n\nShell,1\nBP,2\nTotal,4\n", "a,n\nx,1\ny,2\nz,3\n", "a,n\nx,0\ny,0\nTotal,0\n", "word\npart\nhalf\ntotal\n",
		"a,n\nx,NA\ny,1\nz,2\n", "a,n\n,\"n/a\"\ny,1\nz,2\n", "a,size\nx,L\ny,40\nz,42\n", "a,n\nx,absent\ny,1\nz,2\n",
		"unit,name\nkg,mass\nm,length\ns,time\n", "a,b\nx,1\ny,2\nz\n", "a,b\nx,1\ny,2\nNew York,\n",
		"0,1\n5,6\n7,8\n9,9\n", "2023,2024\n5,6\n7,8\n9,9\n", "size,10,20\n1,2,3\n4,5,6\n5,7,9\n",
	} {
		assert.Equal(t, "3|3|3", firstRows(t, `csv_row_count("data")`, besideData(t, text)), text)
	}
}

func TestEachStartReadsAFileThatHasChanged(t *testing.T) {
	dir := folderOf(t, map[string]string{"data": ""})
	program, err := kernel.Compile("extern file: str = \"data\"\na := file_line_at(0, file)", programIn(dir))
	require.NoError(t, err)
	for _, text := range []string{"old", "new", "newer"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "data"), []byte(text), 0o600))
		st, err := program.NewState()
		require.NoError(t, err)
		assert.Equal(t, text, shown(t, st, "a"))
	}
}

func BenchmarkCompileWideCSV(b *testing.B) {
	var src, header strings.Builder
	for i := range 200 {
		fmt.Fprintf(&src, "c%d := csv_field(cycle, \"data\", \"c%[1]d\")\n", i)
		fmt.Fprintf(&header, "c%d,", i)
	}
	dir := folderOf(b, map[string]string{"data": header.String() + strings.Repeat("\n"+strings.Repeat("1234,", 200), 3000)})
	for b.Loop() {
		_, err := kernel.Compile(src.String(), programIn(dir))
		require.NoError(b, err)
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
