package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/mysql/mysqltest"
	"github.com/pdrun/pdrun/fiber/driver/servertest"
)

func tpchColumn(name string) string {
	for pattern, typ := range map[string]string{
		`key$|size|qty|linenumber|shippriority`: "bigint", `date$`: "date", `price|acctbal|cost|discount|tax|quantity`: "decimal(15,2)",
	} {
		if regexp.MustCompile(pattern).MatchString(name) {
			return name + " " + typ + " NOT NULL"
		}
	}
	return name + " varchar(200) NOT NULL"
}

func TestMySQLHoldsWhatCSVDoes(t *testing.T) {
	servertest.Need(t, mysqltest.Missing())
	server, err := mysqltest.Start(mysqltest.Options{TLS: true})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Stop()) })
	exec := func(statements string) {
		_, err := server.DB.Exec(statements)
		require.NoError(t, err)
	}
	run := func(flags ...string) result {
		return pdrun(t, "", append([]string{"run", "../../testdata/examples/tpch.yaml", "scale=0.002"}, flags...)...)
	}
	folder := t.TempDir()
	require.Zero(t, run("--out", folder+"/", "--emit", "csv").status)
	files, err := filepath.Glob(folder + "/*.csv")
	require.NoError(t, err)
	require.Len(t, files, 8)
	want := map[string][]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		require.NoError(t, err)
		table := strings.TrimSuffix(filepath.Base(file), ".csv")
		query := fmt.Sprintf("SELECT concat_ws('|', %s) FROM %s", strings.Join(rows[0], ", "), table)
		for _, row := range rows[1:] {
			want[query] = append(want[query], strings.Join(row, "|"))
		}
		slices.Sort(want[query])
		var columns []string
		for _, name := range rows[0] {
			columns = append(columns, tpchColumn(name))
		}
		exec(fmt.Sprintf("CREATE TABLE %s (%s, KEY (%s))", table, strings.Join(columns, ", "), rows[0][0]))
	}
	exec(`ALTER TABLE lineitem ADD FOREIGN KEY (l_orderkey) REFERENCES orders (o_orderkey);
		ALTER TABLE orders ADD FOREIGN KEY (o_custkey) REFERENCES customer (c_custkey);
		ALTER TABLE customer ADD FOREIGN KEY (c_nationkey) REFERENCES nation (n_nationkey)`)

	load := func(flags ...string) {
		got := run(append([]string{"--out", server.DSN + "?ssl-mode=verify_identity&ssl-ca=" + server.CertFile}, flags...)...)
		require.Zero(t, got.status, got.stderr)
	}
	compare := func() {
		for query, lines := range want {
			rows, err := server.DB.Query(query)
			require.NoError(t, err)
			var got []string
			for rows.Next() {
				got = append(got, "")
				require.NoError(t, rows.Scan(&got[len(got)-1]))
			}
			require.NoError(t, rows.Err())
			slices.Sort(got)
			require.Len(t, got, len(lines), query)
			for i := range lines {
				require.Equal(t, lines[i], got[i])
			}
		}
	}
	load()
	compare()
	assert.Contains(t, run("--out", server.DSN).stderr, "add to them with --append")
	exec("SET GLOBAL local_infile = OFF")
	load("--truncate")
	compare()
	exec("DELETE FROM lineitem")
	load("--tables", "lineitem", "--shard", "1/2", "--append")
	load("--tables", "lineitem", "--shard", "0/2", "--append")
	compare()
}
