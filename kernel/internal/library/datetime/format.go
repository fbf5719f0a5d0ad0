package datetime

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/pdrun/pdrun/kernel/internal/fn"
)

const (
	// parsed are the directives that can be read. The name of a zone cannot, since several zones share one.
	parsed    = "ABCDFGHIMPRSTUVWXYabcdefghjklmnprstuvwxyz%"
	formatted = parsed + "Z+"
)

var directive = regexp.MustCompile(`(?s)%[-_0^#]*(\d*)(:{1,3}z|.?)`)

// directives gives the letters of a format's directives. The library would write an unknown one out as text.
func directives(format, known string) (letters string, err error) {
	for _, m := range directive.FindAllStringSubmatch(format, -1) {
		letter := strings.TrimLeft(m[2], ":")
		if letter == "" || !strings.Contains(known, letter) || letter == "f" && m[1] != "" {
			return "", fmt.Errorf("the directive %q is not supported here", m[0])
		}
		letters += letter
	}
	if letters == "" {
		return "", fmt.Errorf("the format %q has no directive; write one such as \"%%Y-%%m-%%d %%H:%%M:%%S\"", format)
	}
	return letters, nil
}

func formatTime(c *fn.Call) (fn.Body, error) {
	format := c.Str(0)
	if _, err := directives(format, formatted); err != nil {
		return fn.Body{}, err
	}
	z, err := loadZone(c.Str(1))
	local := z.reader(c.Wires[0])
	write := func(dst []byte, t int64) []byte { return timefmt.AppendFormat(dst, local(t), format) }
	if l, ok := layoutOf(format); ok {
		return fn.Text1(write).Tuned(l.columns(z.clock(c.Wires[0]), write)), err
	}
	return fn.Text1(write), err
}

func parseTime(c *fn.Call) (fn.Body, error) {
	letters, err := directives(c.Str(0), parsed)
	if err != nil {
		return fn.Body{}, err
	}
	format := directive.ReplaceAllString(c.Str(0), "%$2") // Padding does not matter to a reader.
	absolute := strings.ContainsAny(letters, "zs")
	z, err := loadZone(c.Str(1))
	return fn.Try1(func(text string) (int64, error) {
		t, err := timefmt.ParseInLocation(text, format, time.UTC)
		if err != nil {
			return 0, err
		}
		// The library carries 30 February over into March, which shows when the time is written again.
		var buffer [64]byte
		if !sameDigits(text, timefmt.AppendFormat(buffer[:0], t, format)) {
			return 0, fmt.Errorf("there is no such time as %q", text)
		}
		instant := t.UnixMicro()
		if !absolute {
			instant, _ = z.instant(instant)
		}
		return inRange(instant)
	}), err
}

// sameDigits compares the digits from 1 to 9, and so ignores padding.
func sameDigits(a string, b []byte) bool {
	var first, second [32]byte
	return string(appendDigits(first[:0], a)) == string(appendDigits(second[:0], b))
}

func appendDigits[T string | []byte](dst []byte, text T) []byte {
	for i := range len(text) {
		if b := text[i]; b >= '1' && b <= '9' {
			dst = append(dst, b)
		}
	}
	return dst
}
