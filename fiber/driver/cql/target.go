package cql

import (
	"cmp"
	"crypto/tls"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/tlsfiles"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// target is a cluster, and how to connect to it.
type target struct {
	// hosts are parted by commas, and each has its port.
	hosts                          string
	port                           int
	keyspace, datacenter           string
	username, password             string
	connectTimeout, reconnectDelay time.Duration
	tls                            bool
	files                          tlsfiles.Files
	serverName                     string
}

// refusedSettings are those of nmbrs that the library has no way to follow.
func refusedSettings() []string {
	return []string{"cqldriver", "cql_trace", "trace_rate", "trace_log", "heartbeat_interval", "connection_idle_timeout", "reconnect_max_delay"}
}

func readTarget(op *workload.Op) (target, error) {
	given, at := op.Settings, op.Offset
	for _, name := range refusedSettings() {
		if given[name] != "" {
			return target{}, driver.Errorf(at, "the cql adapter does not support nmbrs's setting '%s'; leave it out", name)
		}
	}
	t := target{
		datacenter: given["datacenter"], username: given["username"], password: given["password"], serverName: given["server_name"],
	}
	var errs [8]error
	t.port, errs[0] = parsePort(at, cmp.Or(given["port"], "9042"))
	t.hosts, errs[1] = parseHosts(at, cmp.Or(given["hosts"], given["host"], "127.0.0.1"), t.port)
	t.keyspace, errs[2] = readKeyspace(op)
	t.connectTimeout, errs[3] = parseTime(at, "connect_timeout", cmp.Or(given["connect_timeout"], "5s"))
	t.reconnectDelay, errs[4] = parseTime(at, "reconnect_base_delay", cmp.Or(given["reconnect_base_delay"], "1s"))
	t.files, errs[5] = tlsfiles.Of(op)
	implied := t.files != tlsfiles.Files{} || t.serverName != ""
	t.tls, errs[6] = driver.ParseBool(at, "tls", cmp.Or(given["tls"], strconv.FormatBool(implied)))
	if t.username == "" && t.password != "" {
		errs[7] = driver.Errorf(at, "'password' needs 'username'")
	}
	return t, cmp.Or(errs[:]...)
}

func parsePort(at int, text string) (int, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return 0, driver.Errorf(at, "'port' must be a number from 1 to 65535, not '%s'", text)
	}
	return int(port), nil
}

func parseHosts(at int, text string, defaultPort int) (string, error) {
	hosts := strings.Split(text, ",")
	for i, entry := range hosts {
		host, port, err := net.SplitHostPort(strings.TrimSpace(entry))
		if err != nil {
			host, port = strings.Trim(entry, " []"), strconv.Itoa(defaultPort)
		}
		if _, err := parsePort(at, port); err != nil || host == "" || strings.ContainsAny(host, "/@ ") {
			// The text is not shown, as it may hold a password.
			return "", driver.Errorf(at, "'hosts' must be names or addresses parted by commas, such as db1,db2:9142")
		}
		hosts[i] = net.JoinHostPort(host, port)
	}
	return strings.Join(hosts, ","), nil
}

// readKeyspace gives the name as the server keeps it, which is in lower case unless it is quoted.
func readKeyspace(op *workload.Op) (string, error) {
	name, given := op.Settings["connect_keyspace"]
	if !given {
		name = op.Settings["keyspace"]
	}
	switch {
	case name != "" && (!isName([]byte(name)) || strings.Contains(name, ".")):
		return "", driver.Errorf(op.Offset, "'keyspace' must be a name of letters, digits and '_', not '%s'", name)
	case strings.HasPrefix(name, `"`):
		return strings.Trim(name, `"`), nil
	}
	return strings.ToLower(name), nil
}

// parseTime refuses a bare number, which is seconds to nmbrs and milliseconds to the other adapters.
func parseTime(at int, name, text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, driver.Errorf(at, "'%s' must be a time with a unit, such as 5s or 500ms, not '%s'", name, text)
	}
	return d, nil
}

// tlsConfig is nil for a target without TLS.
func (t target) tlsConfig(bundle *link.Bundle, at int) (config *tls.Config, err error) {
	if t.tls {
		if config, err = t.files.Config(bundle, at); err == nil {
			config.ServerName = t.serverName
		}
	}
	return config, err
}
