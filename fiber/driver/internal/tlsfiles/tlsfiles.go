// Package tlsfiles reads the settings ca_file, cert_file, key_file and insecure, which several drivers take.
package tlsfiles

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"slices"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// Files are the paths of PEM files, any of which may be empty.
type Files struct {
	CA, Cert, Key string
	// Insecure accepts any certificate.
	Insecure bool
}

// Of reads an op's settings.
func Of(op *workload.Op) (Files, error) {
	insecure, err := driver.ParseBool(op.Offset, "insecure", op.Settings["insecure"])
	return Files{op.Settings["ca_file"], op.Settings["cert_file"], op.Settings["key_file"], insecure}, err
}

// Paths names the files that an op's settings have its driver read.
func Paths(op *workload.Op) []string {
	f, _ := Of(op) // The driver's Check refuses a bad setting.
	return slices.DeleteFunc([]string{f.CA, f.Cert, f.Key}, func(path string) bool { return path == "" })
}

// Config reads the files, and places a fault at the offset.
func (f Files) Config(bundle *link.Bundle, at int) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: f.Insecure}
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
