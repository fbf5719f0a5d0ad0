package reader

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

var (
	leadingKey = regexp.MustCompile(`^[\s-]*[\w-]+:(?:\s|$)|^\s*`)
	quotedName = regexp.MustCompile(`'[^']*'`)
	holeText   = regexp.MustCompile(`\{[A-Za-z_][\w.]*!?\}`)
)

// secretsIn gives what is secret in a named value, by the common rules and by those of the drivers.
func (r *reader) secretsIn(name, value string) []string {
	found := secret.Find(name, value)
	_, setting := splitOverride(name)
	for _, d := range r.Declarations {
		if d.Secrets != nil && value != "" && slices.Contains(d.Settings, setting) {
			found = append(found, d.Secrets(setting, value)...)
		}
	}
	return slices.DeleteFunc(found, func(text string) bool { return strings.HasPrefix(text, envPrefix) })
}

// noteSecrets keeps what is secret in a value that is taken as it is.
func (r *reader) noteSecrets(name, value string) {
	for _, text := range r.secretsIn(name, value) {
		r.plan.Secrets.Add(text)
	}
}

// noteTemplateSecrets is for a value whose holes are still to be filled.
func (r *reader) noteTemplateSecrets(name, value string) {
	for _, text := range r.secretsIn(name, value) {
		if !holeText.MatchString(text) {
			r.plan.Secrets.Add(text)
		} else {
			r.noteSuspect(text)
		}
	}
}

func (r *reader) noteSuspect(text string) {
	if text = secret.TrimScheme(text); holeText.ReplaceAllString(text, "") != "" && !strings.Contains(text, "{{") {
		r.suspects = append(r.suspects, text)
	}
}

func (r *reader) noteSweptSecret(text string) {
	if !secret.IsTrivial(text) && !strings.ContainsAny(text, "{(") && !strings.Contains(text, "..") {
		r.plan.Secrets.Add(text)
	}
}

// findSecrets runs before the file is judged, since an error shows a line of it.
func (r *reader) findSecrets(root *yaml.Node) {
	walk(root, func(key, value *yaml.Node) {
		setting := ""
		if slices.Contains(r.allSettings, key.Value) && !secret.IsName(key.Value) {
			setting = key.Value
		}
		for _, item := range items(value) {
			r.noteTemplateSecrets(setting, item.Value)
		}
		if slices.Contains([]string{"params", "headers", "body", "form", "multipart", "set"}, key.Value) {
			walk(value, func(name, v *yaml.Node) { r.findMemberSecrets(key.Value, name.Value, v) })
		} else if value.Kind == yaml.MappingNode && !slices.Contains([]string{"capture", "bindings", "result", "ops", "scenarios"}, key.Value) {
			for pair := range slices.Chunk(value.Content, 2) { // The key may be one of those, misspelt.
				for _, item := range items(pair[1]) {
					if secret.IsName(pair[0].Value) && pair[0].Value != "key" && !secret.IsTrivial(item.Value) {
						r.noteSuspect(item.Value)
					}
				}
			}
		}
	})
}

func (r *reader) findMemberSecrets(owner, name string, value *yaml.Node) {
	if secret.IsName(name) && !strings.HasPrefix(value.Tag, "!!") && value.Tag != "" { // A password that starts with "!".
		r.plan.Secrets.Add(value.Tag)
	}
	if secret.IsName(name) && isBareHole(value) && owner == "params" {
		r.plan.Secrets.Add(value.Content[0].Value)
	}
	for _, item := range items(value) {
		switch {
		case item.Kind != yaml.ScalarNode || name == "key" && slices.Contains([]string{"body", "form", "multipart"}, owner):
		case owner == "params":
			r.noteSecrets(name, item.Value)
		case owner == "set" && outline.IsString(item.Value):
			r.noteTemplateSecrets(name, item.Value[1:len(item.Value)-1])
		case owner != "set" || isQuoted(item) || !identifier.MatchString(item.Value): // There, a bare word is a wire.
			r.noteTemplateSecrets(name, item.Value)
		}
	}
}

// hideUnreadLine masks the line of a fault that kept the file from being read, since its secrets cannot be told apart then.
func (r *reader) hideUnreadLine() {
	if !secret.MayBeIn(r.source) || r.faultOffset == nowhere {
		return
	}
	from := strings.LastIndexByte(r.source[:r.faultOffset], '\n') + 1
	line, _, _ := strings.Cut(r.source[from:], "\n")
	key := leadingKey.FindString(line)
	r.source = r.source[:from] + key + strings.Repeat("*", len(line)-len(key)) + r.source[from+len(line):]
	if strings.Contains(r.fault.Error(), "anchor '") { // A password that starts with "*" is read as an alias.
		r.fault = fmt.Errorf("%s; put a value that starts with '*' in quotes", quotedName.ReplaceAllString(r.fault.Error(), "'***'"))
	}
}

// hideSecrets masks the source, whose lines errors show, without moving any offset.
func (r *reader) hideSecrets() {
	for name, value := range r.Overrides {
		r.noteSecrets(name, value)
		if strings.Contains(name, "://") { // It is a URL that has lost its "dsn=".
			r.noteSecrets("", name+"="+value)
		}
	}
	r.plan.MaskedSource = r.plan.Secrets.MaskSource(r.source, r.suspects)
}
