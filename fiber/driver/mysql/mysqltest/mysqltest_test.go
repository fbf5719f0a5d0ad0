package mysqltest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pdrun/pdrun/fiber/driver/mysql/mysqltest"
	"github.com/pdrun/pdrun/fiber/driver/servertest"
)

func TestAServerOffersTLSAndLeavesNothing(t *testing.T) {
	servertest.Need(t, mysqltest.Missing())
	defer goleak.VerifyNone(t)
	server, err := mysqltest.Start(mysqltest.Options{TLS: true})
	require.NoError(t, err)
	var name, version string
	assert.NoError(t, server.DB.QueryRow("SHOW STATUS LIKE 'Ssl_version'").Scan(&name, &version))
	assert.Contains(t, version, "TLS")
	require.NoError(t, server.Stop())
	assert.NoFileExists(t, server.CertFile)
}
