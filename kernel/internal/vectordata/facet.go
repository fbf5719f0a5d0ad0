// Package vectordata reads the local data sets of the vectordata format: a dataset.yaml, whose profiles name files of
// vectors, queries and their true neighbours. Opening a file looks only at its size and start; a row is checked when it is read.
package vectordata

import (
	"slices"
	"strings"
)

// Facet is one kind of data in a profile, by its key in dataset.yaml.
type Facet string

// The facets that functions read.
const (
	Base              Facet = "base_vectors"
	Query             Facet = "query_vectors"
	Neighbors         Facet = "neighbor_indices"
	Distances         Facet = "neighbor_distances"
	FilteredNeighbors Facet = "prefiltered_neighbor_indices"
	FilteredDistances Facet = "prefiltered_neighbor_distances"
	Metadata          Facet = "metadata_content"
	Predicates        Facet = "metadata_predicates"
	Results           Facet = "metadata_results"
)

// Content is what a facet's rows are read as.
type Content uint8

// The contents of facets.
const (
	// Unread facets are only listed.
	Unread Content = iota
	// Floats are vectors of f32.
	Floats
	// Ordinals are vectors of i32 that count base vectors.
	Ordinals
	// Labels are single whole numbers.
	Labels
)

type facetTraits struct {
	content Content
	// ofBase marks a row for each base vector. The others have one for each query.
	ofBase bool
	// answer marks what holds for one number of base vectors only.
	answer  bool
	aliases string
}

var facets = map[Facet]facetTraits{
	Base:      {content: Floats, ofBase: true, aliases: "base train"},
	Query:     {content: Floats, aliases: "query queries test"},
	Neighbors: {content: Ordinals, answer: true, aliases: "indices neighbors ground_truth gt"},
	Distances: {content: Floats, answer: true, aliases: "distances"},
	FilteredNeighbors: {content: Ordinals, answer: true, aliases: `filtered_neighbor_indices filtered_indices filtered_gt
		filtered_ground_truth prefiltered_indices prefiltered_gt prefiltered_ground_truth prefilter_indices`},
	FilteredDistances: {content: Floats, answer: true, aliases: `filtered_neighbor_distances filtered_distances
		filtered_neighbors prefiltered_distances prefiltered_neighbors prefilter_distances`},
	"postfiltered_neighbor_indices": {content: Ordinals, answer: true, aliases: `postfiltered_indices postfiltered_gt
		postfiltered_ground_truth postfilter_indices`},
	"postfiltered_neighbor_distances": {content: Floats, answer: true, aliases: `postfiltered_distances
		postfiltered_neighbors postfilter_distances`},
	Metadata:          {content: Labels, ofBase: true, aliases: "content meta_content meta_base"},
	Predicates:        {content: Labels, aliases: "meta_predicates"},
	Results:           {content: Ordinals, answer: true, aliases: "meta_results predicate_results metadata_indices"},
	"metadata_layout": {aliases: "layout meta_layout"},
}

// FacetNamed finds a facet by its key or an alias.
func FacetNamed(name string) (Facet, bool) {
	for facet, traits := range facets {
		if name == string(facet) || slices.Contains(strings.Fields(traits.aliases), name) {
			return facet, true
		}
	}
	return "", false
}

// Content is what the facet's rows are read as.
func (f Facet) Content() Content { return facets[f].content }
