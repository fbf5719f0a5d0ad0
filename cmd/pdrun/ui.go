package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/metrics/live"
)

// uiAddress is the flag that says where to serve the live page. It takes only loopback.
type uiAddress struct{ listenAddress }

func (a *uiAddress) Set(text string) error {
	if err := a.listenAddress.Set(text); err != nil {
		return err
	}
	host, port, _ := net.SplitHostPort(a.String()) // It has just been joined.
	if strings.EqualFold(host, "localhost") {      // No resolver gets to say what that means.
		return a.listenAddress.Set(port)
	}
	if ip, err := netip.ParseAddr(host); err != nil || !ip.IsLoopback() {
		return errors.New("the page is served only on loopback, such as 127.0.0.1 or localhost; from another machine, use a tunnel such as ssh -L")
	}
	return nil
}

// serve serves the live page until stop is called, if the flag asks for it. The context that it gives ends with interrupt,
// or when the page asks to drain.
func (a *uiAddress) serve(interrupt context.Context, rt *actors.Runtime, stderr io.Writer) (_ context.Context, stop func() error, _ error) {
	if a.listenAddress == "" {
		return interrupt, func() error { return nil }, nil
	}
	token, ending := strings.TrimSpace(os.Getenv("PDRUN_TOKEN")), " (its token is PDRUN_TOKEN)"
	if token == "" {
		token = rand.Text()
		ending = "#token=" + token
	}
	ctx, drain := context.WithCancel(interrupt)
	page, err := live.New(rt, live.Options{Token: token, Drain: drain})
	if err != nil {
		drain()
		return nil, nil, usagef("PDRUN_TOKEN: %w", err)
	}
	listener, err := net.Listen("tcp", a.String())
	if err != nil {
		drain()
		page.Close()
		return nil, nil, fmt.Errorf("--ui: %w", err)
	}
	fmt.Fprintf(stderr, "live page at http://%s/%s\n", listener.Addr(), ending) // --quiet keeps it, since it is the only way in.
	stopServing := serveUntilStopped(newServer(page), listener, "the live page")
	return ctx, func() error {
		defer drain()
		defer page.Close()
		return stopServing()
	}, nil
}
