package fiber

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// expand puts in place of each pattern the columns that match it, less those that the list has elsewhere.
func expand(list, columns []string) (names []string, err error) {
	taken := map[string]bool{}
	for _, name := range list {
		taken[name] = true
	}
	for _, pattern := range list {
		if !strings.ContainsAny(pattern, "*?[") || slices.Contains(columns, pattern) {
			names = append(names, pattern)
			continue
		}
		found := false
		for _, column := range columns {
			// To path.Match, a star stops at a slash.
			matches, err := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(column, "/", "\x00"))
			if err != nil {
				return nil, fmt.Errorf("the columns '%s': %w", pattern, err)
			}
			if found = found || matches; matches && !taken[column] {
				names, taken[column] = append(names, column), true
			}
		}
		if !found {
			return nil, fmt.Errorf("no column matches '%s'; there are %s", pattern, strings.Join(columns, ", "))
		}
	}
	return names, nil
}
