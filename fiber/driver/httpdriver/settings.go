package httpdriver

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/tlsfiles"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// settings are what the run gives an op.
type settings struct {
	base string
	// badHost is the fault of a host that is no URL. That may be another adapter's, so it counts only if the op needs a base.
	badHost error
	timeout time.Duration
	maxBody int64
	// cookies is how long they are kept: stanza, fiber or off.
	cookies string
	connect connectOptions
}

// connectOptions say how to connect. Ops whose options are equal share a connection.
type connectOptions struct {
	files   tlsfiles.Files
	proxy   string
	h2c     bool
	timeout time.Duration
}

func readSettings(op *workload.Op) (s settings, _ error) {
	given, at := op.Settings, op.Offset
	var errs [7]error
	s.base, errs[0] = parseBase(at, cmp.Or(given["base_url"], given["host"]))
	if given["base_url"] == "" {
		s.badHost, errs[0] = errs[0], nil
	}
	s.timeout, errs[1] = driver.Timeout(op)
	s.maxBody, errs[2] = driver.MaxBody(op)
	s.connect.files, errs[3] = tlsfiles.Of(op)
	s.connect.h2c, errs[4] = driver.ParseBool(at, "h2c", given["h2c"])
	s.cookies = cmp.Or(given["cookies"], "stanza")
	errs[5] = driver.OneOf(at, "value of 'cookies'", s.cookies, []string{"stanza", "fiber", "off"})
	s.connect.proxy, errs[6] = given["proxy"], vetProxy(at, given["proxy"], s.connect.h2c)
	s.connect.timeout = s.timeout
	return s, cmp.Or(errs[:]...)
}

func vetProxy(at int, text string, h2c bool) error {
	switch u, err := url.Parse(text); {
	case text == "":
	case err != nil || u.Hostname() == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme):
		// The text is not shown, as it may hold a password.
		return driver.Errorf(at, "'proxy' must be like http://host:port, https://host:port or socks5://host:port")
	case h2c && absolute(text):
		return driver.Errorf(at, "'h2c' cannot pass an HTTP proxy; use a socks5 one")
	}
	return nil
}

func parseBase(at int, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	base := string(tidyURL([]byte(text), 0))
	if u, err := url.Parse(base); err != nil || !absolute(base) || u.Host == "" || strings.ContainsAny(base, "?#") {
		// The text is not shown, as it may hold a password.
		return "", driver.Errorf(at, "'base_url' must be like http://host:port or https://host/path, with no query")
	}
	return strings.TrimRight(base, "/"), nil
}
