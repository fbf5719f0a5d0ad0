package library

import "github.com/pdrun/pdrun/kernel/internal/library/datasets"

// datasetsSamples has only refusals, since no function of the family has a column form of its own. The kernel's tests
// compare the engines on real files.
func datasetsSamples() samples {
	all := samples{}
	for _, d := range datasets.Family().Decls {
		all[d.Name] = []sample{with("absent", "").refused("no data set 'absent'"), with("https://example.com/set", "").refused("is a URL")}
	}
	return all
}
