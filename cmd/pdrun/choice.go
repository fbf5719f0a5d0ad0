package main

import (
	"fmt"
	"slices"
	"strings"
)

// choice is a flag that takes one of a few words, in any letter case.
type choice struct {
	word   string
	words  []string
	hidden []string // accepted, but not offered
}

func (c *choice) String() string { return c.word }

func (c *choice) Type() string { return strings.Join(c.words, "|") }

func (c *choice) Set(text string) error {
	word := strings.ToLower(text)
	if !slices.Contains(c.words, word) && !slices.Contains(c.hidden, word) {
		return fmt.Errorf("want one of %s", strings.Join(c.words, ", "))
	}
	c.word = word
	return nil
}
