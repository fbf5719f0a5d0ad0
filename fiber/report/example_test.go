package report_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/pdrun/pdrun/fiber/report"
)

// A report that --report saved is read back, and judged again.
func ExampleReadJSON() {
	r, err := report.ReadJSON(strings.NewReader(`{"version": 1, "phases": [{"name": "browse", "coords": {"rate": 500},
		"thresholds": [{"rule": "p99 < 50ms", "held": true}],
		"ops": [{"name": "profile", "count": 12000, "response_ms": {"p99": 4.2}}]}]}`))
	if err != nil {
		log.Fatal(err)
	}
	for _, phase := range r.Phases {
		for _, op := range phase.Ops {
			fmt.Println(phase.Name, phase.Coords, op.Name, op.Count, op.Response.P99)
		}
	}
	fmt.Println("held:", r.Held())
	// Output:
	// browse rate=500 profile 12000 4.2
	// held: true
}
