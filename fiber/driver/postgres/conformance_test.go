package postgres_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/pdrun/pdrun/fiber/driver/drivertest"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/fiber/driver/postgres"
)

func testConformance(t *testing.T, dsn string) {
	query(t, dsn, "CREATE TABLE tokens (token text); CREATE VIEW slow AS SELECT ''::text AS token")
	query(t, dsn, `CREATE FUNCTION nap() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(600); RETURN NEW; END';
		CREATE TRIGGER nap INSTEAD OF INSERT ON slow FOR EACH ROW EXECUTE FUNCTION nap()`)
	for name, slow := range map[string]string{
		"statement": `{stmt: "SELECT pg_sleep(600), {token}::text"}`,
		"copy":      `{copy: slow, columns: [token]}`,
	} {
		require.NoError(t, drivertest.Check(t.Context(), drivertest.Config{
			Driver: postgres.New(), Settings: map[string]string{"dsn": dsn + "&application_name=conformance"},
			Op: `{stmt: "INSERT INTO tokens VALUES ({token}) RETURNING token", capture: {got: token}}`, Echoes: true,
			SlowOp: slow, FailingOp: `{stmt: "SELECT 1/0"}`,
			Unreachable: map[string]string{"dsn": "postgres://nobody@" + optest.DownServer(t) + "/none?sslmode=disable"},
			Received: func() (tokens []string, _ error) {
				for _, token := range gjson.Get(query(t, dsn, "SELECT token FROM tokens"), "#.token").Array() {
					tokens = append(tokens, token.Str)
				}
				return tokens, nil
			},
			Connections: func() (int, error) {
				rows := query(t, dsn, "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'conformance'")
				return int(gjson.Get(rows, "0.count").Int()), nil
			},
		}), name)
	}
}
