package parquet_test

import (
	"bytes"
	"context"
	"fmt"

	pq "github.com/parquet-go/parquet-go"

	"github.com/pdrun/pdrun/actors" //nolint:depguard // An example is written as a host would write it.
	"github.com/pdrun/pdrun/fiber/emit/parquet"
)

func ExampleFormat() {
	rt, err := actors.Start(nil)
	if err != nil {
		panic(err)
	}
	defer func() { _ = rt.Close() }()
	users, err := rt.Root().Child("users", `
		input cycle: u64
		id := cycle + 100
		email := "user{id}@example.com"`)
	if err != nil {
		panic(err)
	}

	var file bytes.Buffer
	rows := actors.Rows{Cycles: 3, Columns: []string{"id", "email"}, Format: parquet.Format()}
	if _, err := users.Write(context.Background(), &file, rows); err != nil {
		panic(err)
	}

	// Any Parquet reader will do.
	type user struct {
		ID    uint64 `parquet:"id,optional"`
		Email string `parquet:"email,optional"`
	}
	got, err := pq.Read[user](bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		panic(err)
	}
	for _, u := range got {
		fmt.Println(u.ID, u.Email)
	}
	// Output:
	// 100 user100@example.com
	// 101 user101@example.com
	// 102 user102@example.com
}
