package postgres_test

import (
	"context"
	"os"

	"github.com/pdrun/pdrun/actors" //nolint:depguard // The example runs a workload as an embedder does.
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/postgres"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// A dry run shows what would be sent, and needs no server. For a real one, leave out DryRun and give the setting dsn.
func Example() {
	const source = `
params: {table: accounts, owner: O'Neil}
phases:
  pay:
    adapter: postgres
    ops:
      deposit:
        transaction:
          - UPDATE {table!} SET balance = balance + 5 WHERE owner = {owner}
          - INSERT INTO history VALUES ({cycle}, 'paid {owner}')
`
	d := postgres.New()
	w, err := workload.Load("example.yaml", []byte(source), workload.Options{
		Declarations: driver.Declarations(map[string]driver.Driver{"postgres": d}),
	})
	if err != nil {
		panic(err)
	}
	r, err := actors.Start(nil)
	if err != nil {
		panic(err)
	}
	defer r.Close()
	load := actors.Load{Workload: w, Drivers: map[string]driver.Driver{"postgres": d}, DryRun: os.Stdout}
	if _, err := r.RunWorkload(context.Background(), load); err != nil {
		panic(err)
	}
	// Output:
	// BEGIN
	// UPDATE accounts SET balance = balance + 5 WHERE owner = $1 -- $1 = 'O''Neil'
	// INSERT INTO history VALUES ($1, $2) -- $1 = '0', $2 = 'paid O''Neil'
	// COMMIT
}
