package datasets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library/pattern"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/internal/vectordata"
)

func profileDecls() []fn.Decl {
	const ofSet, ofProfile = "(const source: str) -> ", "(const source: str, index: u64) -> "
	return []fn.Decl{
		{
			Name: "dataset_prebuffer", Sig: ofSet + "str", Doc: "The source itself, once its profile has been found.",
			Build: onSet(func(c *fn.Call, set *vectordata.Set) (fn.Body, error) {
				_, err := set.Facets()
				return text(c.Str(0)), err
			}),
		},
		{
			Name: "dataset_group_open", Sig: ofSet + "str", Doc: "The source itself, once its set has been found.",
			Build: onSet(func(c *fn.Call, _ *vectordata.Set) (fn.Body, error) { return text(c.Str(0)), nil }),
		},
		{
			Name: "dataset_distance_function", Sig: ofSet + "str", Doc: "The set's measure of distance, such as EUCLIDEAN, COSINE or DOT_PRODUCT.",
			Build: onSet(func(_ *fn.Call, set *vectordata.Set) (fn.Body, error) { return text(set.DistanceFunction()), nil }),
		},
		{
			Name: "dataset_facets", Sig: ofSet + "str", Doc: "The facets of the set's first profile, with commas between.",
			Build: onSet(func(_ *fn.Call, set *vectordata.Set) (fn.Body, error) {
				names, err := set.In(set.Profiles()[0]).Facets()
				return text(strings.Join(names, ", ")), err
			}),
		},
		{
			Name: "dataset_profile_count", Sig: ofSet + "u64", Doc: "How many profiles the set has.",
			Build: onSet(func(_ *fn.Call, set *vectordata.Set) (fn.Body, error) {
				return fn.Constant(value.OfU64(uint64(len(set.Profiles())))), nil
			}),
		},
		{
			Name: "dataset_profile_names", Sig: ofSet + "str", Doc: "The profiles, with commas between: the default, then the others from the smallest.",
			Build: onSet(func(_ *fn.Call, set *vectordata.Set) (fn.Body, error) {
				return text(strings.Join(set.Profiles(), ", ")), nil
			}),
		},
		{
			Name: "dataset_profile_name_at", Sig: ofProfile + "str", Doc: "The name of a profile, in that order.",
			Build: onSet(func(_ *fn.Call, set *vectordata.Set) (fn.Body, error) { return pickText(set.Profiles()), nil }),
		},
		{Name: "profile_facets", Sig: ofProfile + "str", Doc: "The facets of a profile, in that order.", Build: onSet(profileFacets)},
		{Name: "profile_base_count", Sig: ofProfile + "u64", Doc: "How many base vectors a profile has, in that order.", Build: onSet(baseCounts)},
		{
			Name: "matching_profiles", Sig: "(const source: str, const prefix: str) -> str", Build: onSet(matchingProfiles),
			Doc: "The profiles whose names start with prefix, by name, with commas between.",
		},
		{
			Name: "profile_partitions", Sig: "(const source: str, const pattern: str) -> ext", Build: onSet(tierPartitions),
			Doc: "For each profile that matches and has a base_count, from the smallest, a partition of the base vectors that it adds.",
		},
		{
			Name: "matching_profile_name_at", Sig: "(const source: str, const pattern: str, index: u64) -> str",
			Doc: "The name of the profile that gives one of those partitions.",
			Build: onSet(func(c *fn.Call, set *vectordata.Set) (fn.Body, error) {
				names, err := tiers(set, c.Str(1))
				return pickText(names), err
			}),
		},
	}
}

func checkIndex(index uint64, profiles int) error {
	if index >= uint64(profiles) { //nolint:gosec // It is a length.
		return fmt.Errorf("there is no profile %d: there are %d, counted from 0", index, profiles)
	}
	return nil
}

func pickText(entries []string) fn.Body {
	return fn.TryText1(func(dst []byte, index uint64) ([]byte, error) {
		if err := checkIndex(index, len(entries)); err != nil {
			return nil, err
		}
		return append(dst, entries[index]...), nil
	})
}

func profileFacets(_ *fn.Call, set *vectordata.Set) (fn.Body, error) {
	var lists []string
	for _, name := range set.Profiles() {
		facets, err := set.In(name).Facets()
		if err != nil {
			return fn.Body{}, err
		}
		lists = append(lists, strings.Join(facets, ", "))
	}
	return pickText(lists), nil
}

// baseCounts measures the profiles that state no count. One that cannot be measured fails only when it is asked for.
func baseCounts(_ *fn.Call, set *vectordata.Set) (fn.Body, error) {
	names := set.Profiles()
	counts, errs := make([]uint64, len(names)), make([]error, len(names))
	for i, name := range names {
		if counts[i] = set.In(name).StatedCount(); counts[i] > 0 {
			continue
		}
		var shape *vectordata.Shape
		if shape, errs[i] = set.In(name).Shape(vectordata.Base); errs[i] == nil {
			counts[i] = shape.Count
		}
	}
	return fn.Try1(func(index uint64) (uint64, error) {
		if err := checkIndex(index, len(names)); err != nil {
			return 0, err
		}
		return counts[index], errs[index]
	}), nil
}

func matchingProfiles(c *fn.Call, set *vectordata.Set) (fn.Body, error) {
	names := slices.DeleteFunc(set.Profiles(), func(name string) bool { return !strings.HasPrefix(name, c.Str(1)) })
	slices.SortFunc(names, vectordata.CompareNames)
	return text(strings.Join(names, ",")), nil
}

// tiers lists the profiles that match and state their size, from the smallest.
func tiers(set *vectordata.Set, glob string) ([]string, error) {
	re, err := pattern.Whole(glob)
	if err != nil {
		return nil, err
	}
	size := func(name string) uint64 { return set.In(name).StatedCount() }
	names := slices.DeleteFunc(set.Profiles(), func(name string) bool { return size(name) == 0 || !re.MatchString(name) })
	if len(names) == 0 {
		return nil, fmt.Errorf("no profile with a 'base_count' matches %.40q; the profiles are %.200s", glob, strings.Join(set.Profiles(), ", "))
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(size(a), size(b)) })
	return names, nil
}

func tierPartitions(c *fn.Call, set *vectordata.Set) (fn.Body, error) {
	names, err := tiers(set, c.Str(1))
	if err != nil {
		return fn.Body{}, err
	}
	var list []value.Partition
	p := value.Partition{Count: uint64(len(names)), Extent: set.In(names[len(names)-1]).StatedCount()}
	for _, name := range names {
		p.Start, p.StartPct, p.End = p.End, p.EndPct, set.In(name).StatedCount()
		p.EndPct = float64(p.End) / float64(p.Extent) * 100
		list = append(list, p)
		p.Index++
	}
	return fn.Constant(value.Value{Type: value.Ext, Span: string(value.AppendPartitions(nil, list))}), nil
}
