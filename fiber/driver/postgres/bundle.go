package postgres

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pdrun/pdrun/kernel/link"
)

// Option is an argument of [New].
type Option func(*postgres)

// WithBundle takes the PG* variables, and the files of sslrootcert, sslcert and sslkey, from b alone. What cannot come
// through a bundle is refused if it is named (a password file, a service, an encrypted key, a Unix socket), and has no
// default: so a host and a user must be given, and nothing in the home directory is read.
func WithBundle(b *link.Bundle) Option { return func(p *postgres) { p.bundle = b } }

// variables has each key that pgconn would take from the process's environment, with its variable and its default.
func variables() map[string][2]string {
	return map[string][2]string{
		"host": {"PGHOST"}, "port": {"PGPORT"}, "dbname": {"PGDATABASE"}, "user": {"PGUSER"}, "password": {"PGPASSWORD"},
		"passfile": {"PGPASSFILE"}, "service": {"PGSERVICE"}, "application_name": {"PGAPPNAME"}, "timezone": {"PGTZ"},
		"options": {"PGOPTIONS"}, "connect_timeout": {"PGCONNECT_TIMEOUT", "0"}, "sslmode": {"PGSSLMODE"},
		"sslkey": {"PGSSLKEY"}, "sslcert": {"PGSSLCERT"}, "sslcertmode": {"PGSSLCERTMODE", "allow"}, "sslsni": {"PGSSLSNI"},
		"sslrootcert": {"PGSSLROOTCERT"}, "sslpassword": {"PGSSLPASSWORD"}, "sslnegotiation": {"PGSSLNEGOTIATION"},
		"target_session_attrs": {"PGTARGETSESSIONATTRS", "any"}, "channel_binding": {"PGCHANNELBINDING"},
		"min_protocol_version": {"PGMINPROTOCOLVERSION"}, "max_protocol_version": {"PGMAXPROTOCOLVERSION"},
		"require_auth": {"PGREQUIREAUTH"},
	}
}

// bundledConfig gives pgconn a value for every key, which is the only way to keep it from using this machine's.
func bundledConfig(b *link.Bundle, dsn string) (*pgconn.Config, error) {
	keys, ok := splitDSN(dsn)
	if !ok {
		return nil, errDSN
	}
	for key, v := range variables() {
		if _, given := keys[key]; !given {
			text, _ := b.LookupEnv(v[0])
			keys[key] = cmp.Or(text, v[1])
		}
	}
	if err := refuseLocal(keys); err != nil {
		return nil, fmt.Errorf("the setting 'dsn' cannot go to workers: %w", err)
	}
	delete(keys, "service") // Even an empty one is looked up.
	secure, err := takeTLSFiles(b, keys)
	if err != nil {
		return nil, fmt.Errorf("the setting 'dsn': %w", err)
	}
	var text strings.Builder
	quote := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	for key, value := range keys {
		fmt.Fprintf(&text, "%s='%s' ", key, quote.Replace(value))
	}
	config, err := pgconn.ParseConfig(text.String())
	if err != nil {
		return nil, errDSN
	}
	for key, value := range config.RuntimeParams {
		if value == "" {
			delete(config.RuntimeParams, key)
		}
	}
	for _, f := range append([]*pgconn.FallbackConfig{{TLSConfig: config.TLSConfig}}, config.Fallbacks...) {
		if c := f.TLSConfig; c != nil {
			c.RootCAs, c.Certificates = cmp.Or(secure.RootCAs, c.RootCAs), secure.Certificates
		}
	}
	return config, nil
}

func refuseLocal(keys map[string]string) error {
	for _, key := range []string{"passfile", "service", "servicefile", "sslpassword"} {
		if keys[key] != "" {
			return fmt.Errorf("leave out %s, and its PG variable", key)
		}
	}
	for host := range strings.SplitSeq(keys["host"], ",") {
		if network, _ := pgconn.NetworkAddress(host, 0); host == "" || network != "tcp" {
			return errors.New("name a host, not a Unix socket")
		}
	}
	switch {
	case keys["user"] == "":
		return errors.New("name a user")
	case os.Getenv("PGSERVICE") != "": // No key keeps pgconn from reading that service's file.
		return errors.New("start this process without PGSERVICE")
	default:
		return nil
	}
}

// takeTLSFiles reads the files that the keys name, and clears those keys.
func takeTLSFiles(b *link.Bundle, keys map[string]string) (*tls.Config, error) {
	pem := map[string][]byte{}
	for _, key := range []string{"sslrootcert", "sslcert", "sslkey"} {
		if path := keys[key]; path != "" && (key != "sslrootcert" || path != "system") {
			var err error
			if pem[key], err = b.ReadFile(path); err != nil {
				return nil, fmt.Errorf("%s: %w", key, err)
			}
			keys[key] = ""
		}
	}
	config := &tls.Config{}
	if pem["sslrootcert"] != nil {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem["sslrootcert"]) {
			return nil, errors.New("sslrootcert holds no PEM certificate")
		}
		mode := cmp.Or(keys["sslmode"], "prefer")
		if mode == "require" || mode == "prefer" && keys["sslnegotiation"] == "direct" {
			keys["sslmode"] = "verify-ca" // as libpq does, given a root
		}
	}
	if (pem["sslcert"] != nil || pem["sslkey"] != nil) && keys["sslcertmode"] != "disable" {
		pair, err := tls.X509KeyPair(pem["sslcert"], pem["sslkey"])
		if err != nil {
			return nil, fmt.Errorf("sslcert and sslkey: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

var (
	dsnURL  = regexp.MustCompile(`^postgres(?:ql)?://(?:([^:@/]*)(?::([^@/]*))?@)?([^/?]*)/?([^?]*)\??(.*)$`)
	dsnPair = regexp.MustCompile(`(?s)^\s*([\w.]+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*)|$)`)
	dsnKey  = regexp.MustCompile(`^[\w.]+$`)
	escaped = regexp.MustCompile(`(?s)\\(.)`)
)

// splitDSN gives the keys of either form. pgconn has no way to do so without acting on them.
func splitDSN(dsn string) (keys map[string]string, ok bool) {
	keys, ok = map[string]string{}, true
	set := func(key, value string) {
		switch {
		case key == "database":
			key = "dbname"
		case key == "ssl" && value == "true":
			key, value = "sslmode", "require"
		}
		keys[key], ok = value, ok && dsnKey.MatchString(key)
	}
	parts := dsnURL.FindStringSubmatch(dsn)
	if parts == nil {
		for m := dsnPair.FindStringSubmatch(dsn); m != nil; m = dsnPair.FindStringSubmatch(dsn) {
			set(m[1], escaped.ReplaceAllString(m[2]+m[3], "$1"))
			dsn = dsn[len(m[0]):]
		}
		return keys, ok && dsn == ""
	}
	decode := func(key, text string) {
		value, err := url.PathUnescape(text)
		if ok = ok && err == nil; value != "" {
			set(key, value)
		}
	}
	var hosts, ports []string
	for address := range strings.SplitSeq(parts[3], ",") {
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			host = strings.Trim(address, "[]")
		}
		hosts, ports = append(hosts, host), append(ports, port)
	}
	decode("user", parts[1])
	decode("password", parts[2])
	decode("host", strings.Join(hosts, ","))
	decode("port", strings.Join(ports, ","))
	decode("dbname", parts[4])
	for pair := range strings.FieldsFuncSeq(parts[5], func(r rune) bool { return r == '&' }) {
		key, text, found := strings.Cut(pair, "=")
		ok = ok && found
		decode(key, text)
	}
	return keys, ok
}
