package redis

import (
	"crypto/tls"
	"errors"
	"net/url"
	"regexp"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/tlsfiles"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// urlForm leaves out the library's own options, which would bring back its retries and its pool.
var urlForm = regexp.MustCompile(`^(?i:rediss?)://(?:([^/?#]*)@)?[^/?#@:][^/?#@]*(?:/\d{0,9})?(?:\?protocol=[23])?$`)

// errURL does not show the text, which may hold a password.
var errURL = errors.New("'url' must be like redis://user:password@host:6379/0, or rediss:// for TLS, with no query but protocol=2; " +
	"in a password, write / ? # and % as %2F %3F %23 and %25")

// address is the settings that tell one connection from another.
type address struct {
	url   string
	files tlsfiles.Files
}

func addressOf(op *workload.Op) (a address, err error) {
	if a.files, err = tlsfiles.Of(op); err != nil {
		return a, err
	}
	if a.url = strings.TrimSpace(op.Settings["url"]); a.url == "" {
		return a, &driver.FieldError{Offset: op.Offset, Err: &driver.MissingSettingError{
			Warning: "there is no 'url'; a run needs one, as in url=redis://localhost:6379",
			Err:     errors.New("the redis adapter needs the setting 'url', as in url=redis://localhost:6379"),
		}}
	}
	return a, nil
}

// target is a server and how to log in to it. Its tls is nil for plain TCP.
type target struct {
	hostPort, user, password string
	database, protocol       int
	tls                      *tls.Config
}

func (a address) resolve(files *link.Bundle, at int) (target, error) {
	o, err := goredis.ParseURL(a.url)
	if err != nil || !urlForm.MatchString(a.url) {
		return target{}, &driver.FieldError{Offset: at, Err: errURL}
	}
	if o.Username != "" && o.Password == "" { // The library would go on as the default user.
		return target{}, driver.Errorf(at, "'url' has no password before its '@'; write user:password@host, or :password@host")
	}
	t := target{hostPort: o.Addr, user: o.Username, password: o.Password, database: o.DB, protocol: o.Protocol}
	if o.TLSConfig != nil {
		if t.tls, err = a.files.Config(files, at); err != nil {
			return target{}, err
		}
		t.tls.ServerName = o.TLSConfig.ServerName
	}
	return t, nil
}

// secrets gives the password of a url, as written and as meant. If the url is not sound but may have one, all of it is secret.
func secrets(setting, text string) []string {
	text = strings.TrimSpace(text)
	if setting != "url" || !strings.Contains(text, "@") && !strings.Contains(text, "password=") {
		return nil
	}
	if strings.HasPrefix(text, "http") { // A param of that name is also common in workloads for the web.
		return nil
	}
	if m := urlForm.FindStringSubmatch(text); m != nil {
		_, written, found := strings.Cut(m[1], ":")
		if meant, err := url.PathUnescape(written); found && err == nil {
			return []string{written, meant}
		}
	}
	return []string{text}
}
