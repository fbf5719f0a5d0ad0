// Package dsn reads the address of a MySQL or MariaDB server, and keeps its password out of every error.
package dsn

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

// errInvalid stands for the parsers' own messages, which quote the text.
var errInvalid = errors.New("is not valid: write mysql://user:password@host:port/database, percent-encoded " +
	"('@' as %40 and '/' as %2F), or user:password@tcp(host:port)/database; check its options too")

// strictMode makes an error of a value that does not fit its column, and keeps a key of 0, which is the first cycle's.
const strictMode = "'STRICT_ALL_TABLES,NO_ZERO_DATE,NO_ZERO_IN_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION,NO_AUTO_VALUE_ON_ZERO'"

var (
	optionName = regexp.MustCompile(`^[A-Za-z][\w.-]*$`)
	// otherQuoting finds the modes in which the server would not read quotes as pdrun does.
	otherQuoting = regexp.MustCompile(`(?i)ANSI|NO_BACKSLASH_ESCAPES|ORACLE|MSSQL|DB2|MAXDB|POSTGRESQL`)
)

// Parse reads a mysql:// or mariadb:// URL, or the library's own form. ReadFile reads the files that [Files] names. Its
// error reads on from a subject, such as "the database's address".
//
// The session is in UTC, utf8mb4, strict mode and autocommit. An UPDATE counts the rows that it matched. TLS is used if
// the server offers it, the library logs nothing, and the server gets no local file.
func Parse(text string, readFile func(string) ([]byte, error)) (*mysql.Config, error) {
	config, options, ok := split(text)
	if !ok {
		return nil, errInvalid
	}
	secure := takeTLS(options)
	if err := refuseUnsafe(options); err != nil {
		return nil, err
	}
	options.Set("charset", "utf8mb4")
	options.Set("time_zone", "'+00:00'")
	options.Set("autocommit", "1")
	options.Set("completion_type", "0")
	options.Set("sql_mode", cmp.Or(options.Get("sql_mode"), strictMode))
	options.Set("clientFoundRows", cmp.Or(options.Get("clientFoundRows"), "true"))
	options.Set("maxAllowedPacket", cmp.Or(options.Get("maxAllowedPacket"), "0")) // The server is asked for its limit.
	parsed, err := mysql.ParseDSN(config.Net + "(" + config.Addr + ")/?" + options.Encode())
	if err != nil {
		return nil, errInvalid
	}
	parsed.User, parsed.Passwd, parsed.DBName = config.User, config.Passwd, config.DBName
	// These say only how a Go program wants its values, and are common in addresses that are copied from one.
	parsed.ParseTime, parsed.Loc, parsed.InterpolateParams, parsed.ColumnsWithAlias = false, time.UTC, false, false
	parsed.RejectReadOnly, parsed.Logger = false, &mysql.NopLogger{}
	if err := secure.apply(parsed, readFile); err != nil {
		return nil, err
	}
	return parsed, nil
}

// split gives the user, password, address and database, and the options apart.
func split(text string) (config *mysql.Config, options url.Values, ok bool) {
	var query string
	var err error
	text = strings.TrimSpace(text)
	if scheme, _, _ := strings.Cut(strings.ToLower(text), "://"); scheme == "mysql" || scheme == "mariadb" {
		u, err := url.Parse(text)
		if err != nil || strings.Contains(u.EscapedPath(), "@") || strings.Contains(text, "#") || strings.ContainsAny(u.Host, "()") {
			return nil, nil, false
		}
		config, query = &mysql.Config{User: u.User.Username(), Net: "tcp", Addr: u.Host, DBName: strings.TrimPrefix(u.Path, "/")}, u.RawQuery
		if config.Passwd, _ = u.User.Password(); u.Host != "" && u.Path == "" && strings.Contains(query, "@") {
			return nil, nil, false // A password with a '?' was cut short.
		}
	} else {
		if at := optionsStart.FindStringIndex(text); at != nil {
			text, query = text[:at[1]-1], text[at[1]:]
		}
		if config, err = mysql.ParseDSN(text); err != nil || text == "" || config.Net != "tcp" && config.Net != "unix" {
			return nil, nil, false
		}
	}
	if options, err = url.ParseQuery(query); err != nil {
		return nil, nil, false
	}
	// Left among the options, these would be sent as SET password = ..., which changes it.
	config.User, config.Passwd = cmp.Or(take(options, "user"), config.User), cmp.Or(take(options, "password"), config.Passwd)
	if path := take(options, "socket"); path != "" {
		config.Net, config.Addr = "unix", path
	}
	for name := range options {
		if !optionName.MatchString(name) {
			return nil, nil, false
		}
	}
	return config, options, true
}

// optionsStart finds the '?' after the database in the library's form, whose password may hold any character.
var optionsStart = regexp.MustCompile(`(?s)^(?:.*\)|.*@(?:tcp|unix)?|tcp|unix|)/[^/?@]*\?`)

// take removes an option, however its name is spelt, and gives its value.
func take(options url.Values, name string) (value string) {
	plain := strings.NewReplacer("-", "", "_", "")
	for key, values := range options {
		if strings.EqualFold(plain.Replace(key), plain.Replace(name)) {
			value = values[len(values)-1]
			delete(options, key)
		}
	}
	return value
}

// refuseUnsafe refuses the options that would undo what [Parse] promises.
func refuseUnsafe(options url.Values) error {
	for _, o := range []struct {
		name, why string
		harmless  []string
	}{
		{"allowAllFiles", "the server gets no local file", []string{"false", "0"}},
		{"compress", "the size of a reply could not be limited", []string{"false", "0"}},
		{"strict", "the session is strict already", []string{"true", "1"}},
		{"charset", "text is sent as utf8mb4", []string{"utf8mb4", "utf8", "utf8mb4,utf8"}},
		{"character_set_client", "text is sent as utf8mb4", nil},
		{"character_set_connection", "text is sent as utf8mb4", nil},
		{"character_set_results", "text is read as utf8mb4", nil},
		{"time_zone", "times are sent in UTC", []string{"'+00:00'", "'utc'"}},
		{"autocommit", "a write would never be committed", []string{"true", "1", "on"}},
		{"readTimeout", "it would leave the statement running", nil},
		{"writeTimeout", "it would leave the statement running", nil},
	} {
		if value := take(options, o.name); value != "" && !slices.Contains(o.harmless, strings.ToLower(value)) {
			return fmt.Errorf("cannot set %s: %s", o.name, o.why)
		}
	}
	mode := take(options, "sql_mode")
	if found := otherQuoting.FindString(mode); found != "" {
		return fmt.Errorf("cannot set sql_mode to %s, which changes what quotes mean", found)
	}
	if mode != "" {
		options.Set("sql_mode", "'"+strings.Trim(mode, `'"`)+"'")
	}
	return nil
}

// Secrets gives the password of an address. If that cannot be read but may have one, all of it is secret.
func Secrets(text string) []string {
	if config, _, ok := split(text); ok {
		return []string{config.Passwd}
	}
	if strings.Contains(text, "@") || strings.Contains(strings.ToLower(text), "pass") {
		return []string{text}
	}
	return nil
}
