package dsn_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/mysql/internal/dsn"
)

func TestBothForms(t *testing.T) {
	for text, want := range map[string][5]string{
		"mysql://u:p%40%2F@h/d":                        {"u", "p@/", "tcp", "h:3306", "d"},
		"MariaDB://u:a@b@[::1]:7/d?tls=false":          {"u", "a@b", "tcp", "[::1]:7", "d"},
		"mysql://h/d?user=u&Password=p":                {"u", "p", "tcp", "h:3306", "d"},
		"mysql://u@/d?socket=/run/s":                   {"u", "", "unix", "/run/s", "d"},
		"u:p/?@)@tcp(h:7)/d?parseTime=true&loc=Local":  {"u", "p/?@)", "tcp", "h:7", "d"},
		"u:p/a?b@tcp(h:7)/d":                           {"u", "p/a?b", "tcp", "h:7", "d"},
		"u:p@unix(/run/s)/d?charset=utf8&strict=true":  {"u", "p", "unix", "/run/s", "d"},
		"u:p@tcp(h)/d?ssl-mode=DISABLED&ssl-ca=/a/b.c": {"u", "p", "tcp", "h:3306", "d"},
	} {
		c, err := dsn.Parse(text, os.ReadFile)
		require.NoError(t, err, text)
		assert.Equal(t, want, [5]string{c.User, c.Passwd, c.Net, c.Addr, c.DBName}, text)
		assert.Len(t, c.Params, 4, text)
		assert.False(t, c.ParseTime)
		assert.Equal(t, []string{want[1]}, dsn.Secrets(text))
	}
}

func TestRefusalsKeepThePassword(t *testing.T) {
	for text, want := range map[string]string{
		"mysql://u:12/hunter2@h/d":                    "is not valid",
		"mysql://u:12?hunter2@h/d":                    "is not valid",
		"mysql://u:12#hunter2@h/d":                    "is not valid",
		"mysql://u:hunter2%@h/d":                      "is not valid",
		"u:hunter2@h/d":                               "is not valid",
		"postgres://u:hunter2@h/d":                    "is not valid",
		"mysql://u:hunter2@h/d?allowAllFiles=true":    "cannot set allowAllFiles",
		"mysql://u:hunter2@h/d?charset=gbk":           "cannot set charset",
		"mysql://u:hunter2@h/d?AUTOCOMMIT=0":          "cannot set autocommit",
		"mysql://u:hunter2@h/d?sql_mode=ANSI_QUOTES":  "changes what quotes mean",
		"mysql://u:hunter2@h/d?ssl-mode=sometimes":    "unknown ssl-mode",
		"mysql://u:hunter2@h/d?ssl-ca=testdata/no.pe": "cannot be read",
	} {
		_, err := dsn.Parse(text, os.ReadFile)
		require.ErrorContains(t, err, want, text)
		assert.NotContains(t, err.Error(), "hunter2")
		assert.Contains(t, dsn.Secrets(text)[0], "hunter2")
	}
}
