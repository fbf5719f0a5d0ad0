package datetime

import (
	"archive/zip"
	"io/fs"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestPeriodsEqualPackageTimeInEveryZone(t *testing.T) {
	archive, err := zip.NewReader(strings.NewReader(zones), int64(len(zones)))
	require.NoError(t, err)
	r := rand.New(rand.NewPCG(1, 1))
	for _, file := range archive.File {
		data, err := fs.ReadFile(archive, file.Name)
		require.NoError(t, err)
		location, err := time.LoadLocationFromTZData(file.Name, data)
		require.NoError(t, err)
		z := zone{location, periodsOf(location)}
		instants := []int64{firstInstant - 1, firstInstant, lastInstant, lastInstant + 1}
		for _, p := range z.periods.list {
			end := min(p.end, lastInstant)
			instants = append(instants, end-1, end, firstInstant+r.Int64N(lastInstant-firstInstant))
		}
		for _, instant := range instants {
			name, seconds := time.UnixMicro(instant).In(z.Location).Zone()
			if gotName, got := z.at(instant).Zone(); gotName != name || got != seconds || z.offset(instant) != int64(seconds)*1e6 {
				t.Fatalf("%s at %d: %s %d, not %s %d", file.Name, instant, gotName, got, name, seconds)
			}
		}
	}
}

func TestLayoutsEqualTheScalarBody(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	between := func(kind value.Type, least, most int64) *value.Column {
		return calltest.Column(100, func(i uint64) value.Value {
			return value.Value{Type: kind, Word: uint64([]int64{least, most, least + r.Int64N(most-least)}[min(i, 2)])}
		})
	}
	for _, format := range []string{"%F %T", "%D %R é", "at %Y%m%d.%H%M%S %y!", "%%F %F", "%-d %F", "%F %Z"} {
		for _, zone := range []string{"UTC", "Europe/Berlin", "America/Sao_Paulo", "Pacific/Apia"} {
			call := calltest.Of(Family(), "format_time", value.OfStr(format), value.OfStr(zone))
			call.Agree(t, between(value.Timestamp, value.MinTimestamp, value.MaxTimestamp))
			call.Agree(t, between(value.Timestamp, firstInstant, lastInstant))
			call.Agree(t, between(value.Date, value.MinDate, value.MaxDate))
			call.Agree(t, between(value.Date, 15_000, 15_400))
		}
	}
}
