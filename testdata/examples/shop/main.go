// Shop is a small HTTP service for the tutorial and the example workloads to send load to. Its JSON API takes any
// password, and has one bug on purpose: see placeOrder. Its pages for browsers are behind a login form: see servePages.
//
//	go run ./testdata/examples/shop
package main

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"flag"
	"fmt"
	"html"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
)

const (
	products  = 10_000
	unitCents = 499
)

func main() {
	address := flag.String("listen", "localhost:8080", "the address to serve")
	flag.Parse()
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())

	servePages()
	http.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("user") != "" {
			logIn(w, r)
			return
		}
		fmt.Fprintln(w, `{"token": "welcome"}`)
	})
	http.HandleFunc("GET /search", always(`[{"id": 1}, {"id": 2}]`))
	http.HandleFunc("GET /products/{id}", showProduct)
	http.HandleFunc("POST /orders", placeOrder)
	log.Fatal(http.Serve(listener, nil))
}

func always(reply string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, reply) }
}

func showProduct(w http.ResponseWriter, r *http.Request) {
	id, err := strconv.ParseUint(r.PathValue("id"), 10, 64)
	if err != nil || id >= products {
		http.NotFound(w, r)
		return
	}
	fmt.Fprintf(w, `{"id": %d, "cents": %d}`+"\n", id, unitCents)
}

func placeOrder(w http.ResponseWriter, r *http.Request) {
	var order struct{ Product, Quantity uint64 }
	if err := json.NewDecoder(r.Body).Decode(&order); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	charged := min(order.Quantity, 9) // The bug: the tenth item is free.
	fmt.Fprintf(w, `{"cents": %d}`+"\n", charged*unitCents)
}

const (
	// password is that of every user.
	password  = "sesame"
	maxUpload = 8 << 20
)

var (
	signingKey = rand.Text()
	// authenticated counts the requests that came with the cookie of a user who had logged in.
	authenticated, photos atomic.Uint64
)

func servePages() {
	http.HandleFunc("GET /login", showLogin)
	http.HandleFunc("GET /account", forUsers(showAccount))
	http.HandleFunc("POST /photos", forUsers(addPhoto))
	http.HandleFunc("GET /photos/{id}", forUsers(showPhoto))
	http.HandleFunc("GET /shop.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css")
		fmt.Fprintln(w, "body { font-family: sans-serif }")
	})
	http.HandleFunc("GET /stats", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"authenticated": %d, "photos": %d}`+"\n", authenticated.Load(), photos.Load())
	})
}

// session lives in a signed cookie, so the shop's memory does not grow under load. Before the login it has no user.
type session struct{ id, user string }

func sign(text string) string {
	mac := hmac.New(sha256.New, []byte(signingKey))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func startSession(w http.ResponseWriter, user string) session {
	s := session{rand.Text(), user}
	value := s.id + "." + hex.EncodeToString([]byte(user))
	http.SetCookie(w, &http.Cookie{Name: "session", Value: sign(value) + "." + value, Path: "/", HttpOnly: true})
	return s
}

func sessionOf(r *http.Request) (_ session, ok bool) {
	cookie, err := r.Cookie("session")
	if err != nil {
		return session{}, false
	}
	signature, value, _ := strings.Cut(cookie.Value, ".")
	id, encoded, _ := strings.Cut(value, ".")
	user, err := hex.DecodeString(encoded)
	return session{id, string(user)}, err == nil && hmac.Equal([]byte(signature), []byte(sign(value)))
}

// csrf is the token that the session's forms carry. A login starts a new session, and so changes it.
func (s session) csrf() string { return sign("csrf " + s.id) }

func (s session) sentForm(r *http.Request) bool {
	return hmac.Equal([]byte(r.PostFormValue("csrf")), []byte(s.csrf()))
}

// forUsers sends a stranger to the login page, whose status is 200, as most sites do.
func forUsers(handle func(http.ResponseWriter, *http.Request, session)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s, ok := sessionOf(r)
		if !ok || s.user == "" {
			http.Redirect(w, r, "/login", http.StatusSeeOther)
			return
		}
		authenticated.Add(1)
		handle(w, r, s)
	}
}

func page(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprintln(w, `<!doctype html><title>Shop</title><link rel="stylesheet" href="/shop.css">`+"\n"+body)
}

func showLogin(w http.ResponseWriter, _ *http.Request) {
	s := startSession(w, "")
	page(w, http.StatusOK, `<form method="post" action="/login">
<input type="hidden" name="csrf" value="`+s.csrf()+`">
<label>User <input name="user" required></label> <label>Password <input type="password" name="password"></label>
<button>Log in</button></form>`)
}

func logIn(w http.ResponseWriter, r *http.Request) {
	switch s, ok := sessionOf(r); {
	case !ok || !s.sentForm(r):
		http.Error(w, "the CSRF token is not this session's", http.StatusForbidden)
	case r.PostFormValue("password") != password:
		http.Redirect(w, r, "/login", http.StatusSeeOther)
	default:
		startSession(w, r.PostFormValue("user"))
		http.Redirect(w, r, "/account", http.StatusSeeOther)
	}
}

func showAccount(w http.ResponseWriter, _ *http.Request, s session) {
	page(w, http.StatusOK, `<h1>Hello, `+html.EscapeString(s.user)+`</h1>
<form method="post" action="/photos" enctype="multipart/form-data">
<input type="hidden" name="csrf" value="`+s.csrf()+`">
<label>Title <input name="title"></label> <input type="file" name="image"> <button>Upload</button></form>`)
}

// addPhoto reads the upload, and keeps only its number.
func addPhoto(w http.ResponseWriter, r *http.Request, s session) {
	r.Body = http.MaxBytesReader(w, r.Body, maxUpload)
	image, _, err := r.FormFile("image")
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	defer image.Close()
	if !s.sentForm(r) {
		http.Error(w, "the CSRF token is not this session's", http.StatusForbidden)
		return
	}
	size, _ := io.Copy(io.Discard, image) // The whole form is in memory by now.
	at := fmt.Sprint("/photos/", photos.Add(1))
	w.Header().Set("Location", at)
	page(w, http.StatusCreated, fmt.Sprintf(`<a href="%s">%s</a> has %d bytes.`, at, html.EscapeString(r.PostFormValue("title")), size))
}

func showPhoto(w http.ResponseWriter, r *http.Request, _ session) {
	id, err := strconv.ParseUint(r.PathValue("id"), 10, 64)
	if err != nil || id == 0 || id > photos.Load() {
		http.NotFound(w, r)
		return
	}
	page(w, http.StatusOK, fmt.Sprintf("<h1>Photo %d</h1>", id))
}
