package har

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// maxDepth bounds the work on nested JSON, each level of which is scanned once more. What lies deeper is taken as text.
const maxDepth = 32

func isJSON(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && (text[0] == '{' || text[0] == '[') && json.Valid([]byte(text))
}

// leaves visits the strings and numbers of JSON in order, each with its path and the name of the member that it is in.
func leaves(node gjson.Result, name string, path []string, visit func(name string, path []string, leaf gjson.Result)) {
	if node.Type != gjson.JSON || len(path) == maxDepth {
		if node.Type == gjson.String || node.Type == gjson.Number || node.Type == gjson.JSON {
			visit(name, slices.Clone(path), node)
		}
		return
	}
	node.ForEach(func(key, member gjson.Result) bool {
		if key.Type == gjson.String {
			leaves(member, key.Str, append(path, key.Str), visit)
		} else {
			leaves(member, name, append(path, strconv.Itoa(int(key.Num))), visit)
		}
		return true
	})
}

// json puts holes in JSON text, and keeps the rest byte for byte. The adapter escapes the holes of a body, but
// it cannot know of JSON that is nested in another value.
func (v *visit) json(text string, nested bool) (t template) {
	from := 0
	leaves(gjson.Parse(text), "", nil, func(name string, path []string, leaf gjson.Result) {
		if len(path) > 1 && name == "value" { // {"password": {"value": ...}} is named by its owner.
			name = path[len(path)-2]
		}
		var replaced template
		switch leaf.Type {
		case gjson.String:
			if value := v.value(name, leaf.Str); value.hasHole() {
				replaced = slices.Concat(literal(`"`), value.escaped(escapeJSON), literal(`"`))
			}
			for i, p := range replaced {
				if nested && p.hole != "" {
					replaced[i].hole = "escape_json(" + p.hole + ")"
				}
			}
		case gjson.Number:
			if wire := v.wireFor(name, leaf.Raw); wire != "" && nested {
				replaced = hole(wire)
			} else if wire != "" {
				replaced = hole(wire + "!") // A param from the environment is text, and would get quotes.
			}
		default:
			replaced = v.text(leaf.Raw, false)
		}
		if replaced.hasHole() {
			t, from = append(append(t, piece{literal: text[from:leaf.Index]}), replaced...), leaf.Index+len(leaf.Raw)
		}
	})
	return append(t, piece{literal: text[from:]})
}

func escapeJSON(text string) string {
	quoted := gjson.AppendJSONString(nil, text)
	return string(quoted[1 : len(quoted)-1])
}
