package chaos

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/chaos/internal/round"
)

const noFault = "none"

// TestMutants shows that the suite can fail: it runs it over each planted fault, and leaves the source alone.
func TestMutants(t *testing.T) {
	if os.Getenv("CHAOS_MUTANTS") != "1" {
		t.Skip("run by make chaos-mutants")
	}
	faults, suite := plantedFaults(), filepath.Join(t.TempDir(), "suite.exe")
	out, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-tags=chaos", "-vet=off", "-overlay="+plant(t, faults), "-o", suite).CombinedOutput()
	require.NoError(t, err, "%s", out)
	run := func(fault, limit string) ([]byte, error) {
		cmd := exec.CommandContext(t.Context(), suite, "-test.run=^TestOverPlantedFault$")
		cmd.Env = append(os.Environ(), "CHAOS_PLANTED="+fault, "CHAOS_TIME="+limit)
		return cmd.CombinedOutput()
	}
	out, err = run(noFault, "1s")
	require.NoError(t, err, "the build fails with no fault:\n%s", out)
	verdict := regexp.MustCompile(`guarantee broken: .* \(round of .*, seed \d+\)`)
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			out, err := run(f.name, cmp.Or(os.Getenv("CHAOS_TIME"), "1m"))
			require.Error(t, err, "the suite missed the fault")
			require.True(t, verdict.Match(out), "the suite failed, but not by a check:\n%.3000s", out)
			t.Logf("%s", verdict.Find(out))
		})
	}
}

// TestOverPlantedFault is what TestMutants runs. Over a fault it has less patience than Check, so that a hang costs less.
func TestOverPlantedFault(t *testing.T) {
	if os.Getenv("CHAOS_PLANTED") == "" {
		t.Skip("run by TestMutants")
	}
	limit, err := time.ParseDuration(os.Getenv("CHAOS_TIME"))
	require.NoError(t, err)
	host, err := round.NewHost(nil)
	require.NoError(t, err)
	if os.Getenv("CHAOS_PLANTED") != noFault {
		host.Patience = 6 * time.Second
	}
	_, err = play(t.Context(), host, kinds(), Config{Duration: limit})
	require.NoError(t, err)
}
