package value_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestEveryByteOfAUUIDIsChecked(t *testing.T) {
	const usual = "0123abcd-4567-89ef-fedc-ba9876543210"
	for at := range len(usual) {
		for c := range 256 {
			text := usual[:at] + string([]byte{byte(c)}) + usual[at+1:]
			want, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
			span, ok := value.ParseUUID(nil, text)
			require.Equal(t, err == nil && len(want) == value.UUIDSize, ok, "%q", text)
			if ok {
				require.Equal(t, want, span)
				require.Equal(t, strings.ToLower(text), string(value.AppendUUID(nil, string(span))))
			}
		}
	}
}
