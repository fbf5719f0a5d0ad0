package vectordata

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/hbollon/go-edlib"
	"go.yaml.in/yaml/v3"
)

const (
	defaultProfile = "default"
	latestVersion  = 3
	// maxManifest, maxExpanded and maxKeys bound the time to read a dataset.yaml.
	maxManifest, maxExpanded, maxKeys = 4 << 20, 8 << 20, 4096
)

// manifest is a dataset.yaml, with what its profiles inherit filled in.
type manifest struct {
	size     int
	distance string
	profiles map[string]*profile
}

func (m *manifest) Size() int { return m.size }

type profile struct {
	// baseCount is 0 if the file gives none.
	baseCount uint64
	// parent is emptied once the profile has inherited.
	parent     string
	inheriting bool
	views      map[Facet]view
}

// view is the rows of a file that make a facet.
type view struct {
	path   string
	window []interval
	// rows is the length that the file is said to have, or 0.
	rows uint64
	// err is kept until the facet is used, so that a set's other facets can be read.
	err error
}

// fields gives the entries of a mapping, without those that are null.
func fields(node yaml.Node, what string) (entries map[string]yaml.Node, err error) {
	if node.Kind != yaml.MappingNode && node.Kind != 0 || len(node.Content) > 2*maxKeys {
		return nil, fmt.Errorf("line %d: %s must be a mapping, of up to %d keys", node.Line, what, maxKeys)
	}
	if node.Kind != 0 {
		err = node.Decode(&entries)
	}
	for key, entry := range entries {
		if entry.Alias != nil {
			entries[key] = *entry.Alias
		}
		if entry.ShortTag() == "!!null" {
			delete(entries, key)
		}
	}
	return entries, err
}

func parseManifest(file io.Reader) (*manifest, error) {
	text, err := io.ReadAll(io.LimitReader(file, maxManifest+1))
	if err != nil || len(text) > maxManifest {
		return nil, cmp.Or(err, fmt.Errorf("the file passes the limit of %d MiB", maxManifest>>20))
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil || len(document.Content) == 0 {
		return nil, cmp.Or(err, errors.New("the file is empty"))
	}
	if expandedSize(&document, map[*yaml.Node]int{}) > maxExpanded {
		return nil, fmt.Errorf("the file passes the limit of %d MiB once its aliases are written out", maxExpanded>>20)
	}
	top, err := fields(*document.Content[0], "the file")
	if err != nil {
		return nil, err
	}
	if node, given := top["format_version"]; given {
		if version, ok := parseCount(node.Value); !ok || version > latestVersion {
			return nil, fmt.Errorf("line %d: 'format_version' is %.20q, and pdrun reads up to %d", node.Line, node.Value, latestVersion)
		}
	}
	attributes, err := fields(top["attributes"], "'attributes'")
	if err != nil {
		return nil, err
	}
	m := &manifest{size: len(text), distance: attributes["distance_function"].Value, profiles: map[string]*profile{}}
	return m, m.readProfiles(top)
}

// expandedSize is about the bytes of a node with its aliases written out, up to just past maxExpanded. Sizes has those of anchors.
func expandedSize(n *yaml.Node, sizes map[*yaml.Node]int) int {
	if n.Alias != nil {
		return sizes[n.Alias]
	}
	const punctuation = 8
	size := len(n.Value) + punctuation
	for _, child := range n.Content {
		size = min(size+expandedSize(child, sizes), maxExpanded+1)
	}
	if n.Anchor != "" {
		sizes[n] = size
	}
	return size
}

func (m *manifest) readProfiles(top map[string]yaml.Node) error {
	listed, err := fields(top["profiles"], "'profiles'")
	if err != nil {
		return err
	}
	// These are recipes for profiles. A set that has been built lists the profiles too.
	recipe := max(top["strata"].Line, listed["sized"].Line)
	delete(listed, "sized")
	names := slices.Sorted(maps.Keys(listed))
	for _, name := range names {
		p, err := parseProfile(name, listed[name])
		if err != nil {
			return fmt.Errorf("profile '%s': %w", name, err)
		}
		if m.profiles[name] = p; p.baseCount > 0 && name != defaultProfile {
			recipe = 0
		}
	}
	if recipe > 0 {
		return fmt.Errorf("line %d: 'sized' and 'strata' are not expanded; list each profile, with its 'base_count'", recipe)
	}
	if len(names) == 0 {
		return errors.New("it has no 'profiles'")
	}
	for _, name := range names {
		if err := m.inherit(name); err != nil {
			return err
		}
	}
	return nil
}

func parseProfile(name string, node yaml.Node) (*profile, error) {
	entries, err := fields(node, "a profile")
	if err != nil {
		return nil, err
	}
	p := &profile{parent: entries["inherits"].Value, views: map[Facet]view{}}
	var partition bool
	if node, given := entries["partition"]; given && node.Decode(&partition) != nil {
		return nil, fmt.Errorf("line %d: 'partition' must be true or false", node.Line)
	}
	if partition || name == defaultProfile {
		p.parent = ""
	} else if p.parent == "" {
		p.parent = defaultProfile
	}
	if node, given := entries["base_count"]; given {
		var ok bool
		if p.baseCount, ok = parseCount(node.Value); !ok {
			return nil, fmt.Errorf("line %d: 'base_count' must be a whole number", node.Line)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		facet, known := FacetNamed(key)
		if !known { // The format lets a set have facets of its own.
			if meant := misspelt(key); meant != "" {
				return nil, fmt.Errorf("line %d: write %q as '%s'", entries[key].Line, key, meant)
			}
			continue
		}
		if _, twice := p.views[facet]; twice {
			return nil, fmt.Errorf("line %d: '%s' gives %s a second time", entries[key].Line, key, facet)
		}
		v, err := parseView(entries[key])
		if err != nil {
			v.err = fmt.Errorf("line %d: %w", entries[key].Line, err)
		}
		p.views[facet] = v
	}
	return p, nil
}

// misspelt gives the key that was surely meant, if there is one. Passing over it would have the profile inherit the wrong rows.
func misspelt(key string) string {
	meant := strings.NewReplacer("-", "_", " ", "_", "neighbour", "neighbor").Replace(strings.ToLower(strings.TrimSpace(key)))
	keys := []string{"base_count", "inherits", "partition"}
	if _, facet := FacetNamed(meant); meant != key && (facet || slices.Contains(keys, meant)) {
		return meant
	}
	if strings.TrimRight(key, "0123456789") != key { // A second file of a kind, such as query_vectors2, is the set's own.
		return ""
	}
	for _, facet := range slices.Sorted(maps.Keys(facets)) {
		keys = append(keys, string(facet))
	}
	for _, known := range keys {
		if known != key && len(meant) <= len(known)+1 && edlib.OSADamerauLevenshteinDistance(meant, known) <= 1 {
			return known
		}
	}
	return ""
}

// viewSyntax is "path[window]=rows".
var viewSyntax = regexp.MustCompile(`(?s)^(.*?)(?:[\[(](.*)[\])])?(?:=(\d\w*))?$`)

func parseView(node yaml.Node) (v view, err error) {
	var entries map[string]yaml.Node
	if node.Kind == yaml.MappingNode {
		if entries, err = fields(node, "a facet"); err != nil {
			return v, err
		}
		if node = entries["source"]; node.Kind == 0 {
			node = entries["path"]
		}
	}
	if node.Kind == yaml.SequenceNode || entries["shard_count"].Kind != 0 {
		return v, errors.New("a facet in several files is not read; join them into one, as 'cat' does")
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if !slices.Contains([]string{"source", "path", "window", "record_count"}, key) {
			return v, fmt.Errorf("a facet takes 'source', 'window' and 'record_count', and not %.40q", key)
		}
	}
	parts := viewSyntax.FindStringSubmatch(strings.TrimSpace(node.Value))
	if v.path = parts[1]; v.path == "" {
		return v, errors.New("a facet is a file's name, or has one as its 'source'")
	}
	if isURL(v.path) {
		return v, errors.New("its file is a URL, and pdrun downloads nothing; name a file beside dataset.yaml")
	}
	if rows := cmp.Or(parts[3], entries["record_count"].Value); rows != "" {
		var ok bool
		if v.rows, ok = parseCount(rows); !ok {
			return v, fmt.Errorf("%.40q is not a number of rows", rows)
		}
	}
	window := parts[2]
	if node, given := entries["window"]; given {
		intervals := []string{node.Value}
		if node.Kind != yaml.ScalarNode && node.Decode(&intervals) != nil {
			return v, errors.New("'window' must be rows such as 0..1000, or a list of those")
		}
		if window = strings.Join(intervals, ","); node.Kind != yaml.ScalarNode {
			window = "[" + window + "]"
		}
	}
	if window != "" {
		v.window, err = parseWindow(window)
	}
	return v, err
}

func isURL(name string) bool { return strings.Contains(name, "://") }

// inherit gives a profile the facets of its parent that it lacks. With a base_count of its own, it takes that many
// base vectors, and none of the answers that were found for another number.
func (m *manifest) inherit(name string) error {
	p := m.profiles[name]
	parent := m.profiles[p.parent]
	switch {
	case p.parent == "" || parent == nil && p.parent == defaultProfile:
		return nil
	case parent == nil:
		return fmt.Errorf("profile '%s' inherits '%s', which is not there", name, p.parent)
	case p.inheriting:
		return fmt.Errorf("profile '%s' inherits from itself", name)
	}
	p.inheriting = true
	if err := m.inherit(p.parent); err != nil {
		return err
	}
	resized := p.baseCount > 0 && p.baseCount != parent.baseCount
	for facet, v := range parent.views {
		if _, own := p.views[facet]; own || resized && facets[facet].answer {
			continue
		}
		if p.baseCount > 0 && facets[facet].ofBase {
			v.window = []interval{{0, p.baseCount}}
		}
		p.views[facet] = v
	}
	p.parent, p.baseCount = "", cmp.Or(p.baseCount, parent.baseCount)
	return nil
}

// bySize lists the profiles: the default, then by their size or the size that their name spells, then by name.
func (m *manifest) bySize() []string {
	sizes := map[string]uint64{}
	for name, p := range m.profiles {
		spelt, ok := parseCount(name)
		if !ok {
			spelt = math.MaxUint64
		}
		if sizes[name] = cmp.Or(p.baseCount, spelt); name == defaultProfile {
			sizes[name] = 0
		}
	}
	return slices.SortedFunc(maps.Keys(sizes), func(a, b string) int {
		if sizes[a] != sizes[b] {
			return cmp.Compare(sizes[a], sizes[b])
		}
		return CompareNames(a, b)
	})
}

var digitRun = regexp.MustCompile(`\d+`)

// CompareNames orders names with their numbers by value, so that label_2 comes before label_10.
func CompareNames(a, b string) int {
	padded := func(name string) string {
		return digitRun.ReplaceAllStringFunc(name, func(digits string) string { return fmt.Sprintf("%020s", digits) })
	}
	return cmp.Or(strings.Compare(padded(a), padded(b)), strings.Compare(a, b))
}
