package reader

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/stanza"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// maxChain bounds the files that extend one another. It also ends a cycle whose paths differ at each turn, as links make them.
const maxChain = 32

// addFile parses a file, whose text it puts after those before it, so that one offset names a place in any of them.
func (r *reader) addFile(name, text string) *yaml.Node {
	if len(r.plan.Sections) > 0 {
		r.source += "\n"
	}
	from := len(r.source)
	r.plan.Sections = append(r.plan.Sections, stanza.Section{Name: name, Offset: from})
	r.source += strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
	var root *yaml.Node
	if r.expandTemplates(from); r.fault == nil {
		root = r.parse(from)
	}
	if r.fault != nil {
		r.hideUnreadLine()
		return nil
	}
	r.findSecrets(withoutTables(root))
	return r.withAdapterParam(root)
}

// fileAt names the file that holds an offset.
func (r *reader) fileAt(offset int) string {
	name := r.plan.File
	for _, section := range r.plan.Sections {
		if section.Offset <= offset {
			name = section.Name
		}
	}
	return name
}

// pathIn reads the value of 'extends' or 'implements', which starts from the folder of the file that it is written in.
func (r *reader) pathIn(n *yaml.Node, key string) plan.Text {
	if n.Kind != yaml.ScalarNode || n.Value == "" {
		r.fail(n, "'%s' takes the path of one file", key)
	}
	path := r.text(n)
	if !filepath.IsAbs(path.Value) {
		path.Value = filepath.Join(filepath.Dir(r.fileAt(path.Offset)), path.Value)
	}
	return path
}

// include reads another workload file, with all that it extends. Chain names the files that led to it.
func (r *reader) include(path plan.Text, chain []string) *yaml.Node {
	switch {
	case r.fault != nil:
	case slices.Contains(chain, path.Value):
		r.failAt(path.Offset, "a cycle of files: %s -> %s", strings.Join(chain, " -> "), path.Value)
	case len(chain) >= maxChain:
		r.failAt(path.Offset, "at most %d files may extend one another", maxChain)
	}
	if r.fault != nil {
		return nil
	}
	text, err := r.ReadFile(path.Value)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		r.failAt(path.Offset, "cannot read %s: %w", path.Value, err)
		return nil
	}
	if len(r.source)+len(text) > maxSource {
		r.failAt(path.Offset, "a workload may have at most %d MiB, with the files that it names", maxSource>>20)
		return nil
	}
	r.plan.Included[path.Value] = string(text)
	root := r.addFile(path.Value, string(text))
	if isNull(root) {
		r.failAt(path.Offset, "%s is empty", path.Value)
	}
	return r.extended(root, append(slices.Clip(chain), path.Value))
}

// compose gives the one document that the workload's file stands for, with those that it extends and implements.
func (r *reader) compose(source string) *yaml.Node {
	chain := []string{filepath.Clean(r.plan.File)}
	root := r.extended(r.addFile(r.plan.File, source), chain)
	if r.fault != nil {
		return nil
	}
	if top := r.members(root, "a workload"); top.index("implements") >= 0 {
		return r.implement(r.include(r.pathIn(top[top.index("implements")].value, "implements"), chain), root)
	}
	if path, given := r.Overrides[implOverride]; given && abstractOps(root) != nil {
		return r.implement(root, r.implementationAt(path))
	}
	return root
}
