// Command vegeta sends GET requests with vegeta's library, unpaced, and keeps its metrics.
// Its arguments are the URL, the number of workers and the duration.
package main

import (
	"log"
	"os"
	"strconv"
	"time"

	vegeta "github.com/tsenart/vegeta/v12/lib"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: vegeta URL WORKERS DURATION")
	}
	workers, err := strconv.ParseUint(os.Args[2], 10, 64)
	if err != nil {
		log.Fatal(err)
	}
	duration, err := time.ParseDuration(os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	attacker := vegeta.NewAttacker(vegeta.Workers(workers), vegeta.MaxWorkers(workers), vegeta.Proxy(nil))
	target := vegeta.NewStaticTargeter(vegeta.Target{Method: "GET", URL: os.Args[1]})
	var metrics vegeta.Metrics
	for result := range attacker.Attack(target, vegeta.Rate{}, duration, "") {
		metrics.Add(result)
	}
	if metrics.Close(); metrics.Success < 1 {
		log.Fatal("some requests failed: ", metrics.Errors)
	}
}
