package datetime

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// isoPlaces has, for each directive that is digits of 2024-02-29T13:05:09, where they start and end.
var isoPlaces = map[string][2]int{
	"%Y": {0, 4}, "%y": {2, 4}, "%m": {5, 7}, "%d": {8, 10}, "%H": {11, 13}, "%M": {14, 16}, "%S": {17, 19},
}

var shorthands = strings.NewReplacer("%%", "%%", "%F", "%Y-%m-%d", "%D", "%m/%d/%y", "%T", "%H:%M:%S", "%R", "%H:%M")

// layout is a format whose text has one length, and differs only in pairs of digits that the ISO form has too.
type layout struct {
	text  []byte
	pairs []struct{ from, to int }
}

// layoutOf declines any other format.
func layoutOf(format string) (l layout, ok bool) {
	format = shorthands.Replace(format)
	done := 0
	for _, m := range directive.FindAllStringIndex(format, -1) {
		place, ok := isoPlaces[format[m[0]:m[1]]]
		if !ok {
			return l, false
		}
		l.text, done = append(l.text, format[done:m[0]]...), m[1]
		for from := place[0]; from < place[1]; from += 2 {
			l.pairs = append(l.pairs, struct{ from, to int }{from, len(l.text)})
			l.text = append(l.text, "00"...)
		}
	}
	l.text = append(l.text, format[done:]...)
	return l, true
}

// columns is the column form of format_time. Rare writes the times whose clocks are outside the years 1 to 9999.
func (l layout) columns(wall func(int64) int64, rare func([]byte, int64) []byte) func(*value.Column, []*value.Column) error {
	return func(out *value.Column, in []*value.Column) error {
		if len(l.text)*len(out.Words) > value.MaxArena {
			return value.ErrArenaFull
		}
		arena := slices.Grow(out.Arena(), len(l.text)*len(out.Words))
		var iso [32]byte
		for i, t := range in[0].Words[:len(out.Words)] {
			at := len(arena)
			if clock := wall(int64(t)); clock < value.MinTimestamp || clock > value.MaxTimestamp {
				arena = rare(arena, int64(t))
			} else {
				value.AppendTimestamp(iso[:0], clock)
				arena = append(arena, l.text...)
				for _, p := range l.pairs {
					*(*[2]byte)(arena[at+p.to:]) = [2]byte(iso[p.from:])
				}
			}
			out.Words[i] = value.SpanAt(at, len(arena)-at)
		}
		out.SetArena(arena)
		return nil
	}
}
