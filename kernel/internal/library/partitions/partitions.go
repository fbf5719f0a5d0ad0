// Package partitions holds the functions that make partitions and pick ordinals within them.
package partitions

import (
	"errors"
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/partition"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

var (
	errNotPartition = errors.New("the value is not a single partition; partition_at takes one from a list")
	errNotList      = errors.New("the value is not a list of partitions")
)

// Family declares the functions.
func Family() fn.Family {
	const foldSig = "(n: u64, partition: ext) -> u64"
	return fn.Family{Name: "Partitions", Decls: []fn.Decl{
		{
			Name: "partitions", Sig: "(spec: str, const extent: u64 = 100) -> ext", Build: resolver,
			Doc: "Cuts the ordinals below the extent into a list of at most a million partitions, as the spec says.",
		},
		{Name: "partition_count", Sig: "(list: ext) -> u64", Body: fn.Try1(count), Doc: "Counts the partitions in a list."},
		{
			Name: "partition_at", Sig: "(list: ext, i: u64) -> ext", Body: fn.TryText2(entry),
			Doc: "Takes partition i from a list, counting from 0; it must exist.",
		},
		{
			Name: "subdivide", Sig: "(partition: ext, n: u64) -> ext", Body: fn.TryText2(subdivide),
			Doc: "Cuts a partition into a list of n near-equal ones, none of them empty.",
		},
		field("cardinality", "Counts the ordinals in a partition.", value.Partition.Size),
		field("start_of", "Gives a partition's first ordinal.", func(p value.Partition) uint64 { return p.Start }),
		field("end_of", "Gives the ordinal just past a partition.", func(p value.Partition) uint64 { return p.End }),
		field("idx_of", "Gives a partition's number among its siblings, from 0.", func(p value.Partition) uint64 { return p.Index }),
		field("count_of", "Counts a partition and its siblings.", func(p value.Partition) uint64 { return p.Count }),
		{
			Name: "at", Sig: "(partition: ext, i: u64) -> u64", Body: fn.Try2(at),
			Doc: "Gives a partition's ordinal number i, counting from 0; it must exist.",
		},
		{
			Name: "mod_in", Sig: foldSig, Doc: "Wraps n around into a partition; an empty one gives its start.",
			Body: fn.Try2(modIn).Tuned(func(out *value.Column, in []*value.Column) error {
				return modColumn(out.Words, in[0].Words, in[1])
			}),
		},
		{
			Name: "clamp_in", Sig: foldSig, Body: fn.Try2(clampIn),
			Doc: "Gives the partition's ordinal that is nearest to n; an empty one gives its start.",
		},
		{
			Name: "random_in", Sig: "(partition: ext, seed: u64) -> u64",
			Doc: "Hashes the seed to an ordinal of the partition; an empty one gives its start.",
			Body: fn.Try2(randomIn).Tuned(func(out *value.Column, in []*value.Column) error {
				simd.Hash(out.Words, in[1].Words)
				return modColumn(out.Words, out.Words, in[0])
			}),
		},
	}}
}

func ext(span string) value.Value { return value.Value{Type: value.Ext, Span: span} }

func single(span string) (value.Partition, error) {
	p, ok := ext(span).Partition()
	if !ok {
		return p, errNotPartition
	}
	return p, nil
}

func resolver(c *fn.Call) (fn.Body, error) {
	extent := c.U64(0)
	return fn.TryText1(func(dst []byte, spec string) ([]byte, error) {
		list, err := partition.Resolve(spec, extent)
		return value.AppendPartitions(dst, list), err
	}), nil
}

func count(list string) (uint64, error) {
	n, ok := ext(list).PartitionCount()
	if !ok {
		return 0, errNotList
	}
	return uint64(n), nil
}

func entry(dst []byte, list string, i uint64) ([]byte, error) {
	n, err := count(list)
	if err != nil {
		return nil, err
	}
	if i >= n {
		return nil, fmt.Errorf("there is no partition %d in a list of %d", i, n)
	}
	return value.AppendPartition(dst, ext(list).PartitionAt(int(i))), nil
}

func subdivide(dst []byte, span string, n uint64) ([]byte, error) {
	p, err := single(span)
	if err != nil {
		return nil, err
	}
	list, err := partition.Subdivide(p, n)
	return value.AppendPartitions(dst, list), err
}

func field(name, doc string, read func(value.Partition) uint64) fn.Decl {
	return fn.Decl{Name: name, Sig: "(partition: ext) -> u64", Doc: doc, Body: fn.Try1(func(span string) (uint64, error) {
		p, err := single(span)
		return read(p), err
	})}
}

func at(span string, i uint64) (uint64, error) {
	p, err := single(span)
	if err == nil && i >= p.Size() {
		err = fmt.Errorf("index %d is past the end of a partition of %d ordinals", i, p.Size())
	}
	return p.Start + i, err
}

func clampIn(n uint64, span string) (uint64, error) {
	p, err := single(span)
	return max(min(n, max(p.End, 1)-1), p.Start), err
}

func modIn(n uint64, span string) (uint64, error) {
	p, err := single(span)
	return p.Start + n%max(p.Size(), 1), err
}

func randomIn(span string, seed uint64) (uint64, error) { return modIn(simd.HashWord(seed), span) }

func modColumn(dst, src []uint64, partitions *value.Column) (err error) {
	if partitions.Uniform && len(dst) > 0 {
		p, err := single(partitions.Span(0))
		simd.NewDivisor(max(p.Size(), 1)).ModAll(dst, src)
		simd.AddConst(dst, dst, p.Start)
		return err
	}
	for i := range dst {
		if dst[i], err = modIn(src[i], partitions.Span(i)); err != nil {
			return err
		}
	}
	return nil
}
