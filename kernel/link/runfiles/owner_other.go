//go:build !unix

package runfiles

import (
	"io/fs"
	"os"
)

// copyOwner has nothing to do where a new file takes its access rules from its directory.
func copyOwner(*os.File, fs.FileInfo) {}
