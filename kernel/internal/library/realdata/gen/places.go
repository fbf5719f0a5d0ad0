package main

import (
	"os"
	"slices"
	"strings"
)

// placeStride thins the ZIP codes, to keep the binary small.
const placeStride = 8

// writePlaces copies postcodes with their city and state out of GeoNames' US.txt.
func writePlaces(source string) error {
	text, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	var all, kept []string
	for line := range strings.Lines(string(text)) {
		// Military post offices have no state, and the Marshall Islands are another country.
		if f := strings.Split(line, "\t"); len(f) > 4 && f[3] != "" && f[4] != "" && f[4] != "MH" {
			all = append(all, strings.Join([]string{f[1], f[2], f[4], f[3]}, "\t"))
		}
	}
	slices.Sort(all)
	for group := range slices.Chunk(all, placeStride) {
		kept = append(kept, group[len(group)-1])
	}
	return os.WriteFile(path("places"), []byte(strings.Join(kept, "\n")+"\n"), 0o600)
}
