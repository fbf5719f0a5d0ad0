package main

import (
	"fmt"
	"strconv"

	"github.com/pdrun/pdrun/kernel/link/numeral"
)

// count is a flag that takes a whole number with an optional suffix: 10M, 1Ki, 2.5K.
type count struct{ n, limit uint64 }

func (c *count) String() string { return strconv.FormatUint(c.n, 10) }

func (c *count) Type() string { return "N" }

func (c *count) Set(text string) error {
	n, err := numeral.ParseCount(text)
	if err != nil {
		return err
	}
	if n > c.limit {
		return fmt.Errorf("the limit is %d", c.limit)
	}
	c.n = n
	return nil
}

// optionalCount is a count that knows whether it was given.
type optionalCount struct {
	count
	set bool
}

func (c *optionalCount) Set(text string) error {
	c.set = true
	return c.count.Set(text)
}
