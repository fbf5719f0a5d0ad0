package dsn

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// tlsOptions are ssl-mode, ssl-ca, ssl-cert and ssl-key, as MySQL's own clients name them.
type tlsOptions struct{ mode, ca, cert, key string }

func takeTLS(options url.Values) tlsOptions {
	own := take(options, "tls")
	modes := map[string]string{"true": "verify_identity", "1": "verify_identity", "false": "disabled", "0": "disabled", "skip-verify": "required"}
	mode := cmp.Or(take(options, "ssl-mode"), modes[strings.ToLower(own)], own)
	return tlsOptions{strings.ReplaceAll(strings.ToLower(mode), "-", "_"), take(options, "ssl-ca"), take(options, "ssl-cert"), take(options, "ssl-key")}
}

// Files names the files that an address has [Parse] read.
func Files(text string) []string {
	_, options, _ := split(text) // Parse refuses a bad one.
	o := takeTLS(options)
	return slices.DeleteFunc([]string{o.ca, o.cert, o.key}, func(path string) bool { return path == "" })
}

func (o tlsOptions) apply(config *mysql.Config, readFile func(string) ([]byte, error)) error {
	switch {
	case o.ca != "" && o.mode == "":
		o.mode = "verify_identity"
	case o.ca != "" && (o.mode == "required" || o.mode == "preferred"):
		o.mode = "verify_ca" // Whoever names an authority wants it checked.
	case o.mode == "" && o.cert != "":
		o.mode = "required"
	case o.mode == "disabled", o.mode == "" && config.Net == "unix":
		return nil
	}
	secure, err := o.load(readFile)
	if err != nil {
		return err
	}
	switch o.mode {
	case "", "preferred":
		secure.InsecureSkipVerify = true
		// A password that is sent as it is must not lose its cover because the server says so.
		config.AllowFallbackToPlaintext = o.mode != "" || !config.AllowCleartextPasswords
	case "required":
		secure.InsecureSkipVerify = true
	case "verify_ca":
		secure.InsecureSkipVerify, secure.VerifyConnection = true, verifyChain(secure.RootCAs)
	case "verify_identity":
		secure.ServerName, _, _ = net.SplitHostPort(config.Addr) // A socket has no name, and the handshake says so.
	default:
		return errors.New("has an unknown ssl-mode or tls: write ssl-mode=disabled, preferred, required, verify_ca or verify_identity")
	}
	config.TLS = secure
	return nil
}

func (o tlsOptions) load(readFile func(string) ([]byte, error)) (*tls.Config, error) {
	var pem [3][]byte
	for i, path := range []string{o.ca, o.cert, o.key} {
		if path != "" {
			var err error
			if pem[i], err = readFile(path); err != nil {
				return nil, fmt.Errorf("names a file that cannot be read: %w", err)
			}
		}
	}
	secure := &tls.Config{}
	if o.ca != "" {
		if secure.RootCAs = x509.NewCertPool(); !secure.RootCAs.AppendCertsFromPEM(pem[0]) {
			return nil, errors.New("has an ssl-ca that holds no PEM certificate")
		}
	}
	if o.cert != "" || o.key != "" {
		pair, err := tls.X509KeyPair(pem[1], pem[2])
		if err != nil {
			return nil, fmt.Errorf("has an ssl-cert and an ssl-key that are no pair: %w", err)
		}
		secure.Certificates = []tls.Certificate{pair}
	}
	return secure, nil
}

// verifyChain checks who signed the server's certificate, but not whose it is.
func verifyChain(roots *x509.CertPool) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, c := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(c)
		}
		_, err := state.PeerCertificates[0].Verify(options)
		return err
	}
}
