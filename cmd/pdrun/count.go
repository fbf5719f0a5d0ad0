package main

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// count is a flag that takes a whole number with an optional suffix: 10M, 1Ki, 2.5K.
type count struct{ n, limit uint64 }

func (c *count) String() string { return strconv.FormatUint(c.n, 10) }

func (c *count) Type() string { return "N" }

func (c *count) Set(text string) error {
	parts := regexp.MustCompile(`^(\d+(?:_\d+)*(?:\.\d+)?(?:[eE]\d\d?)?)(?:([KMGTPkmgtp])(i?))?$`).FindStringSubmatch(text)
	if parts == nil {
		return errors.New("want a count such as 500, 2.5K, 10M or 1Ki")
	}
	number, scale, binary := parts[1], parts[2], parts[3] != ""
	if scale == "m" && !binary {
		return fmt.Errorf("m means a thousandth in Polydat; write %sM for millions", number)
	}
	n, ok := new(big.Rat).SetString(strings.ReplaceAll(number, "_", ""))
	if !ok {
		return errors.New("too many digits")
	}
	if scale != "" {
		step := big.NewRat(1000, 1)
		if binary {
			step = big.NewRat(1024, 1)
		}
		for range strings.Index("KMGTP", strings.ToUpper(scale)) + 1 {
			n.Mul(n, step)
		}
	}
	switch {
	case !n.IsInt():
		return errors.New("want a whole number")
	case !n.Num().IsUint64() || n.Num().Uint64() > c.limit:
		return fmt.Errorf("the limit is %d", c.limit)
	}
	c.n = n.Num().Uint64()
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
