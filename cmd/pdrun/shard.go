package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/actors"
)

// shard is the flag value I/N.
type shard struct{ actors.Shard }

func (*shard) Type() string { return "I/N" }

func (s *shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

func (s *shard) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	var badIndex, badCount error
	s.Index, badIndex = strconv.ParseUint(index, 10, 64)
	s.Count, badCount = strconv.ParseUint(count, 10, 64)
	if badIndex != nil || badCount != nil || s.Index >= s.Count {
		return errors.New("want I/N with I from 0 to below N, as in 0/4")
	}
	return nil
}
