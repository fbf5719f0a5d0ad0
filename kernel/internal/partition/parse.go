package partition

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// size is a number of ordinals, or a share of the extent.
type size struct {
	ordinals uint64
	share    float64
	relative bool
}

func (s size) of(extent uint64) float64 {
	if s.relative {
		return float64(s.share * float64(extent))
	}
	return float64(s.ordinals)
}

type role uint8

const (
	sized    role = iota
	gap           // ~s
	rest          // *
	fill          // ...
	even          // */N
	weighted      // */recipe
)

// entry is one item of a list of sizes.
type entry struct {
	size
	role role
	// count is the number of repeats of a size, or of pieces in an even split.
	count uint64
	// percents are the pieces of a weighted split.
	percents []float64
}

// cutOrder separates the order from the end of a spec. The order is empty if there is none.
func cutOrder(spec string) (body, order string, err error) {
	i := strings.LastIndexByte(spec, ' ')
	word := spec[i+1:]
	switch {
	case i < 0 || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz_") != "":
		return spec, "", nil
	case slices.Contains([]string{"unchanged", "smallest_first", "largest_first", "random"}, word):
		return spec[:i], word, nil
	default:
		return "", "", fmt.Errorf("unknown order %.40q: use unchanged, smallest_first, largest_first or random", word)
	}
}

func isRange(text string) bool {
	return strings.Contains(text, "..") && !strings.Contains(text, "...") && !strings.Contains(text, ",")
}

func parseSize(text string) (size, error) {
	text = strings.TrimSpace(text)
	if number, ok := strings.CutSuffix(text, "%"); ok {
		if x, err := parseNumber(number); err == nil && x >= 0 && x <= 100 {
			return size{share: x / 100, relative: true}, nil
		}
	} else if strings.Contains(text, ".") {
		if x, err := parseNumber(text); err == nil && x >= 0 && x <= 1 {
			return size{share: x, relative: true}, nil
		}
	} else if n, err := parseWhole(text); err == nil {
		return size{ordinals: n}, nil
	}
	return size{}, fmt.Errorf("%.40q is not a size: write a whole number, 0.0 to 1.0, or 0%% to 100%%", text)
}

func parseWhole(text string) (uint64, error) {
	return strconv.ParseUint(strings.TrimPrefix(strings.TrimSpace(text), "+"), 10, 64)
}

func parseNumber(text string) (float64, error) {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a number", text)
	}
	return x, nil
}

func parseCount(text string) (uint64, error) {
	n, err := parseWhole(text)
	switch {
	case n > maxCount:
		return 0, errTooMany
	case err != nil || n == 0:
		return 0, fmt.Errorf("%.40q is not a count: write a whole number from 1", text)
	default:
		return n, nil
	}
}

// parseList reads a list of sizes, or a recipe as the list that it stands for.
func parseList(text string) (list []entry, err error) {
	if strings.Contains(text, ":") && !strings.Contains(text, "*/") {
		percents, err := parseRecipe(text)
		list = make([]entry, len(percents))
		for i, percent := range percents {
			list[i] = entry{size: size{share: percent / 100, relative: true}, count: 1}
		}
		return list, err
	}
	for more := true; more; {
		item := strings.TrimSpace(text)
		if strings.HasPrefix(item, "*/") && strings.Contains(item, ":") { // The commas that follow are the recipe's.
			more = false
		} else {
			item, text, more = strings.Cut(item, ",")
		}
		e, err := parseEntry(strings.TrimSpace(item))
		if err != nil {
			return nil, err
		}
		if list = append(list, e); len(list) > maxCount {
			return nil, errTooMany
		}
	}
	return list, checkList(list)
}

func parseEntry(item string) (e entry, err error) {
	e.count = 1
	switch {
	case item == "*" || item == "*%":
		e.role = rest
	case item == "...":
		e.role = fill
	case strings.HasPrefix(item, "*/linear:"):
		err = errors.New("write */N for an even split of the rest")
	case strings.HasPrefix(item, "*/") && strings.Contains(item, ":"):
		e.role = weighted
		e.percents, err = parseRecipe(item[2:])
	case strings.HasPrefix(item, "*/"):
		e.role = even
		e.count, err = parseCount(item[2:])
	case strings.HasPrefix(item, "~"):
		e.role = gap
		e.size, err = parseSize(item[1:])
	default:
		text, count, repeated := strings.Cut(item, "x")
		if e.size, err = parseSize(text); err == nil && repeated {
			e.count, err = parseCount(count)
		}
	}
	return e, err
}

func checkList(list []entry) error {
	var open, gaps int
	var total uint64
	for i, e := range list {
		switch {
		case e.role > rest && i < len(list)-1:
			return errors.New("'...' and '*/' take all that is left, so they must come last")
		case e.role == fill && (i == 0 || list[i-1].role != sized):
			return errors.New("'...' must follow a size to repeat")
		case e.role >= rest:
			open++
		case e.role == gap:
			gaps++
			continue
		}
		total += e.count
	}
	switch {
	case open > 1:
		return errors.New("only one entry may take what is left")
	case gaps == len(list):
		return errors.New("every entry is a gap")
	case total > maxCount:
		return errTooMany
	default:
		return nil
	}
}
