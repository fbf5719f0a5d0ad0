package sqllex_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

func dialects() map[string]*sqllex.Dialect {
	return map[string]*sqllex.Dialect{
		"postgres": sqllex.Postgres(),
		"mysql":    sqllex.MySQL(),
		"cql":      sqllex.CQL(),
	}
}

func TestFirstToken(t *testing.T) {
	for _, c := range []struct {
		dialect, token, rest string
		kind                 sqllex.Kind
		value                string
	}{
		{"postgres", `'a\'`, ` b'`, sqllex.String, `a\`},
		{"postgres", `E'a\' \x41'''`, ` b`, sqllex.String, `a' A'`},
		{"postgres", "'a'\n'b'", ` 'c'`, sqllex.String, "ab"},
		{"postgres", `$a$ $$ $a$`, ` b`, sqllex.String, " $$ "},
		{"postgres", `"a""b"`, "\n'c'", sqllex.Name, `a"b`},
		{"postgres", `x'1F'`, ``, sqllex.Constant, "1F"},
		{"postgres", `/* /* */ */`, ` a`, sqllex.Comment, ""},
		{"postgres", `--1`, "\n", sqllex.Comment, ""},
		{"postgres", `$12`, `a`, sqllex.Placeholder, ""},
		{"postgres", `?`, ``, sqllex.Symbol, ""},
		{"postgres", "é$1" + sqllex.Hole, `.a`, sqllex.Word, ""},
		{"mysql", `'a\' \n\%'''`, "\n'b'", sqllex.String, "a' \n\\%'"},
		{"mysql", `"a""b"`, ``, sqllex.String, `a"b`},
		{"mysql", "`a``\\`", ``, sqllex.Name, "a`\\"},
		{"mysql", `/* /* */`, ` */`, sqllex.Comment, ""},
		{"mysql", `/*!50700`, ` a */`, sqllex.Comment, ""},
		{"mysql", `/*M!`, `a */`, sqllex.Comment, ""},
		{"postgres", `/*! a */`, ``, sqllex.Comment, ""},
		{"cql", `$$it's$$`, `a`, sqllex.String, `it's`},
		{"cql", `x`, `'1F'`, sqllex.Word, ""},
		{"cql", `?`, ``, sqllex.Placeholder, ""},
		{"mysql", `-`, `-1`, sqllex.Symbol, ""},
		{"mysql", `# it's`, "\n", sqllex.Comment, ""},
		{"mysql", `?`, ``, sqllex.Placeholder, ""},
		{"cql", `// it's`, "\r", sqllex.Comment, ""},
	} {
		got, err := dialects()[c.dialect].Scan(c.token + c.rest)
		require.NoError(t, err)
		assert.Equal(t, sqllex.Token{Kind: c.kind, Text: c.token, Value: c.value}, got, c.dialect)
	}
}

func TestTokensCoverAnyText(t *testing.T) {
	pieces := []string{"'", `"`, "`", `\`, "e", "n", "u&", "$", "1", "-", "/", "*", "#", "\n", " ", "%", "\xff", sqllex.Hole}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text strings.Builder
		for range 10 {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		for _, d := range dialects() {
			for rest := text.String(); rest != ""; {
				token, _ := d.Scan(rest)
				require.True(t, token.Text != "" && strings.HasPrefix(rest, token.Text), "%q", rest)
				rest = rest[len(token.Text):]
			}
		}
	}
}
