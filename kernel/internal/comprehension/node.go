package comprehension

import (
	"context"
	"errors"
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/comprehension/order"
	"github.com/pdrun/pdrun/kernel/internal/lambda"
)

const (
	lex         = "lex"
	zipTruncate = "zip_truncate"
	zipCycle    = "zip_cycle"
)

var (
	errContinuous = errors.New("a continuous source needs an order with a count: halton, sobol, lhs, shuffle or extrema")
	errCount      = errors.New("the count passes the limit of 2^64 - 1")
	errListed     = fmt.Errorf("the list would pass the limit of %d values", order.MaxListed)
)

type kind uint8

const (
	product kind = iota
	union
	filter
	ordered
)

// node is a comprehension or a part of one. Which of its last fields are set depends on its kind.
type node struct {
	kind     kind
	text     string
	elements []lambda.Param
	parts    int
	// continuous says that it has a continuous source that no order samples yet.
	continuous bool

	clauses   []*clause
	dependent bool
	// fixed has the axes of a product whose sources are all constant.
	fixed   []axis
	members []*node
	inner   *node
	keep    predicate
	order   order.Order
}

// clause is one source, or several in lockstep. It fills the tuple from slot on.
type clause struct {
	text, zip string
	slot      int
	sources   []source
}

func (n *node) wrap(suffix string) *node {
	return &node{text: n.text + suffix, elements: n.elements, parts: n.parts + 1, continuous: n.continuous, inner: n}
}

// space is the node whose positions an order ranks: a filter in between only picks among them.
func (n *node) space() *node {
	if n.inner.kind == filter {
		return n.inner.inner
	}
	return n.inner
}

// streamed reports whether the tuples have no positions to rank.
func (n *node) streamed() bool {
	if n.kind == ordered && n.order.Strategy == lex {
		return n.inner.streamed()
	}
	return n.dependent || n.kind == filter
}

func (n *node) open(ctx context.Context, r *run) (stream, error) {
	switch {
	case n.continuous:
		return nil, errContinuous
	case n.kind == product && n.dependent:
		return openDependent(n.clauses, r)
	case n.kind == product:
		axes, err := n.axes(ctx, r)
		if err != nil {
			return nil, err
		}
		return openOdometer(axes, r)
	case n.kind == union:
		return openChain(ctx, n, r)
	case n.kind == ordered && n.order.Strategy != lex:
		return openRanked(ctx, n, r)
	}
	inner, err := n.inner.open(ctx, r)
	switch {
	case err != nil:
		return nil, err
	case n.kind == filter:
		return &filteredStream{inner, n.keep, r}, nil
	case n.order.Counted:
		return &prefix{inner, n.order.Count}, nil
	}
	return inner, nil
}
