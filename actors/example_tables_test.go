package actors_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func ExampleScope_OpenTables() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	file, err := workload.Load("league.yaml", []byte(`
tables:
  teams:
    rows: "{size}"
    bindings: |
      id := cycle + 1
  players:
    per: teams
    rows: "{teams.id}"
    bindings: |
      team := teams.id
      shirt := 7 + cycle
`), workload.Options{})
	check(err)
	rt, err := actors.Start(map[string]any{"size": 2})
	check(err)
	defer rt.Close()

	tables, err := rt.Root().OpenTables("league", actors.Load{Workload: file})
	check(err)
	defer tables.Close()
	players, err := tables.Table("players")
	check(err)

	type player struct{ Team, Shirt int }
	for p, err := range actors.RowsOf[player](context.Background(), players.Scope, actors.Rows{}) {
		check(err)
		fmt.Printf("%s %+v\n", players.Path(), p)
	}
	// Output:
	// /league/players {Team:1 Shirt:7}
	// /league/players {Team:2 Shirt:7}
	// /league/players {Team:2 Shirt:8}
}
