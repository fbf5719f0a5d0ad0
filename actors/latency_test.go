package actors_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
)

func TestAFrozenServerShowsInResponseTimeAndNotInServiceTime(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/50" {
			time.Sleep(2 * time.Second)
		}
	}))
	defer server.Close()
	f, err := runLoad(t, httpdriver.New(), "phases:\n\tp: {rate: 200, duration: 2500ms, grace: 1m, ops: {o: {uri: '/{cycle}'}}}",
		actors.Load{}, "base_url", server.URL)
	require.NoError(t, err)
	op := f.Phases[0].Ops[0]
	assert.EqualValues(t, 500, op.Count)
	assert.Greater(t, op.Response["p99"], 1900.0)
	assert.Less(t, op.Service["p99"], op.Response["p99"]/2)
	assert.GreaterOrEqual(t, op.Service["max"], 2000.0)
}
