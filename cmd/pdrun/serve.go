package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// listenAddress is a flag that takes HOST:PORT. Without a host it means loopback, so nothing is exposed by accident.
type listenAddress string

func (a *listenAddress) String() string { return string(*a) }

func (a *listenAddress) Type() string { return "HOST:PORT" }

func (a *listenAddress) Set(text string) error {
	if !strings.Contains(text, ":") {
		text = ":" + text
	}
	host, port, splitErr := net.SplitHostPort(text)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || splitErr != nil {
		return errors.New("want PORT or HOST:PORT, with a port from 0 to 65535")
	}
	if host == "" {
		host = "127.0.0.1"
	}
	*a = listenAddress(net.JoinHostPort(host, port))
	return nil
}

func newServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:      handler,
		ReadTimeout:  10 * time.Second,
		WriteTimeout: 30 * time.Second,
		IdleTimeout:  2 * time.Minute, // longer than Prometheus's default interval, so that it keeps its connection
	}
}

// serveUntilStopped serves in the background. What names the service in an error.
func serveUntilStopped(server *http.Server, listener net.Listener, what string) (stop func() error) {
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	return func() error {
		// A request in hand may finish, but a stalled client does not hold up the exit.
		ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close() // It can only fail on the listener, which is closed already.
		}
		if err := <-served; !errors.Is(err, http.ErrServerClosed) {
			return fmt.Errorf("serving %s: %w", what, err)
		}
		return nil
	}
}
