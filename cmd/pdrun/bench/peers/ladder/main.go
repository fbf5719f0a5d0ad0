// Command ladder writes ROWS rows of the ladder as CSV, with strconv.AppendUint and one reused buffer.
package main

import (
	"log"
	"os"
	"strconv"

	"github.com/pdrun/pdrun/cmd/pdrun/bench/internal/ladder"
)

func main() {
	rows, err := strconv.ParseUint(os.Args[len(os.Args)-1], 10, 64)
	if err != nil {
		log.Fatal("usage: ladder ROWS")
	}
	var c ladder.Columns
	buf := append(make([]byte, 0, 128<<10), "account_id,shard,payload_class,event_token\n"...)
	for start := uint64(0); start < rows; start += ladder.Rows {
		c.Fill(start, ladder.TenantSeed, ladder.OperationSeed)
		for i := range min(ladder.Rows, rows-start) {
			buf = append(strconv.AppendUint(buf, c[0][i], 10), ',')
			buf = append(strconv.AppendUint(buf, c[1][i], 10), ',')
			buf = append(strconv.AppendUint(buf, c[2][i], 10), ',')
			buf = append(strconv.AppendUint(buf, c[3][i], 10), '\n')
		}
		if len(buf) >= 64<<10 {
			write(buf)
			buf = buf[:0]
		}
	}
	write(buf)
}

func write(buf []byte) {
	if _, err := os.Stdout.Write(buf); err != nil {
		log.Fatal(err)
	}
}
