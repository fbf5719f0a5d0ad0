// Package datasets is the functions that read vectordata sets. What Polydat passes as a handle is the source's own text
// here, so that it can stand in a column or go to a worker.
package datasets

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/internal/vectordata"
)

// facetMark comes between a source and the facet that dataset_open chose.
const facetMark = "#"

var errRagged = errors.New("the rows of this facet differ in length")

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Vector data sets", Decls: fn.Added(slices.Concat([]fn.Decl{
		vectorAt("vector_at", vectordata.Base, "A base vector; an index past the end is an error."),
		vectorAt("query_vector_at", vectordata.Query, "A query vector, wrapping round."),
		vectorAt("neighbor_indices_at", vectordata.Neighbors, "The indices of a query's nearest base vectors, wrapping round."),
		vectorAt("neighbor_distances_at", vectordata.Distances, "The distances of those neighbours."),
		vectorAt("filtered_neighbor_indices_at", vectordata.FilteredNeighbors, "A query's nearest base vectors that meet its predicate."),
		vectorAt("filtered_neighbor_distances_at", vectordata.FilteredDistances, "The distances of those filtered neighbours."),
		vectorAt("metadata_results_at", vectordata.Results, "The indices of all the base vectors that meet a query's predicate."),
		{
			Name: "metadata_results_len_at", Sig: "(const source: str, index: u64) -> u64", Doc: "How many base vectors meet a query's predicate.",
			Build: onRows(vectordata.Results, func(rows *vectordata.Rows) fn.Body { return fn.Try1(rows.Length) }),
		},
		measure("vector_count", vectordata.Base, count, "How many base vectors there are."),
		measure("vector_dim", vectordata.Base, dimension, "The dimension of the base vectors."),
		measure("query_count", vectordata.Query, count, "How many queries there are."),
		measure("neighbor_count", vectordata.Neighbors, dimension, "How many neighbours are listed for each query."),
		measure("metadata_results_count", vectordata.Results, count, "How many predicates have their results listed."),
		measure("metadata_content_count", vectordata.Metadata, count, "How many base vectors have a label."),
		{
			Name: "dataset_open", Sig: "(const source: str, const facet: str) -> str", Build: onSet(openFacet),
			Doc: "A source that makes these functions read one facet, such as \"query\", in place of their own.",
		},
	}, labelDecls("metadata", vectordata.Metadata, "base vector"), labelDecls("predicate", vectordata.Predicates, "query"), profileDecls()))}
}

// split parts a source from its facet, which is empty if it has none.
func split(source string) (string, vectordata.Facet) {
	if i := strings.LastIndex(source, facetMark); i >= 0 {
		if facet, ok := vectordata.FacetNamed(source[i+1:]); ok {
			return source[:i], facet
		}
	}
	return source, ""
}

type builder = func(*fn.Call) (fn.Body, error)

// onSet builds a function whose first constant is a source.
func onSet(body func(*fn.Call, *vectordata.Set) (fn.Body, error)) builder {
	return func(c *fn.Call) (fn.Body, error) {
		source, _ := split(c.Str(0))
		set, err := vectordata.Open(c.External, c.Dir, source)
		if err != nil {
			return fn.Body{}, err
		}
		return body(c, set)
	}
}

// onShape builds a function of the source's facet, or else of the given one.
func onShape(facet vectordata.Facet, body func(*vectordata.Shape, vectordata.Facet) (fn.Body, error)) builder {
	return onSet(func(c *fn.Call, set *vectordata.Set) (fn.Body, error) {
		_, chosen := split(c.Str(0))
		if chosen == "" {
			chosen = facet
		}
		shape, err := set.Shape(chosen)
		if err != nil {
			return fn.Body{}, err
		}
		return body(shape, chosen)
	})
}

func onRows(facet vectordata.Facet, body func(*vectordata.Rows) fn.Body) builder {
	return onShape(facet, func(shape *vectordata.Shape, chosen vectordata.Facet) (fn.Body, error) {
		if chosen.Content() != facet.Content() {
			return fn.Body{}, fmt.Errorf("it reads rows like those of %s, and its source was opened for %s", facet, chosen)
		}
		rows, err := shape.Rows()
		if err != nil {
			return fn.Body{}, err
		}
		return body(rows), nil
	})
}

func openFacet(c *fn.Call, set *vectordata.Set) (fn.Body, error) {
	facet, ok := vectordata.FacetNamed(c.Str(1))
	if !ok {
		return fn.Body{}, fmt.Errorf("%.40q is not a facet, such as base, query or neighbor_indices", c.Str(1))
	}
	source, _ := split(c.Str(0))
	_, err := set.Shape(facet)
	return text(source + facetMark + string(facet)), err
}

func text(s string) fn.Body { return fn.Constant(value.OfStr(s)) }

func vectorAt(name string, facet vectordata.Facet, doc string) fn.Decl {
	result := "vec_f32"
	if facet.Content() == vectordata.Ordinals {
		result = "vec_i32"
	}
	return fn.Decl{
		Name: name, Sig: "(const source: str, index: u64) -> " + result, Doc: doc,
		Build: onRows(facet, func(rows *vectordata.Rows) fn.Body { return fn.TryText1(rows.AppendVector) }),
	}
}

func count(shape *vectordata.Shape) (uint64, error) { return shape.Count, nil }

func dimension(shape *vectordata.Shape) (uint64, error) {
	if shape.Dim == 0 {
		return 0, errRagged
	}
	return shape.Dim, nil
}

func measure(name string, facet vectordata.Facet, of func(*vectordata.Shape) (uint64, error), doc string) fn.Decl {
	return fn.Decl{
		Name: name, Sig: "(const source: str) -> u64", Doc: doc,
		Build: onShape(facet, func(shape *vectordata.Shape, _ vectordata.Facet) (fn.Body, error) {
			n, err := of(shape)
			return fn.Constant(value.OfU64(n)), err
		}),
	}
}

// labelDecls declares the functions of a facet that has a whole number for each row.
func labelDecls(prefix string, facet vectordata.Facet, owner string) []fn.Decl {
	return []fn.Decl{
		{
			Name: prefix + "_value_at", Sig: "(const source: str, index: u64) -> str", Doc: "The label of a " + owner + ", as text.",
			Build: onRows(facet, func(rows *vectordata.Rows) fn.Body {
				return fn.TryText1(func(dst []byte, index uint64) ([]byte, error) {
					label, err := rows.Label(index)
					return strconv.AppendInt(dst, label, 10), err
				})
			}),
		},
		{
			Name: prefix + "_count_of", Sig: "(const source: str, value: i64) -> u64",
			Doc: "How often a " + owner + " has this label; it reads every label.",
			Build: onRows(facet, func(rows *vectordata.Rows) fn.Body {
				return fn.Try1(func(label int64) (n uint64, err error) {
					err = eachLabelled(rows, label, func(uint64) error { n++; return nil })
					return n, err
				})
			}),
		},
		{
			Name: prefix + "_ordinals_of", Sig: "(const source: str, value: i64) -> vec_i32",
			Doc: "The index of each " + owner + " that has this label; it reads every label.",
			Build: onRows(facet, func(rows *vectordata.Rows) fn.Body {
				return fn.TryText1(func(dst []byte, label int64) ([]byte, error) {
					err := eachLabelled(rows, label, func(index uint64) error {
						if index > math.MaxInt32 || len(dst) > value.MaxSize {
							return fmt.Errorf("index %d does not fit in the vector", index)
						}
						dst = binary.LittleEndian.AppendUint32(dst, uint32(index))
						return nil
					})
					return dst, err
				})
			}),
		},
	}
}

func eachLabelled(rows *vectordata.Rows, want int64, visit func(index uint64) error) error {
	for index := range rows.Count {
		label, err := rows.Label(index)
		if err == nil && label == want {
			err = visit(index)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
