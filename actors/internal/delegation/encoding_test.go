package delegation

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/pdrun/pdrun/actors/internal/wire"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// full gives a value whose every field is set, so that a field which is added to a type and not to its message is missed.
func full[T any]() (value T) {
	var count int64
	var fill func(v reflect.Value)
	fill = func(v reflect.Value) {
		switch count++; {
		case v.CanInt(), v.CanUint(), v.CanFloat():
			v.Set(reflect.ValueOf(count).Convert(v.Type()))
		case v.Kind() == reflect.Bool:
			v.SetBool(true)
		case v.Kind() == reflect.String:
			v.SetString("not UTF-8: \xff" + string(rune(count)))
		case v.Kind() == reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			fill(v.Elem())
		case v.Kind() == reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
			fill(v.Index(0))
		case v.Kind() == reflect.Map:
			key, item := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			fill(key)
			fill(item)
			v.Set(reflect.MakeMap(v.Type()))
			v.SetMapIndex(key, item)
		case v.Kind() == reflect.Struct:
			for i := range v.NumField() {
				fill(v.Field(i))
			}
		}
	}
	fill(reflect.ValueOf(&value).Elem())
	return value
}

func sent[M proto.Message](t *testing.T, m, into M) M {
	t.Helper()
	data, err := proto.Marshal(m)
	require.NoError(t, err)
	require.NoError(t, proto.Unmarshal(data, into))
	return into
}

func TestABundleTravelsInSmallParts(t *testing.T) {
	reads := []link.Read{
		{Name: "a", Found: true, Text: strings.Repeat("0123456", partSize/2)}, {Name: "absent"}, {Name: "empty", Found: true}, full[link.Read](),
	}
	parts := EncodeBundle(reads)
	require.Len(t, parts, 4)
	for i, part := range parts {
		assert.Less(t, proto.Size(part), partSize+100)
		parts[i] = sent(t, part, &wire.Bundle{})
	}
	assert.Equal(t, reads, DecodeBundle(parts).Reads())
}

func TestEveryFieldTravels(t *testing.T) {
	a := full[Assignment]()
	for name, value := range map[string]any{"str": "\xff", "bool": false, "u64": uint64(0), "i64": int64(-1), "f64": 0.5} {
		a.HostWires[name] = plan.HostWire{Const: value}
	}
	for _, a := range []Assignment{a, {HostWires: map[string]plan.HostWire{}}} {
		assert.Equal(t, a, DecodeAssignment(sent(t, a.Encode(), &wire.Assignment{})))
	}
	steering := full[Steering]()
	steering.Resume = false // It stays on the coordinator.
	for _, s := range []Steering{steering, {}, {Fibers: new(0)}} {
		assert.Equal(t, s, DecodeSteering(sent(t, s.Encode(), &wire.Steering{})))
	}
	w := &plan.Plan{Overrides: full[map[string]string](), Declarations: full[map[string]plan.Declaration]()}
	reading, running := DecodeSetup(sent(t, EncodeSetup(w, []string{"lib"}, true), &wire.Setup{}))
	assert.Equal(t, w.Overrides, reading.Overrides)
	assert.Equal(t, w.Declarations, reading.Declarations)
	assert.Len(t, running, 2)
}
