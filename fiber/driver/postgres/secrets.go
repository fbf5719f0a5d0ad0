package postgres

import (
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pdrun/pdrun/fiber/driver/postgres/internal/dsn"
)

// secrets gives the password of a dsn. If that cannot be parsed but seems to have one, all of it is secret.
func (d postgres) secrets(setting, text string) []string {
	if setting != "dsn" {
		return nil
	}
	if dsn.HasStrayAt(text) {
		return []string{text}
	}
	if d.bundle != nil { // pgconn would read this machine's files.
		if keys, ok := splitDSN(text); ok {
			return []string{keys["password"]}
		}
	} else if config, err := pgconn.ParseConfig(text); err == nil {
		return []string{config.Password}
	}
	if strings.Contains(text, "@") || strings.Contains(strings.ToLower(text), "pass") {
		return []string{text}
	}
	return nil
}
