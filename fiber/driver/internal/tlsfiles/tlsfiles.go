// Package tlsfiles reads the settings ca_file, cert_file and key_file, which several drivers take.
package tlsfiles

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel/link"
)

// Files are the paths of PEM files. Any may be empty.
type Files struct{ CA, Cert, Key string }

// Of takes the paths from an op's settings.
func Of(settings map[string]string) Files {
	return Files{settings["ca_file"], settings["cert_file"], settings["key_file"]}
}

// Config reads the files, and places a fault at the offset. Insecure accepts any certificate.
func (f Files) Config(bundle *link.Bundle, at int, insecure bool) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: insecure}
	if f.CA != "" {
		pem, err := bundle.ReadFile(f.CA)
		if err != nil {
			return nil, driver.Errorf(at, "ca_file: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, driver.Errorf(at, "ca_file: %s holds no PEM certificate", f.CA)
		}
	}
	if (f.Cert == "") != (f.Key == "") {
		return nil, driver.Errorf(at, "'cert_file' and 'key_file' go together; give both")
	}
	if f.Cert != "" {
		cert, certErr := bundle.ReadFile(f.Cert)
		key, keyErr := bundle.ReadFile(f.Key)
		pair, err := tls.X509KeyPair(cert, key)
		if err = cmp.Or(certErr, keyErr, err); err != nil {
			return nil, driver.Errorf(at, "cert_file and key_file: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
