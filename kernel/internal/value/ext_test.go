package value

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestExtForms(t *testing.T) {
	const object = `{"idx":1,"count":4,"start_ord":250,"end_ord":500,"start_pct":25.0,"end_pct":50.0,"base_extent":1000,"cardinality":250}`
	p := Partition{Index: 1, Count: 4, Start: 250, End: 500, Extent: 1000, StartPct: 25, EndPct: 50}
	list := Value{Type: Ext, Span: View(AppendPartitions(nil, []Partition{p, p}))}
	for v, want := range map[Value][2]string{
		OfPartition(p):  {"Partition(1/4 [250..500) [25.00%..50.00%))", object},
		list:            {"PartitionList[2]=[250..500),[250..500)", "[" + object + "," + object + "]"},
		OfOpaque(`p"q`): {`p"q`, `"p\"q"`},
	} {
		assert.Equal(t, want, [2]string{v.String(), string(AppendJSON(nil, v))})
	}
	got, _ := list.Partitions()
	assert.Equal(t, []Partition{p, p}, got)
	_, ok := list.Partition()
	assert.False(t, ok)
}
