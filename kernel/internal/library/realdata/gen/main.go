// Command gen copies lists out of gofakeit into the directory ../lists, and checks the model-labelled ones.
// Given the path of US.txt, from GeoNames' postal codes, it rewrites the places too.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brianvoe/gofakeit/v7/data"
)

func main() {
	err := generate()
	if err == nil && len(os.Args) > 1 {
		err = writePlaces(os.Args[1])
	}
	if err != nil {
		log.Fatal(err)
	}
}

func path(list string) string { return filepath.Join("..", "lists", list+".txt") }

func generate() error {
	isMilitary := func(code string) bool { return code == "AA" || code == "AE" || code == "AP" }
	for list, entries := range map[string][]string{
		"last_names":    data.Person["last"],
		"country_codes": data.Address["country_abr"],
		"country_names": data.Address["country"],
		"state_codes":   slices.DeleteFunc(slices.Clone(data.Address["state_abr"]), isMilitary),
		"lorem_words":   data.Lorem["word"],
	} {
		if err := os.WriteFile(path(list), []byte(strings.Join(entries, "\n")+"\n"), 0o600); err != nil {
			return err
		}
	}
	// gofakeit does not sort names by sex, nor nationalities from other adjectives.
	for list, source := range map[string][]string{
		"female_names":  data.Person["first"],
		"male_names":    data.Person["first"],
		"nationalities": slices.Concat(data.Person["ethnicity"], data.Word["adjective_proper"]),
	} {
		text, err := os.ReadFile(path(list))
		if err != nil {
			return err
		}
		for line := range strings.Lines(string(text)) {
			if entry := strings.TrimSpace(line); !slices.Contains(source, entry) {
				return fmt.Errorf("%s: gofakeit has no %q", path(list), entry)
			}
		}
	}
	return nil
}
