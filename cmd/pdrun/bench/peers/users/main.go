// Command users writes ROWS rows like those of testdata/bench/users.polydat, with gofakeit and encoding/csv.
// It takes gofakeit's quickest ways: no lock, no templates, and plain comparisons for weighted choices.
package main

import (
	"bufio"
	"encoding/csv"
	"log"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/brianvoe/gofakeit/v7"
)

func main() {
	rows, err := strconv.Atoi(os.Args[len(os.Args)-1])
	if err != nil {
		log.Fatal("usage: users ROWS")
	}
	fake := gofakeit.NewFaker(rand.NewPCG(1, 2), false)
	from, to := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2024, 12, 31, 0, 0, 0, 0, time.UTC)
	w := csv.NewWriter(bufio.NewWriterSize(os.Stdout, 64<<10))
	record := []string{"user_id", "uuid", "handle", "email", "age", "plan", "verified", "created"}
	err = w.Write(record)
	for i := 0; i < rows && err == nil; i++ {
		id := fake.Number(1, 10_000_000)
		handle := strings.ToLower(fake.LetterN(uint(fake.Number(5, 10))))
		domain := choose(fake.IntN(100), 60, 25, "example.com", "example.org", "example.net")
		record = append(record[:0],
			strconv.Itoa(id),
			fake.UUID(),
			handle,
			handle+strconv.Itoa(id%100)+"@"+domain,
			strconv.Itoa(fake.Number(18, 79)),
			choose(fake.IntN(100), 80, 15, "free", "plus", "team"),
			strconv.FormatBool(fake.IntN(100) < 85),
			fake.DateRange(from, to).Format("2006-01-02T15:04:05.000Z"),
		)
		err = w.Write(record)
	}
	if w.Flush(); w.Error() != nil {
		log.Fatal(w.Error())
	}
}

func choose(percentile, shareA, shareB int, a, b, rest string) string {
	switch {
	case percentile < shareA:
		return a
	case percentile < shareA+shareB:
		return b
	default:
		return rest
	}
}
