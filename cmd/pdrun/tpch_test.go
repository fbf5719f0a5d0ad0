package main

import (
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/servertest"
)

// tpchgen finds tpchgen-cli beside $PDRUN_PYTHON, or else on the PATH.
func tpchgen(t *testing.T) string {
	t.Helper()
	const name = "tpchgen-cli"
	if beside, err := exec.LookPath(filepath.Join(filepath.Dir(os.Getenv("PDRUN_PYTHON")), name)); err == nil {
		return beside
	}
	servertest.NeedProgram(t, name)
	return name
}

func records(t *testing.T, path string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(contents(t, path))).ReadAll()
	require.NoError(t, err)
	return rows
}

func TestTPCHExampleEqualsTpchgen(t *testing.T) {
	// The last of its 339 customers buys nothing, so the orders that draw that key must step back. As a float, it gives
	// just under 452 parts.
	const scale = "0.00226"
	ours, theirs := t.TempDir(), t.TempDir()
	out, err := exec.Command(tpchgen(t), "csv", "--scale-factor", scale, "--output-dir", theirs).CombinedOutput()
	require.NoError(t, err, string(out))
	mustRun(t, "", "run", examples+"tpch.yaml", "scale="+scale, "--out", ours+"/", "--emit", "csv")

	for _, table := range strings.Fields("region nation supplier customer part partsupp orders lineitem") {
		got, want := records(t, filepath.Join(ours, table+".csv")), records(t, filepath.Join(theirs, table+".csv"))
		require.Equal(t, want[0], got[0])
		require.Equal(t, len(want), len(got), table) //nolint:testifylint // Len would print the table.
		comment, quantity := len(want[0])-1, slices.Index(want[0], "l_quantity")
		for i := 1; i < len(want); i++ {
			if quantity >= 0 {
				want[i][quantity] += ".00" // It is a decimal, which tpchgen-cli writes to CSV as an integer.
			}
			require.Equal(t, want[i][:comment], got[i][:comment], "%s, row %d", table, i)
			require.Len(t, got[i][comment], len(want[i][comment]), "%s, row %d", table, i)
		}
	}
}
