// Crossvet is go vet for another system, as in GOOS=windows crossvet ./...
//
// It has the same analyzers, and reads tests too. But go vet first compiles every dependency for that system, which takes
// minutes, and this only checks their types.
package main

import (
	"golang.org/x/tools/go/analysis/multichecker"
	"golang.org/x/tools/go/analysis/suite/vet"
)

func main() { multichecker.Main(vet.Suite...) }
