package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

// asCommand, in the environment, makes the test binary act as pdrun.
const asCommand = "PDRUN_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	goleak.VerifyTestMain(m)
}

const sample = `input cycle: u64
extern step: u64 = 2
n := cycle * step
label := "row {n}"
`

type result struct {
	status         int
	stdout, stderr string
}

// pdrun runs a command line in process.
func pdrun(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	status := execute(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

// runSource runs src from stdin, with flags split at spaces.
func runSource(t *testing.T, src, flags string) result {
	t.Helper()
	return pdrun(t, src, strings.Fields("run - "+flags)...)
}

func tempFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func contents(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}
