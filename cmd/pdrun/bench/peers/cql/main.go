// Command cql writes and reads rows by key with Apache's driver for Cassandra, as one would by hand. Its arguments are the
// server's address, the number of clients and the number of ops.
package main

import (
	"log"
	"os"
	"strconv"
	"sync"
	"sync/atomic"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
)

func main() {
	clients, _ := strconv.Atoi(os.Args[2])
	ops, _ := strconv.ParseInt(os.Args[3], 10, 64)
	config := gocql.NewCluster(os.Args[1])
	config.Consistency, config.NumConns, config.WriteCoalesceWaitTime = gocql.LocalOne, 1, 0
	config.Metadata.CacheMode = gocql.KeyspaceOnly
	config.PoolConfig.HostSelectionPolicy = gocql.TokenAwareHostPolicy(gocql.RoundRobinHostPolicy())
	session, err := config.CreateSession()
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	var next atomic.Int64
	var working sync.WaitGroup
	for range clients {
		working.Go(func() {
			for n := next.Add(1) - 1; n < ops; n = next.Add(1) - 1 {
				if err := perform(session, n); err != nil {
					log.Fatal(err)
				}
			}
		})
	}
	working.Wait()
}

func perform(session *gocql.Session, n int64) error {
	key := "k" + strconv.FormatInt(n/2%1000, 10)
	if n%2 == 0 {
		return session.Query("INSERT INTO bench.pairs (key, value) VALUES (?, ?)", key, n).Exec()
	}
	return session.Query("SELECT value FROM bench.pairs WHERE key = ?", key).Exec()
}
