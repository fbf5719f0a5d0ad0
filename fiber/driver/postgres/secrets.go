package postgres

import (
	"errors"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

var (
	// strayAt finds a URL whose password would be cut short, so that its tail is looked up as a host or sent as a database.
	strayAt    = regexp.MustCompile(`^postgres(?:ql)?://[^@/]*[@/][^?]*@`)
	errStrayAt = errors.New("the setting 'dsn' has an '@' in its host or database: in a name or a password, write '@' as %40 and '/' as %2F")
)

// secrets gives the password of a dsn. If that cannot be parsed but seems to have one, all of it is secret.
func (d postgres) secrets(setting, dsn string) []string {
	if setting != "dsn" {
		return nil
	}
	if strayAt.MatchString(dsn) {
		return []string{dsn}
	}
	if d.bundle != nil { // pgconn would read this machine's files.
		if keys, ok := splitDSN(dsn); ok {
			return []string{keys["password"]}
		}
	} else if config, err := pgconn.ParseConfig(dsn); err == nil {
		return []string{config.Password}
	}
	if strings.Contains(dsn, "@") || strings.Contains(strings.ToLower(dsn), "pass") {
		return []string{dsn}
	}
	return nil
}
