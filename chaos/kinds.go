package chaos

import (
	"github.com/pdrun/pdrun/chaos/internal/history"
	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/chaos/internal/workloads"
)

// kinds lists the kinds of round. A round's seed, modulo their number, chooses its kind.
func kinds() []round.Kind {
	return []round.Kind{
		{Name: "histories", Play: history.Play},
		{Name: "workloads", Play: workloads.Play},
	}
}
