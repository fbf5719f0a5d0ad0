package chaos

import (
	"github.com/pdrun/pdrun/chaos/internal/history"
	"github.com/pdrun/pdrun/chaos/internal/online"
	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/chaos/internal/workloads"
)

// kinds lists the kinds of round. A round's seed, modulo their number, chooses its kind. Volume has three places, since it
// checks the most operations for its time.
func kinds() []round.Kind {
	volume := round.Kind{Name: "volume", Play: online.Volume}
	return []round.Kind{
		{Name: "histories", Play: history.Play},
		{Name: "workloads", Play: workloads.Play},
		volume,
		{Name: "first writes", Play: online.FirstWrites},
		{Name: "restarts", Play: online.Restarts},
		{Name: "watches", Play: online.Watches},
		{Name: "endings", Play: online.Endings},
		{Name: "data sets", Play: online.DataSets},
		{Name: "large chunks", Play: online.LargeChunks},
		volume,
		{Name: "structs", Play: online.Structs},
		{Name: "traversals", Play: online.Traversals},
		{Name: "bare trees", Play: online.BareTrees},
		{Name: "backlog", Play: online.Backlog},
		volume,
	}
}
