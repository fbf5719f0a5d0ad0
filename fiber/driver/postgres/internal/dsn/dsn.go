// Package dsn reads a connection string, and keeps its password out of every error.
package dsn

import (
	"errors"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

var (
	// ErrInvalid stands for the parser's own message, which quotes the text, and cannot always find the password in it to mask.
	ErrInvalid = errors.New("is not valid: write postgres://user:password@host:port/database, " +
		"percent-encoded, or host=... user=... dbname=...; check its options and the files that they name too")
	// ErrStrayAt is the error of a text for which [HasStrayAt] holds.
	ErrStrayAt = errors.New("has an '@' in its host or database: in a name or a password, write '@' as %40 and '/' as %2F")

	strayAt = regexp.MustCompile(`^postgres(?:ql)?://[^@/]*[@/][^?]*@`)
)

// HasStrayAt finds a URL whose password would be cut short, so that its tail is looked up as a host or sent as a database.
func HasStrayAt(text string) bool { return strayAt.MatchString(text) }

// Parse reads a URL or a keyword/value string. Its error reads on from a subject, such as "the database's address".
func Parse(text string) (*pgconn.Config, error) {
	if text = strings.TrimSpace(text); HasStrayAt(text) {
		return nil, ErrStrayAt
	}
	config, err := pgconn.ParseConfig(text)
	if err != nil {
		return nil, ErrInvalid
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	return config, nil
}
