package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/postgres/pgtest"
	"github.com/pdrun/pdrun/fiber/driver/servertest"
)

// postgresProgram finds one of PostgreSQL's programs. Without it the test is skipped, or in CI fails.
func postgresProgram(t *testing.T, name string) string {
	t.Helper()
	path, err := pgtest.Program(name)
	servertest.Need(t, err)
	return path
}

// startPostgres starts a cluster that lasts as long as the test.
func startPostgres(t *testing.T) *pgtest.Cluster {
	t.Helper()
	postgresProgram(t, "initdb")
	cluster, err := pgtest.Start()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, cluster.Stop()) })
	return cluster
}

// startPostgresWithSQL also gives a function that runs SQL through psql, and returns what that prints.
func startPostgresWithSQL(t *testing.T) (*pgtest.Cluster, func(text string) string) {
	t.Helper()
	psql := postgresProgram(t, "psql")
	cluster := startPostgres(t)
	return cluster, func(text string) string {
		out, err := exec.Command(psql, "-XqAt", cluster.DSN, "-c", text).CombinedOutput()
		require.NoError(t, err, string(out))
		return strings.TrimSpace(string(out))
	}
}
