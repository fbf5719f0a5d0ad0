package sqllex

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
)

// SplitName parts the name of a table at each dot that is not within double quotes, and takes the quotes off.
func SplitName(table string) ([]string, error) {
	r := csv.NewReader(strings.NewReader(table))
	r.Comma = '.'
	parts, err := r.ReadAll()
	if err != nil || len(parts) != 1 || slices.Contains(parts[0], "") || strings.Contains(table, "\x00") {
		return nil, fmt.Errorf(`%q is not the name of a table, such as users, shop.users or "v1.users"`, table)
	}
	return parts[0], nil
}
