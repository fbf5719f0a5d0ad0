package realdata

import (
	"crypto/sha256"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func text(t *testing.T, name string, x uint64, consts ...value.Value) string {
	t.Helper()
	return calltest.Of(Family(), name, consts...).Text(t, value.OfU64(x))
}

// TestGolden pins the data: a change here changes the rows that users get.
func TestGolden(t *testing.T) {
	digest := func(s string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(s))) }
	got := map[string]string{"lorem": digest(string(loremText()))}
	for _, list := range strings.Fields("female_names male_names last_names country_codes country_names nationalities state_codes") {
		got[list] = digest(strings.Join(entries(list), "\n"))
	}
	for _, name := range strings.Fields("first_names first_names_male full_names nationalities state_codes") {
		got[name+"(1000)"] = text(t, name, 1000)
	}
	got["extract"] = text(t, "hashed_lorem_extract", 1000, value.OfU64(20), value.OfU64(40))
	assert.Equal(t, map[string]string{
		"country_codes":          "2cc33b8f9d0da01b",
		"country_names":          "196c9a7230af81f1",
		"extract":                "tem officiis. Iure optio consequa",
		"female_names":           "9aa95aa834307196",
		"first_names(1000)":      "Tina",
		"first_names_male(1000)": "Darren",
		"full_names(1000)":       "Frank Sutton",
		"last_names":             "d0e071a13ac39495",
		"lorem":                  "10d8260f67a6ae0b",
		"male_names":             "0bdee812fecb72a1",
		"nationalities":          "c508a875dceb9532",
		"nationalities(1000)":    "Slovak",
		"state_codes":            "cfb190d4f14c2474",
		"state_codes(1000)":      "AL",
	}, got)
}

func TestCountryCodesAgreeWithNames(t *testing.T) {
	require.Len(t, entries("country_names"), len(entries("country_codes")))
	names := map[string]string{}
	for i := range uint64(249) {
		names[text(t, "country_codes", 1000+i)] = text(t, "country_names", 1000+i)
	}
	assert.Len(t, names, 249)
	assert.Subset(t, names, map[string]string{
		"AD": "Andorra", "CH": "Switzerland", "DE": "Germany", "JP": "Japan", "NG": "Nigeria", "SV": "El Salvador", "ZW": "Zimbabwe",
	})
}

func TestExtractLengths(t *testing.T) {
	for _, c := range []struct{ x, low, high, want uint64 }{
		{7, 10, 14, 12}, {7, 0, 0, 0}, {7, 0, math.MaxUint64, 7},
		{math.MaxUint64, 0, math.MaxUint64, loremSize}, {7, loremSize, loremSize, loremSize},
	} {
		assert.Len(t, text(t, "hashed_lorem_extract", c.x, value.OfU64(c.low), value.OfU64(c.high)), int(c.want), c)
	}
}
