package har

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

func mapping() *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode} }

// needsNoQuotes matches text that neither YAML nor a workload reads as anything else.
var needsNoQuotes = regexp.MustCompile(`^[A-Za-z/]|^\d+ms$`)

// scalar is text that stays text.
func scalar(text string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(text, "\uFFFD")}
	switch {
	case strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
		n.Style = yaml.DoubleQuotedStyle
	case !needsNoQuotes.MatchString(text):
		n.Style = yaml.SingleQuotedStyle
	}
	return n
}

func put(m *yaml.Node, key string, value *yaml.Node) {
	m.Content = append(m.Content, scalar(key), value)
}

// inline is a map of one member, on one line.
func inline(key, value string) *yaml.Node {
	m := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	put(m, key, scalar(value))
	return m
}

func (v *visit) encode(notes []string) ([]byte, error) {
	params, ops, phase, phases, file := mapping(), mapping(), mapping(), mapping(), mapping()
	put(params, "adapter", scalar("http"))
	for _, o := range v.originOrder {
		put(params, v.origins[o], scalar(o))
	}
	for _, param := range v.secrets.order {
		put(params, param, scalar("env:"+variable(param)))
	}
	for _, o := range v.ops {
		if len(o.captures.Content) > 0 {
			put(o.fields, "capture", o.captures)
		}
		if o.result != "" {
			put(o.fields, "result", &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.LiteralStyle, Value: o.result})
		}
		put(o.fields, "verify", scalar(o.verify))
		put(ops, o.name, o.fields)
	}
	if err := v.shareHeaders(); err != nil {
		return nil, err
	}
	put(phase, "ordered", &yaml.Node{Kind: yaml.ScalarNode, Value: "true"})
	put(phase, "ops", ops)
	put(phases, "visit", phase)
	put(file, "params", params)
	put(file, "phases", phases)

	var out bytes.Buffer
	out.WriteString("# One recorded visit. For a load, add visit.concurrency=50 visit.duration=5m to the command line.\n")
	for _, note := range notes {
		out.WriteString("# - " + strings.Join(strings.Fields(note), " ") + "\n")
	}
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(file), encoder.Close())
	return out.Bytes(), err
}

// shareHeaders writes each set of headers once, with an anchor that later ops refer to.
func (v *visit) shareHeaders() error {
	first := map[string]*yaml.Node{}
	for _, o := range v.ops {
		for i := 0; i < len(o.fields.Content); i += 2 {
			if o.fields.Content[i].Value != "headers" {
				continue
			}
			text, err := yaml.Marshal(o.fields.Content[i+1])
			if err != nil {
				return err
			}
			if same := first[string(text)]; same == nil {
				first[string(text)] = o.fields.Content[i+1]
			} else {
				if same.Anchor == "" {
					same.Anchor = "headers_" + strconv.Itoa(o.number)
				}
				o.fields.Content[i+1] = &yaml.Node{Kind: yaml.AliasNode, Value: same.Anchor, Alias: same}
			}
		}
	}
	return nil
}
