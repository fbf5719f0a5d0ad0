package actors

import (
	"github.com/pdrun/pdrun/actors/internal/parts"
	"github.com/pdrun/pdrun/fiber/report"
)

// MergeReports makes the report of a whole run from the parts that its shards gave, each under the name that errors are
// to call it by, such as that of its file. It merges their histograms, and judges the result as a run judges its own.
// A part that is missing, doubled or from another run is an error. A shard that failed is not: ask the report.
func MergeReports(named map[string]*report.Report) (*report.Report, error) { return parts.Merge(named) }
