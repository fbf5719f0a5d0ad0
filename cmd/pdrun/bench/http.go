package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pdrun/pdrun/fiber/report"
)

const (
	httpConcurrency, httpDuration = "32", "2s"

	nginxConfig = `daemon off; master_process off; pid nginx.pid; events {}
http {
	access_log off; keepalive_requests 1000000000; default_type application/json;
	client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
	server { listen %s; location / { return 200 '{"id": 12345, "name": "Ada"}'; } }
}`
)

// httpRows compare rates of requests, with the client on one core and nginx on another.
func httpRows() group {
	r := row{
		name: "http-get", work: "GETs, 32 at once, on one core: wrk's time for each / ours", unit: "µs/request",
		target: target{timesFaster: 0.7}, runs: 3,
	}
	cores := allowedCores()
	for _, tool := range []string{"nginx", "wrk", "taskset"} {
		if _, err := exec.LookPath(tool); err != nil || len(cores) < 2 {
			r.skip = "needs nginx, wrk, taskset and two cores"
		}
	}
	r.prepare = func(b *builder) (sample, sample, error) {
		ours, err := b.build(repoRoot, "./cmd/pdrun", "")
		if err != nil {
			return nil, nil, err
		}
		// Only pdrun computes a path for each request.
		file, client := filepath.Join(b.dir, "http.yaml"), process{"taskset", "-c", cores[0]}
		source := fmt.Sprintf("phases:\n  get:\n    adapter: http\n    concurrency: %s\n    duration: %s\n"+
			"    ops: {user: {uri: '/users/{hash(cycle) %% 100000}'}}\n", httpConcurrency, httpDuration)
		return againstNginx(b.dir, cores[1], func(url string) (float64, error) { return pdrunRate(append(client, ours), file, "base_url="+url) }),
			againstNginx(b.dir, cores[1], func(url string) (float64, error) { return wrkRate(client, url) }),
			os.WriteFile(file, []byte(source), 0o600)
	}
	return group{"http", []row{r}}
}

// allowedCores gives the first two that this process may use, if Linux tells them.
func allowedCores() []string {
	status, _ := os.ReadFile("/proc/self/status") // Without it there are none.
	m := regexp.MustCompile(`Cpus_allowed_list:\s*(\d+)([-,])(\d+)`).FindStringSubmatch(string(status))
	if m == nil {
		return nil
	}
	return []string{m[1], m[3]}
}

// againstNginx gives the time for each request of a client, which gives its rate. Each run has a server of its own.
func againstNginx(dir, core string, client func(url string) (float64, error)) sample {
	return func() (float64, error) {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return 0, err
		}
		address, config := free.Addr().String(), filepath.Join(dir, "nginx.conf")
		if err := errors.Join(free.Close(), os.WriteFile(config, fmt.Appendf(nil, nginxConfig, address), 0o600)); err != nil {
			return 0, err
		}
		server := process{"taskset", "-c", core, "nginx", "-e", "stderr", "-p", dir, "-c", config}.command()
		if err := server.Start(); err != nil {
			return 0, err
		}
		defer func() { _, _ = server.Process.Kill(), server.Wait() }() // It has nothing to save.
		for range 500 {
			if conn, err := net.Dial("tcp", address); err == nil {
				_ = conn.Close() // Nothing was sent.
				rate, err := client("http://" + address)
				return 1e6 / rate, err
			}
			time.Sleep(10 * time.Millisecond)
		}
		return 0, errors.New("nginx did not start")
	}
}

func pdrunRate(pdrun process, file, server string) (float64, error) {
	cmd := pdrun.command("run", file, "--quiet", "--report", file+".json", server)
	cmd.Stderr = nil // A run's summary would break up the table.
	if out, err := cmd.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%w: %s", err, out)
	}
	text, err := os.ReadFile(file + ".json")
	if err != nil {
		return 0, err
	}
	var r report.Report
	if err := json.Unmarshal(text, &r); err != nil {
		return 0, err
	}
	if len(r.Phases) != 1 || r.Phases[0].Errors > 0 || r.Phases[0].AchievedRate == 0 {
		return 0, errors.New("pdrun's requests failed")
	}
	return r.Phases[0].AchievedRate, nil
}

func wrkRate(pinned process, url string) (float64, error) {
	out, err := pinned.command("wrk", "-t1", "-c"+httpConcurrency, "-d"+httpDuration, url+"/users/12345").Output()
	if err != nil {
		return 0, err
	}
	rate := regexp.MustCompile(`Requests/sec:\s*(\S+)`).FindSubmatch(out)
	if rate == nil || strings.Contains(string(out), "errors") || strings.Contains(string(out), "Non-2xx") {
		return 0, fmt.Errorf("wrk's requests failed: %s", out)
	}
	return strconv.ParseFloat(string(rate[1]), 64)
}
