package stdout_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/drivertest"
	"github.com/pdrun/pdrun/fiber/driver/stdout"
)

func TestConformance(t *testing.T) {
	terminal, err := os.Create(filepath.Join(t.TempDir(), "terminal"))
	require.NoError(t, err)
	defer terminal.Close()
	file := filepath.Join(t.TempDir(), "ops.txt")
	for path, settings := range map[string]map[string]string{terminal.Name(): nil, file: {"filename": file}} {
		require.NoError(t, drivertest.Check(t.Context(), drivertest.Config{
			Driver: stdout.New(terminal), Settings: settings, Op: `{stmt: "{token}"}`, Echoes: true,
			Received: func() ([]string, error) {
				text, err := os.ReadFile(path)
				return strings.Fields(string(text)), err
			},
		}))
	}
}
