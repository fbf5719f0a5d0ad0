package postgres

import (
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// FindSecrets gives the password of a dsn. If that cannot be parsed but seems to have one, all of it is secret.
func (d postgres) FindSecrets(setting, dsn string) []string {
	if setting != "dsn" {
		return nil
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
