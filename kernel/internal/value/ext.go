package value

import (
	"fmt"
	"strconv"
	"unsafe"
)

// The first byte of an ext span says what the rest is.
const (
	tagPartition = 'p'
	tagList      = 'l'
	tagOpaque    = 'o'
)

const partitionSize = int(unsafe.Sizeof(Partition{}))

// Partition is the ordinals from Start up to End, as piece Index of Count in a domain of Extent ordinals.
type Partition struct {
	Index, Count, Start, End, Extent uint64
	// StartPct and EndPct are the bounds as percentages of Extent.
	StartPct, EndPct float64
}

// Size is the number of ordinals.
func (p Partition) Size() uint64 { return p.End - p.Start }

// bytes is the partition's own memory. A span is copied to and from it, since spans are not aligned.
func (p *Partition) bytes() []byte { return (*[partitionSize]byte)(unsafe.Pointer(p))[:] }

// OfPartition makes an ext that holds a partition.
func OfPartition(p Partition) Value { return Value{Type: Ext, Span: View(AppendPartition(nil, p))} }

// OfOpaque makes an ext that holds nothing but its display form.
func OfOpaque(text string) Value { return Value{Type: Ext, Span: string(tagOpaque) + text} }

// AppendPartition appends the span of OfPartition(p).
func AppendPartition(dst []byte, p Partition) []byte {
	return append(append(dst, tagPartition), p.bytes()...)
}

// AppendPartitions appends the span of an ext that holds a list of partitions.
func AppendPartitions(dst []byte, list []Partition) []byte {
	dst = append(dst, tagList)
	for i := range list {
		dst = append(dst, list[i].bytes()...)
	}
	return dst
}

func (v Value) holds(tag byte) bool { return v.Type == Ext && v.Span != "" && v.Span[0] == tag }

// Partition is the partition that v holds, if it holds one.
func (v Value) Partition() (Partition, bool) {
	if !v.holds(tagPartition) {
		return Partition{}, false
	}
	return v.PartitionAt(0), true
}

// Partitions is a copy of the list that v holds, if it holds one.
func (v Value) Partitions() ([]Partition, bool) {
	n, ok := v.PartitionCount()
	if !ok {
		return nil, false
	}
	list := make([]Partition, n)
	for i := range list {
		list[i] = v.PartitionAt(i)
	}
	return list, true
}

// PartitionCount is the length of the list that v holds, if it holds one.
func (v Value) PartitionCount() (int, bool) {
	if !v.holds(tagList) {
		return 0, false
	}
	return (len(v.Span) - 1) / partitionSize, true
}

// PartitionAt is entry i of a list, where i is below its PartitionCount.
func (v Value) PartitionAt(i int) (p Partition) {
	copy(p.bytes(), v.Span[1+i*partitionSize:][:partitionSize])
	return p
}

func appendExt(dst []byte, v Value) []byte {
	if p, ok := v.Partition(); ok {
		return fmt.Appendf(dst, "Partition(%d/%d [%d..%d) [%.2f%%..%.2f%%))", p.Index, p.Count, p.Start, p.End, p.StartPct, p.EndPct)
	}
	n, ok := v.PartitionCount()
	if !ok {
		return append(dst, v.Span[min(1, len(v.Span)):]...)
	}
	dst = fmt.Appendf(dst, "PartitionList[%d]=", n)
	for i := range n {
		if i > 0 {
			dst = append(dst, ',')
		}
		p := v.PartitionAt(i)
		dst = fmt.Appendf(dst, "[%d..%d)", p.Start, p.End)
	}
	return dst
}

func appendJSONExt(dst []byte, v Value) []byte {
	if p, ok := v.Partition(); ok {
		return p.appendJSON(dst)
	}
	n, ok := v.PartitionCount()
	if !ok {
		return AppendJSON(dst, OfStr(v.String()))
	}
	dst = append(dst, '[')
	for i := range n {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = v.PartitionAt(i).appendJSON(dst)
	}
	return append(dst, ']')
}

func (p Partition) appendJSON(dst []byte) []byte {
	dst = strconv.AppendUint(append(dst, `{"idx":`...), p.Index, 10)
	dst = strconv.AppendUint(append(dst, `,"count":`...), p.Count, 10)
	dst = strconv.AppendUint(append(dst, `,"start_ord":`...), p.Start, 10)
	dst = strconv.AppendUint(append(dst, `,"end_ord":`...), p.End, 10)
	dst = AppendJSONFloat(append(dst, `,"start_pct":`...), p.StartPct)
	dst = AppendJSONFloat(append(dst, `,"end_pct":`...), p.EndPct)
	dst = strconv.AppendUint(append(dst, `,"base_extent":`...), p.Extent, 10)
	dst = strconv.AppendUint(append(dst, `,"cardinality":`...), p.Size(), 10)
	return append(dst, '}')
}
