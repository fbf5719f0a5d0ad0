// Package live serves one self-contained page that shows a runtime's scopes, cells and load, and lets a person steer them.
//
// [New] gives an [http.Handler]. The page calls its API by relative URLs, so it works beneath any prefix that ends in a slash:
//
//	mux.Handle("/pdrun/", http.StripPrefix("/pdrun", page))
//
// docs/shaping.md has the API.
package live

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

// maxValue is the most bytes that a wire can be set to.
const maxValue = 64 << 10

// Options say who may use the page, and what its button does.
type Options struct {
	// Token is what each call of the API must bear. The page takes it from "#token=" in its URL, or else asks for it.
	Token string
	// Drain, if set, is called once, when the page first asks to end the run. It must not wait for that.
	Drain func()
}

// Handler serves the page and its API. It answers only requests that are addressed to loopback.
type Handler struct {
	runtime  *actors.Runtime
	token    [sha256.Size]byte
	drain    func()
	draining atomic.Bool
	routes   http.Handler
	history  *history
	// stop ends the sampling.
	stop     context.CancelFunc
	sampling sync.WaitGroup
}

// New starts to record the runtime's load for the page's charts. The caller must Close the handler.
func New(r *actors.Runtime, opts Options) (*Handler, error) {
	if opts.Token == "" || strings.ContainsFunc(opts.Token, func(c rune) bool { return c < ' ' || c > '~' }) {
		return nil, errors.New("a token must be one or more printable ASCII characters")
	}
	h := &Handler{runtime: r, token: sha256.Sum256([]byte(opts.Token)), drain: opts.Drain, history: newHistory()}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", newPage())
	mux.Handle("GET /status", h.authorized(h.serveStatus))
	mux.Handle("PUT /wires/{path...}", h.authorized(h.setWire))
	if opts.Drain != nil {
		mux.Handle("POST /drain", h.authorized(h.startDrain))
	}
	h.routes = http.NewCrossOriginProtection().Handler(mux)

	ctx, stop := context.WithCancel(context.Background())
	h.stop = stop
	h.sampling.Go(func() { h.history.record(ctx, r) })
	return h, nil
}

// Close stops the recording. It leaves the runtime alone.
func (h *Handler) Close() {
	h.stop()
	h.sampling.Wait()
}

// ServeHTTP implements [http.Handler].
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	// A site that points its own name at loopback counts as the same origin to a browser, but still sends that name.
	host := (&url.URL{Host: r.Host}).Hostname()
	if ip, _ := netip.ParseAddr(host); !ip.IsLoopback() && !strings.EqualFold(host, "localhost") {
		http.Error(w, "this page answers only to localhost or a loopback address", http.StatusForbidden)
		return
	}
	h.routes.ServeHTTP(w, r)
}

func (h *Handler) authorized(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		given := sha256.Sum256([]byte(token)) // Digests have one length, so the time does not tell the token's.
		if subtle.ConstantTimeCompare(given[:], h.token[:]) != 1 || !strings.EqualFold(scheme, "Bearer") {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "this needs the header 'Authorization: Bearer TOKEN', with the run's token", http.StatusUnauthorized)
			return
		}
		serve(w, r)
	}
}

func (h *Handler) setWire(w http.ResponseWriter, r *http.Request) {
	text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxValue))
	if err != nil {
		err = fmt.Errorf("reading a value of at most 64 KiB: %w", err)
	} else {
		err = h.runtime.Steer(r.PathValue("path"), string(text))
	}
	switch {
	case errors.Is(err, actors.ErrNoScope), errors.Is(err, kernel.ErrUnknownWire), errors.Is(err, scopetree.ErrEnded):
		http.Error(w, err.Error(), http.StatusNotFound)
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

func (h *Handler) startDrain(http.ResponseWriter, *http.Request) {
	if h.draining.CompareAndSwap(false, true) {
		h.drain()
	}
}
