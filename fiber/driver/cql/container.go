package cql

import (
	"encoding/binary"
	"fmt"
	"slices"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/tidwall/gjson"
)

// appendContainer encodes JSON: an array as a list, a set, a vector or a tuple, and an object as a map or a user's type.
func appendContainer(dst []byte, info gocql.TypeInfo, text string) ([]byte, error) {
	json, wantsObject := gjson.Parse(text), info.Type() == gocql.TypeMap || info.Type() == gocql.TypeUDT
	switch valid := gjson.Valid(text); {
	case wantsObject && (!valid || !json.IsObject()):
		return dst, notA(text, "a JSON object")
	case !wantsObject && (!valid || !json.IsArray()):
		return dst, notA(text, "a list")
	}
	switch info := info.(type) {
	case gocql.CollectionType:
		return appendCollection(dst, info, json)
	case gocql.VectorType:
		items := json.Array()
		return appendVector(dst, info, len(items), func(i int) ([]byte, error) { return appendItem(nil, info.SubType, items[i]) })
	case gocql.TupleTypeInfo:
		return appendMembers(dst, info.Elems, json.Array())
	case gocql.UDTTypeInfo:
		return appendUserType(dst, info, json.Map())
	}
	return dst, fmt.Errorf("a column of the type %v cannot be bound", info)
}

func appendItem(dst []byte, info gocql.TypeInfo, item gjson.Result) ([]byte, error) {
	switch item.Type {
	case gjson.Null:
		return dst, errNullItem
	case gjson.String:
		return appendEncoded(dst, info, []byte(item.Str))
	default:
		return appendEncoded(dst, info, []byte(item.Raw))
	}
}

// appendSized puts an item's length before it.
func appendSized(dst []byte, info gocql.TypeInfo, item gjson.Result) ([]byte, error) {
	start := len(dst)
	dst, err := appendItem(append(dst, 0, 0, 0, 0), info, item)
	putSize(dst[start:])
	return dst, err
}

// putSize fills the first four bytes with the length of the rest.
func putSize(item []byte) {
	binary.BigEndian.PutUint32(item, uint32(len(item)-4)) //nolint:gosec // The library refuses a frame that large.
}

func appendCollection(dst []byte, info gocql.CollectionType, json gjson.Result) (_ []byte, err error) {
	start, count := len(dst), uint32(0)
	dst = append(dst, 0, 0, 0, 0)
	json.ForEach(func(key, item gjson.Result) bool {
		if count++; info.Type() == gocql.TypeMap {
			dst, err = appendSized(dst, info.Key, key)
		}
		if err == nil {
			dst, err = appendSized(dst, info.Elem, item)
		}
		return err == nil
	})
	binary.BigEndian.PutUint32(dst[start:], count)
	return dst, err
}

// encoded is an item that already has its form.
type encoded []byte

// MarshalCQL makes it a [gocql.Marshaler].
func (e encoded) MarshalCQL(gocql.TypeInfo) ([]byte, error) { return e, nil }

// appendVector leaves the layout to the library, as it depends on the type of the items.
func appendVector(dst []byte, info gocql.VectorType, count int, item func(i int) ([]byte, error)) (_ []byte, err error) {
	if count != info.Dimensions {
		return dst, wrongLength(count, info.Dimensions)
	}
	vector := make([]encoded, count)
	for i := range vector {
		if vector[i], err = item(i); err != nil {
			return dst, err
		}
	}
	return appendMarshalled(dst, info, vector)
}

func appendMembers(dst []byte, types []gocql.TypeInfo, members []gjson.Result) (_ []byte, err error) {
	if len(members) != len(types) {
		return dst, wrongLength(len(members), len(types))
	}
	for i, member := range members {
		if member.Type == gjson.Null {
			dst = append(dst, 0xff, 0xff, 0xff, 0xff)
		} else if dst, err = appendSized(dst, types[i], member); err != nil {
			return dst, err
		}
	}
	return dst, nil
}

func appendUserType(dst []byte, info gocql.UDTTypeInfo, object map[string]gjson.Result) ([]byte, error) {
	for name := range object {
		if !slices.ContainsFunc(info.Elements, func(f gocql.UDTField) bool { return f.Name == name }) {
			return dst, fmt.Errorf("the type %s has no field %.60q", info.Name, name)
		}
	}
	var types []gocql.TypeInfo
	var members []gjson.Result
	for _, f := range info.Elements {
		types, members = append(types, f.Type), append(members, object[f.Name])
	}
	return appendMembers(dst, types, members)
}
