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
