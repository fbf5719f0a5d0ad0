// Package library is the registry of the built-in functions and the standard modules. Each family of functions is a
// package beneath it.
//
// To add a function, put its fn.Decl in a Family, and any constants to try it with in samples_*_test.go here. Every engine
// and the reference page then have it, and the tests hold its column form to its scalar body.
package library

import (
	"embed"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library/ambient"
	"github.com/pdrun/pdrun/kernel/internal/library/arith"
	"github.com/pdrun/pdrun/kernel/internal/library/binary"
	"github.com/pdrun/pdrun/kernel/internal/library/compare"
	"github.com/pdrun/pdrun/kernel/internal/library/convert"
	"github.com/pdrun/pdrun/kernel/internal/library/datasets"
	"github.com/pdrun/pdrun/kernel/internal/library/datetime"
	"github.com/pdrun/pdrun/kernel/internal/library/diagnostic"
	"github.com/pdrun/pdrun/kernel/internal/library/draws"
	"github.com/pdrun/pdrun/kernel/internal/library/encoding"
	"github.com/pdrun/pdrun/kernel/internal/library/files"
	"github.com/pdrun/pdrun/kernel/internal/library/floats"
	"github.com/pdrun/pdrun/kernel/internal/library/hashing"
	"github.com/pdrun/pdrun/kernel/internal/library/jsonfn"
	"github.com/pdrun/pdrun/kernel/internal/library/maths"
	"github.com/pdrun/pdrun/kernel/internal/library/noise"
	"github.com/pdrun/pdrun/kernel/internal/library/partitions"
	"github.com/pdrun/pdrun/kernel/internal/library/pattern"
	"github.com/pdrun/pdrun/kernel/internal/library/permute"
	"github.com/pdrun/pdrun/kernel/internal/library/realdata"
	"github.com/pdrun/pdrun/kernel/internal/library/registers"
	"github.com/pdrun/pdrun/kernel/internal/library/text"
	"github.com/pdrun/pdrun/kernel/internal/library/vectors"
	"github.com/pdrun/pdrun/kernel/internal/library/weighted"
)

//go:embed standard/*.polydat
var standard embed.FS

// Families lists the built-in functions in the order of the reference page.
func Families() []fn.Family {
	return []fn.Family{
		arith.Family(),
		floats.Family(),
		compare.Family(),
		hashing.Family(),
		permute.Family(),
		noise.Family(),
		text.Family(),
		text.Lists(),
		weighted.Family(),
		draws.Family(),
		datetime.Family(),
		binary.Family(),
		jsonfn.Family(),
		pattern.Family(),
		vectors.Family(),
		registers.Family(),
		partitions.Family(),
		realdata.Family(),
		realdata.People(),
		files.Family(),
		datasets.Family(),
		encoding.Family(),
		maths.Family(),
		convert.Family(),
		ambient.Family(),
		diagnostic.Family(),
	}
}

var byName = sync.OnceValue(func() map[string]*fn.Decl {
	decls := map[string]*fn.Decl{}
	for _, family := range Families() {
		for i := range family.Decls {
			decls[family.Decls[i].Name] = &family.Decls[i]
		}
	}
	return decls
})

// Lookup finds a built-in function, or gives nil. The declaration is shared and must not be changed.
func Lookup(name string) *fn.Decl { return byName()[name] }

// Names lists the built-in functions in alphabetical order.
func Names() []string { return slices.Sorted(maps.Keys(byName())) }

// Standard gives the sources of the standard modules.
func Standard() []*diag.File {
	const dir = "standard"
	entries, _ := standard.ReadDir(dir) // Reading what the build embedded cannot fail.
	files := make([]*diag.File, len(entries))
	for i, entry := range entries {
		name := path.Join(dir, entry.Name())
		text, _ := standard.ReadFile(name)
		files[i] = &diag.File{Name: name, Text: string(text)}
	}
	return files
}
