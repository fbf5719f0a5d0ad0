package textplan

import (
	"errors"
	"regexp"
	"strconv"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

var formatSpec = regexp.MustCompile(`^(?:([<>])|(0))?(\d*)(?:\.(\d+)|([xXob]))?$`)

// ParseFormat reads the options of a placeholder or a hole: a width after '<', '>' or '0', and then the decimals
// after a point, or a radix. Each part is optional.
func ParseFormat(spec string) (Format, error) {
	m := formatSpec.FindStringSubmatch(spec)
	if m == nil {
		return Format{}, errors.New("there is no such format: write a width such as 8, <8 or 08, decimals such as .2, or x for hex")
	}
	width, widthErr := strconv.Atoi("0" + m[3])
	decimals, decimalsErr := strconv.Atoi("0" + m[4])
	if widthErr != nil || decimalsErr != nil || max(width, decimals) > value.MaxSize {
		return Format{}, value.ErrTooLarge
	}
	f := Format{Width: width, Left: m[1] == "<", Zero: m[2] != "", Fixed: m[4] != "", Decimals: decimals}
	if m[5] != "" {
		f.Radix = m[5][0]
	}
	return f, nil
}
