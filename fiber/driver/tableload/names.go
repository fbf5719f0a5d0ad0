package tableload

import (
	"fmt"
	"slices"
	"strings"
)

// Named gives the items that have a name exactly, or failing that, in another letter case.
func Named[T any](items []T, has func(item T, same func(a, b string) bool) bool) (found []T) {
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for _, item := range items {
			if has(item, same) {
				found = append(found, item)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

// Match gives, for each wire's name, the place of its column among a table's names. Quote writes a name as the server's SQL does.
func Match(wires, names []string, quote func(string) string) (places []int, err error) {
	for _, wire := range wires {
		found := Named(names, func(name string, same func(a, b string) bool) bool {
			return same(name, wire) || quote(name) == wire
		})
		if len(found) != 1 {
			return nil, fmt.Errorf("it has no column %s, only %s: list those to load in 'columns'", wire, strings.Join(names, ", "))
		}
		place := slices.Index(names, found[0])
		if slices.Contains(places, place) {
			return nil, fmt.Errorf("the column %s is given twice", found[0])
		}
		places = append(places, place)
	}
	return places, nil
}

// List joins the texts of some items with commas.
func List[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}
