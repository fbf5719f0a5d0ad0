package realdata

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestPartsAgree(t *testing.T) {
	places, digest := strings.Join(entries("places"), "\n"), sha256.New()
	for x := range uint64(40) {
		got := map[string]string{}
		for _, d := range People().Decls {
			args := []value.Value{value.OfU64(x), value.OfU64(x)}[:len(d.Signature().Params)]
			got[d.Name] = calltest.Of(People(), d.Name).Text(t, args...)
			digest.Write([]byte(got[d.Name]))
		}
		first, last := got["person_first_name"], got["person_last_name"]
		mailbox := strings.ToLower("^" + first + "[._]?" + last)
		require.Equal(t, first+" "+last, got["person_name"])
		require.Regexp(t, mailbox+`@example\.(com|net|org)$`, got["person_email"])
		require.Equal(t, strings.Replace(got["person_email"], "@", fmt.Sprint(x, "@"), 1), got["person_unique_email"])
		require.Regexp(t, mailbox+"@"+got["company_domain"]+"$", got["person_work_email"])
		require.Equal(t, strings.NewReplacer(" & ", "-", " ", "-").Replace(strings.ToLower(got["company_name"]))+".example", got["company_domain"])
		require.Regexp(t, `^\+1-`+loaded().areaCodes[got["address_region_code"]]+`-555-01\d\d$`, got["phone_number"])
		require.Contains(t, places, got["address_postcode"]+"\t"+got["address_city"]+"\t"+got["address_region_code"]+"\t"+got["address_region"])
	}
	assert.Equal(t, "4a914980f98ae049", fmt.Sprintf("%.8x", digest.Sum(nil)), "a change here changes the rows that users get")
}

func TestListsOfPeopleAndPlaces(t *testing.T) {
	d, regions := loaded(), map[string]bool{}
	assert.Regexp(t, "^[A-Za-z]+$", strings.Join(d.firsts, "")+strings.Join(d.lasts, ""), "a digit would spoil unique addresses")
	for _, region := range d.places[regionCodeColumn] {
		regions[region] = true
		require.Len(t, d.areaCodes[region], 3, region)
	}
	assert.Len(t, regions, 51)
}
