package vectordata

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/pdrun/pdrun/kernel/internal/external"
)

const localSets = `pdrun downloads nothing and has no catalogue, so name a folder that holds a dataset.yaml, as in "sets/sift" or "sets/sift:PROFILE"`

// Set is a data set, seen through one of its profiles.
type Set struct {
	*manifest
	from *external.Record
	// path is that of dataset.yaml.
	path, profile string
}

// Open reads the dataset.yaml of a source, which is "FOLDER" or "FILE.yaml", then optionally ":PROFILE". Dir is the program's.
func Open(from *external.Record, dir, source string) (*Set, error) {
	if isURL(source) { // It may hold a password, so it is not repeated.
		return nil, errors.New("the data set is a URL; " + localSets)
	}
	name, profile := source, ""
	if i := strings.LastIndex(source, ":"); i >= 0 && !strings.ContainsAny(source[i:], `/\`) {
		name, profile = source[:i], source[i+1:]
	}
	if name == "" {
		return nil, errors.New("the data set has no name; " + localSets)
	}
	file := name
	if ext := strings.ToLower(filepath.Ext(name)); ext != ".yaml" && ext != ".yml" {
		file = filepath.Join(name, "dataset.yaml")
	}
	places := external.Places(dir, file)
	for _, path := range places {
		m, _, err := external.Parse(from, path, "dataset.yaml", parseManifest)
		if err == nil {
			return &Set{m, from, path, cmp.Or(profile, defaultProfile)}, nil
		}
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil, fmt.Errorf("no data set '%s': there is no %s; %s", name, strings.Join(places, " or "), localSets)
}

// Profiles lists the profiles: the default, then the others from the smallest.
func (s *Set) Profiles() []string { return s.bySize() }

// In is the same set through another profile.
func (s *Set) In(profile string) *Set { return &Set{s.manifest, s.from, s.path, profile} }

// StatedCount is the profile's base_count, or 0.
func (s *Set) StatedCount() uint64 {
	if p := s.profiles[s.profile]; p != nil {
		return p.baseCount
	}
	return 0
}

// Facets lists the profile's facets by name. It fails if there is no such profile.
func (s *Set) Facets() ([]string, error) {
	p := s.profiles[s.profile]
	if p == nil {
		return nil, fmt.Errorf("%s has no profile '%s'; it has %.200s", s.path, s.profile, strings.Join(s.bySize(), ", "))
	}
	var names []string
	for _, facet := range slices.Sorted(maps.Keys(p.views)) {
		names = append(names, string(facet))
	}
	return names, nil
}

// DistanceFunction names the measure by which the neighbours were found.
func (s *Set) DistanceFunction() string {
	switch name := strings.ToUpper(s.distance); name {
	case "L2":
		return "EUCLIDEAN"
	case "L1":
		return "MANHATTAN"
	case "DOT", "DOTPRODUCT", "INNER_PRODUCT", "IP":
		return "DOT_PRODUCT"
	case "EUCLIDEAN", "MANHATTAN", "DOT_PRODUCT", "COSINE":
		return name
	default:
		return cmp.Or(s.distance, "unknown")
	}
}

// Shape measures a facet, and holds it to the profile's base vectors and queries.
func (s *Set) Shape(facet Facet) (*Shape, error) {
	shape, err := s.measure(facet)
	if err != nil {
		return nil, err
	}
	has := func(other Facet) bool { _, ok := s.profiles[s.profile].views[other]; return ok && other != facet }
	peer := Query
	if facets[facet].ofBase {
		peer = Base
	}
	if has(peer) {
		other, err := s.measure(peer)
		if err != nil {
			return nil, err
		}
		if shape.Count != other.Count {
			return nil, fmt.Errorf("in profile '%s', %s gives %d rows, and %s gives %d; there must be one for each",
				s.profile, shape.path, shape.Count, other.path, other.Count)
		}
	}
	if has(Base) && (facet == Query || facet.Content() == Ordinals) {
		base, err := s.measure(Base)
		if err != nil {
			return nil, err
		}
		if shape.bases = base.Count; facet == Query && shape.Dim != base.Dim {
			return nil, fmt.Errorf("%s has dimension %d, and %s has %d", shape.path, shape.Dim, base.path, base.Dim)
		}
	}
	return shape, nil
}

func (s *Set) measure(facet Facet) (*Shape, error) {
	names, err := s.Facets()
	if err != nil {
		return nil, err
	}
	v, ok := s.profiles[s.profile].views[facet]
	if !ok {
		return nil, fmt.Errorf("%s: profile '%s' has no %s; it has %s", s.path, s.profile, facet, cmp.Or(strings.Join(names, ", "), "nothing"))
	}
	if v.err != nil {
		return nil, fmt.Errorf("%s: %s: %w", s.path, facet, v.err)
	}
	shape := &Shape{facet: facet, from: s.from, path: v.path}
	if !filepath.IsAbs(v.path) {
		shape.path = filepath.Join(filepath.Dir(s.path), v.path)
	}
	if err = shape.measure(v); err == nil && facet == Base && s.StatedCount() > 0 && s.StatedCount() != shape.Count {
		err = fmt.Errorf("it gives %d rows, and profile '%s' has a 'base_count' of %d", shape.Count, s.profile, s.StatedCount())
	}
	return shape, shape.named(err)
}
