package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// helpExample is a file in a help topic: from a comment that names it to the next, to a command, or to the prose.
var helpExample = regexp.MustCompile(`^  (?:#|//) (\w+\.(?:yaml|polydat))\n`)

func helpExamples(text string) map[string]string {
	files, name := map[string]string{}, ""
	for line := range strings.Lines(text) {
		if m := helpExample.FindStringSubmatch(line); m != nil {
			name = m[1]
		} else if strings.HasPrefix(line, "  pdrun ") || line != "\n" && line[0] != ' ' {
			name = ""
		}
		if name != "" {
			files[name] += strings.TrimPrefix(line, "  ")
		}
	}
	return files
}

func TestHelpTopicsHaveWorkingExamples(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("API_TOKEN", shopToken)
	assert.Equal(t, pdrun(t, "", "help", "workloads"), pdrun(t, "", "help", "workload"))
	for _, topic := range []string{"workloads", "language"} {
		assert.Contains(t, pdrun(t, "", "--help").stdout, "pdrun "+topic)
		files := helpExamples(pdrun(t, "", "help", topic).stdout)
		require.Len(t, files, map[string]int{"workloads": 4, "language": 3}[topic], topic)
		for name, text := range files {
			require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
		}
		for name := range files {
			got := pdrun(t, "", "check", name)
			assert.Equal(t, statusOK, got.status, name)
			assert.Empty(t, got.stderr, name)
		}
	}

	assert.Equal(t, result{}, pdrun(t, "", "run", "users.polydat", "--out", "users.parquet"))
	_, row, _ := strings.Cut(pdrun(t, "", "run", "users.polydat", "--cycles", "1").stdout, "\n")
	sent := pdrun(t, "", "run", "load.yaml", "--dry-run").stdout
	require.Contains(t, row, "user1@example.com")
	for value := range strings.SplitSeq(strings.TrimSpace(row), ",") {
		assert.Contains(t, sent, value, "the module gives the file and the database the same row")
	}
}

func TestAnUnknownTopicIsAUsageError(t *testing.T) {
	got := pdrun(t, "", "help", "metrics")
	assert.Equal(t, statusUsage, got.status)
	assert.Contains(t, got.stderr, "language or workloads")
	assert.Equal(t, statusOK, pdrun(t, "", "help").status)
}
