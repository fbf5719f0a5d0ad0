package jsontext_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/jsontext"
)

func TestCanonical(t *testing.T) {
	for text, want := range map[string]string{
		`{"b": [1, 2.50, -3, true, null], "a": "x"}`:  `{"b":[1,2.5,-3,true,null],"a":"x"}`,
		`{"a":1,"b":{},"\u0061":[[],{"c":1,"c":2}]}`:  `{"a":[[],{"c":2}],"b":{}}`,
		`[-0,1e2,1E16,18446744073709551615]`:          `[-0.0,100.0,1e+16,18446744073709551615]`,
		`[18446744073709551616,-9223372036854775808]`: `[1.8446744073709552e+19,-9223372036854775808]`,
		`"\u00e9\u0001\/\b\ud83d\ude00<,:]\\"`:        `"é\u0001/\b😀<,:]\\"`,
	} {
		got, err := jsontext.AppendCanonical([]byte("kept"), text)
		require.NoError(t, err)
		assert.Equal(t, "kept"+want, string(got))
	}
}

func TestBadDocumentsLeaveTheBufferAlone(t *testing.T) {
	deep := strings.Repeat("[", 128) + strings.Repeat("]", 128)
	for _, text := range []string{"", "not json", "[1,]", "1 2", `{"a"}`, "[1e400]", deep} {
		got, err := jsontext.AppendCanonical([]byte("kept"), text)
		require.ErrorContains(t, err, "bad JSON", text)
		assert.Equal(t, "kept", string(got))
	}
}

func TestWalkers(t *testing.T) {
	const array, object = `[1,"a,\"]",[2,{"b":3}]]`, `{"a:\\":[1,2],"":{}}`
	assert.Equal(t, []string{`1`, `"a,\"]"`, `[2,{"b":3}]`}, slices.Collect(jsontext.Elements(array)))
	assert.Equal(t, map[string]string{`"a:\\"`: `[1,2]`, `""`: `{}`}, maps.Collect(jsontext.Members(object)))
	for _, other := range []string{"", "1", `"ab"`, "[]", "{}"} {
		assert.Empty(t, slices.Collect(jsontext.Elements(other)))
		assert.Empty(t, maps.Collect(jsontext.Members(other)))
	}
	buf := make([]byte, 0, 256)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		for element := range jsontext.Elements(array) {
			buf = jsontext.AppendMerged(buf[:0], object, element, object)
		}
	}))
}

func TestMergingManyMembers(t *testing.T) {
	object := func(v int) string {
		var members []string
		for k := range 100 {
			members = append(members, fmt.Sprintf(`"k%d":%d`, k, v))
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	assert.Equal(t, object(2), string(jsontext.AppendMerged(nil, object(1), "[3]", object(2))))
}
