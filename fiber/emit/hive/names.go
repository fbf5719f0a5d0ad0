package hive

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

const (
	// null is Hive's name for the value None.
	null = "__HIVE_DEFAULT_PARTITION__"
	// maxName is the longest name that common file systems take.
	maxName = 255
)

// subfolder names the folder of a value, which is empty for None and otherwise "=" and its text.
func subfolder(column, value string) (string, error) {
	text, present := strings.CutPrefix(value, "=")
	name := prefix(column) + null
	if present { // Readers take these two words for None, and Windows drops a dot that ends a name.
		name = prefix(column) + escape(text, text == null || strings.EqualFold(text, "null"))
		if rest, ok := strings.CutSuffix(name, "."); ok {
			name = rest + "%2E"
		}
	}
	if len(name) > maxName {
		return "", fmt.Errorf("the value of '%s' that starts %.40q needs a folder name of %d bytes, and the limit is %d", column, text, len(name), maxName)
	}
	return name, nil
}

// prefix starts the name of each subfolder.
func prefix(column string) string { return escape(column, isHidden(column)) + "=" }

// escape percent-encodes all but letters, digits and -_.~, and with first, the ASCII byte that starts the text.
func escape(text string, first bool) string {
	if first {
		return fmt.Sprintf("%%%02X", text[0]) + escape(text[1:], false)
	}
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}

// isHidden reports whether readers pass over a file or a folder of that name.
func isHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }

// partName matches the name of any run's part. It is unlike those of other tools, whose files must not be replaced.
var partName = regexp.MustCompile(`^pdrun-\d+(-of-\d+(?:\.\w+)+)$`)

func (l *Layout) partName() string {
	return fmt.Sprintf("pdrun-%d-of-%d%s", l.Shard, max(l.Shards, 1), l.Extension)
}
