package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// findPython gives the Python of the peers, and why a row that needs the modules is skipped, if it is.
func findPython(modules ...string) (path, skip string) {
	const probe = "import sys, importlib.util as u; assert all(map(u.find_spec, sys.argv[1:]))"
	path = cmp.Or(os.Getenv("PDRUN_PYTHON"), "python3")
	if exec.Command(path, append([]string{"-c", probe}, modules...)...).Run() != nil {
		skip = "needs " + strings.Join(modules, " and ") + ", for $PDRUN_PYTHON or python3"
	}
	return path, skip
}

// findTpchgen gives the path of tpchgen-cli, or else why a row that needs it is skipped.
func findTpchgen() (path, skip string) {
	beside, _ := exec.LookPath(filepath.Join(filepath.Dir(os.Getenv("PDRUN_PYTHON")), "tpchgen-cli"))
	onPath, _ := exec.LookPath("tpchgen-cli")
	if path = cmp.Or(beside, onPath); path == "" {
		skip = "needs tpchgen-cli, beside $PDRUN_PYTHON or on the PATH"
	}
	return path, skip
}
