package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
)

const versionOneReport = "../../fiber/report/testdata/version1.json"

func TestReportShowSaysWhichRunItWas(t *testing.T) {
	t.Setenv("SHOP_CODE", "hunter3")
	file := tempFile(t, "shop.yaml", `params: {users: 7, password: hunter1, db: "postgres://me:hunter2@db/x", code: "env:SHOP_CODE", note: "<b>"}
phases: {browse: {rate: 100, cycles: 2, ops: {look: "look {users} {password} {db} {code} {note}"}}}`)
	saved, page := filepath.Join(t.TempDir(), "run.json"), filepath.Join(t.TempDir(), "run.html")
	ran := pdrun(t, "", "run", file, "users=8", "concurrency=2", "--report", saved)
	require.Equal(t, statusOK, ran.status, ran.stderr)
	text := contents(t, saved)
	started := gjson.Get(text, "started").Time()
	assert.False(t, started.IsZero() || gjson.Get(text, "phases.0.started").Time().Before(started))
	assert.InDelta(t, 100, gjson.Get(text, "phases.0.timeline.0.target_rate").Float(), 1e-6)

	shown := pdrun(t, "", "report", "show", saved, "--report", page)
	require.Equal(t, statusOK, shown.status, shown.stderr)
	assert.Regexp(t, `^verdict:  PASSED\nworkload: shop\nstarted:  20.* UTC\n`, shown.stdout)
	assert.Contains(t, shown.stdout, "code=***, concurrency=2, db=postgres://me:***@db/x, note=<b>, password=***, users=8\n")
	assert.Contains(t, contents(t, page), "note=&lt;b&gt;")
	assert.NotContains(t, text+contents(t, page), "hunter")

	assert.Equal(t, statusUsage, pdrun(t, "", "report", "show", saved, "--report", saved).status)
	assert.Equal(t, text, contents(t, saved))
}

func TestReportCompareSetsTheStatus(t *testing.T) {
	slower := strings.ReplaceAll(contents(t, versionOneReport), `"p99": 4.2`, `"p99": 5`)
	slower, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(slower) // as PowerShell saves it
	require.NoError(t, err)
	files := strings.NewReplacer("OLD", versionOneReport, "NEW", tempFile(t, "new.json", slower), "OTHER", tempFile(t, "x.json", `{"version":1}`))
	for line, want := range map[string]int{
		"compare OLD OLD --tolerance 0": statusOK, "compare NEW OLD": statusOK, "compare OLD NEW --tolerance 20%": statusOK,
		"compare OLD NEW": statusMissed, "compare OLD OTHER": statusFailure, "show OLD": statusOK,
		"compare OLD NEW --tolerance 20": statusUsage, "compare OLD NEW --tolerance NaN%": statusUsage,
		"compare OLD": statusUsage, "contrast OLD NEW": statusUsage, "": statusUsage,
	} {
		args := []string{"report"}
		for word := range strings.FieldsSeq(line) {
			args = append(args, files.Replace(word))
		}
		got := pdrun(t, "", args...)
		assert.Equal(t, want, got.status, "%s: %s", line, got.stderr)
	}
}
