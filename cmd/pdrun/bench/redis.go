package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/pdrun/pdrun/fiber/driver/redis/redistest"
)

const (
	redisClients, redisRequests, redisKeys = "50", "200000", "100000"
	// redisScript is what redis-benchmark -t set sends, over random keys.
	redisScript = `phases:
  set:
    adapter: redis
    concurrency: ` + redisClients + `
    cycles: ` + redisRequests + `
    ops:
      set: {command: [SET, "key:{100000000000 + hash(cycle) % ` + redisKeys + `}", xxx]}
`
)

// redisRows compare rates of commands, with the client on one core and the server on another.
func redisRows() group {
	r := row{
		name: "redis-set", work: "unpipelined SETs, 50 at once, on one core: redis-benchmark's time for each / ours", unit: "µs/request",
		target: target{timesFaster: 0.8}, runs: 3,
	}
	cores := allowedCores()
	for _, tool := range []string{"redis-server", "redis-benchmark", "taskset"} {
		if _, err := exec.LookPath(tool); err != nil || len(cores) < 2 {
			r.skip = "needs redis-server, redis-benchmark, taskset and two cores"
		}
	}
	r.prepare = func(b *builder) (sample, sample, error) {
		pdrun, err := b.build(repoRoot, "./cmd/pdrun", "")
		if err != nil {
			return nil, nil, err
		}
		file, client := filepath.Join(b.dir, "redis.yaml"), process{"taskset", "-c", cores[0]}
		ours := func(s *redistest.Server) (float64, error) {
			return pdrunRate(append(client, pdrun), file, "url="+s.URL)
		}
		peer := func(s *redistest.Server) (float64, error) { return redisBenchmarkRate(client, s) }
		return againstRedis(b.dir, cores[1], ours), againstRedis(b.dir, cores[1], peer), os.WriteFile(file, []byte(redisScript), 0o600)
	}
	return group{"redis", []row{r}}
}

// againstRedis gives the time for each request of a client, which gives its rate. Each run has a server of its own.
func againstRedis(dir, core string, client func(*redistest.Server) (float64, error)) sample {
	return func() (float64, error) {
		s, err := redistest.Start(dir)
		if err != nil {
			return 0, err
		}
		defer s.Stop()
		if err := (process{"taskset", "-a", "-p", "-c", core, strconv.Itoa(s.Pid)}).silently(); err != nil {
			return 0, err
		}
		rate, err := client(s)
		return 1e6 / rate, err
	}
}

func redisBenchmarkRate(pinned process, s *redistest.Server) (float64, error) {
	out, err := pinned.command("redis-benchmark", "-h", "127.0.0.1", "-p", strconv.Itoa(s.Port), "-t", "set", "--csv",
		"-c", redisClients, "-n", redisRequests, "-r", redisKeys).Output()
	if err != nil {
		return 0, err
	}
	rate := regexp.MustCompile(`"SET","([\d.]+)"`).FindSubmatch(out)
	if rate == nil {
		return 0, fmt.Errorf("redis-benchmark gave no rate: %s", out)
	}
	return strconv.ParseFloat(string(rate[1]), 64)
}
