package jsonfn

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func json(text string) value.Value { return value.Value{Type: value.JSON, Span: text} }

func TestFusedObjectEqualsMergedMembers(t *testing.T) {
	keys := []string{"n", `a"b`, "none", "blob", "inner"}
	values := []value.Value{value.OfF64(2), value.OfStr("x\n"), {}, {Type: value.Bytes, Span: "hi"}, json(`{"n":1}`)}
	var members []value.Value
	for i, key := range keys {
		members = append(members, json(calltest.Of(Family(), "json_with", value.OfStr(key)).Text(t, values[i])))
	}
	const want = `{"n":2.0,"a\"b":"x\n","none":null,"blob":"aGk=","inner":{"n":1}}`
	assert.Exactly(t, want, calltest.Of(Family(), "json_object").Text(t, members...)) //nolint:testifylint // Order counts.
	assert.Exactly(t, want, calltest.Call{Decl: Object(keys)}.Text(t, values...))     //nolint:testifylint // Order counts.
}

func TestContainers(t *testing.T) {
	object, array := calltest.Of(Family(), "json_object"), calltest.Of(Family(), "json_array")
	assert.Exactly(t, `{"a":3,"b":2}`,
		object.Text(t, json(`{"a":1,"b":2}`), json("[1]"), json(`{"a":3}`)))
	assert.Exactly(t, "{}", object.Text(t))
	assert.Exactly(t, "[]", array.Text(t))
	assert.Exactly(t, `[-1,"a",[true]]`, array.Text(t, value.OfI64(-1), value.OfStr("a"), json("[true]")))
	assert.Exactly(t, "null", calltest.Of(Family(), "to_json").Text(t, value.Value{}))
}
