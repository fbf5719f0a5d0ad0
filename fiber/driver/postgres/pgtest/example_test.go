package pgtest_test

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pdrun/pdrun/fiber/driver/postgres/pgtest"
)

func Example() {
	cluster, err := pgtest.Start()
	if err != nil {
		panic(err)
	}
	defer func() { fmt.Println("stopped:", cluster.Stop() == nil) }()

	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, cluster.DSN)
	if err != nil {
		panic(err)
	}
	defer conn.Close(ctx)
	fmt.Println(conn.ParameterStatus("server_encoding"), conn.ParameterStatus("TimeZone"))
	// Output:
	// UTF8 UTC
	// stopped: true
}
