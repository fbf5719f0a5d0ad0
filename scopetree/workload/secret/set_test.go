package secret

import (
	"encoding/json"
	"html"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASecretIsHiddenHoweverItIsEscaped(t *testing.T) {
	for _, secret := range []string{`it's a \secret!`, `ab+/=c d*@:`, "pa\"ss<é>&\tw😀rd", "aÿb%41"} {
		var w Set
		w.Add(secret)
		quoted, err := json.Marshal(secret)
		require.NoError(t, err)
		forms := []string{
			secret, url.QueryEscape(secret), url.PathEscape(secret), strings.ReplaceAll(url.QueryEscape(secret), "+", "%20"),
			html.EscapeString(secret), strings.ReplaceAll(secret, "'", "''"), strings.ReplaceAll(secret, `"`, `""`),
			strings.NewReplacer(`\`, `\\`, "\t", `\t`).Replace(secret), string(quoted[1 : len(quoted)-1]),
		}
		for _, form := range forms {
			assert.Equal(t, "x *** y", w.Redact("x "+form+" y"), form)
		}
		assert.Equal(t, "it's a pass", w.Redact("it's a pass"))
	}
}

func TestASecretIsHiddenWhereItIsCutShort(t *testing.T) {
	var w Set
	w.Add("Tr0ub4dor-horse.battery")
	for text, want := range map[string]string{
		"near 'Tr0ub4dor-horse...' at line 1": "near '***...' at line 1",
		"Tr0ub... and Tr0ub4…":                "***... and ***…",
		"args: 'Tr0ub4dor-horse.b' ":          "args: '***' ",
		"got Tr0ub4dor-horse":                 "got ***",
		"'Tr0ub4' and Tr0ub4dor-horse races":  "'Tr0ub4' and Tr0ub4dor-horse races",
	} {
		assert.Equal(t, want, w.Redact(text))
	}
}
