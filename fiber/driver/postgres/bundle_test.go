package postgres

import (
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/link"
)

func essentials(c *pgconn.Config) []any {
	all := []any{c.Host, c.Port, c.User, c.Password, c.Database, c.RuntimeParams, c.ConnectTimeout, c.TLSConfig != nil}
	for _, f := range c.Fallbacks {
		all = append(all, f.Host, f.Port, f.TLSConfig != nil)
	}
	return all
}

func TestBundledConfigReadsADSNAsPgconnDoes(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	for _, dsn := range []string{
		"postgres://ada@db", "postgresql://ada:p%40+s'\\@db:6000/shop?sslmode=disable&application_name=a+b%20c",
		"postgres://ada@one,[::1]:7/shop?connect_timeout=3&ssl=true", "postgres:///shop?host=db&user=ada",
		`host = db user=ada password='it\'s a \\' dbname=a\ b search_path=s`,
	} {
		want, err := pgconn.ParseConfig(dsn)
		require.NoError(t, err, dsn)
		got, err := bundledConfig(link.NewBundle(), dsn)
		require.NoError(t, err, dsn)
		assert.Equal(t, essentials(want), essentials(got), dsn)
	}
}

func TestSealedBundleKeepsThisMachineOut(t *testing.T) {
	home, server := t.TempDir(), httptest.NewTLSServer(nil)
	server.Close()
	root := filepath.Join(home, "root.pem")
	require.NoError(t, os.WriteFile(root, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	dsn, recording := "host=db sslmode=require sslrootcert="+root, link.NewBundle()
	t.Setenv("PGUSER", "sent")
	want, err := bundledConfig(recording, dsn)
	require.NoError(t, err)
	reads := recording.Reads()
	sealed := link.SealedBundle(reads)

	require.NoError(t, os.Rename(root, root+".own"))
	require.NoError(t, os.WriteFile(filepath.Join(home, ".pgpass"), []byte("*:*:*:*:private\n"), 0o600))
	t.Setenv("HOME", home)
	for key, v := range variables() {
		if key != "service" {
			t.Setenv(v[0], "private")
		}
	}
	got, err := bundledConfig(sealed, dsn)
	require.NoError(t, err)
	assert.Equal(t, essentials(want), essentials(got))
	assert.Equal(t, []string{"sent", ""}, []string{got.User, got.Password})
	assert.NotNil(t, got.TLSConfig.RootCAs)
	assert.NotNil(t, got.TLSConfig.VerifyPeerCertificate)

	for dsn, cause := range map[string]string{
		"dbname=shop": "Unix socket", "host=db," + home: "Unix socket", "host=db passfile=x": "passfile", "postgres://db?service=x": "service",
		"host=db sslrootcert=" + root + ".own": "does not exist", "host='db": "not valid",
	} {
		_, err = bundledConfig(sealed, dsn)
		require.ErrorContains(t, err, cause, dsn)
	}
	t.Setenv("PGSERVICE", "private")
	_, err = bundledConfig(sealed, dsn)
	require.ErrorContains(t, err, "PGSERVICE")
}
