package check

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/external"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const extension = ".polydat"

// libraryFile is a source file that modules are looked for in.
type libraryFile struct {
	text  string
	stmts []syntax.Stmt
	unit  *unit
	errs  []error
	// absent says that the file is only listed, as in a bundle that does not need it.
	absent, used bool
}

// moduleFor gives the module that a call means, if any. decl is the function of that name, or nil. A module of the
// same source hides any function, and one in another file hides only a function that was added to Polydat's.
func (c *checker) moduleFor(e *env, x *syntax.Call, decl *fn.Decl) (m *syntax.Module, u *unit, failed bool) {
	if e.unit == c.standard && decl != nil {
		return nil, nil, false
	}
	m, u = e.unit.find(x.Text)
	if m == nil && e.unit != c.standard && (decl == nil || decl.Added) {
		m, u, failed = c.findModule(x, decl)
	}
	switch {
	case m == nil || decl == nil:
	case e.expands(m): // A module that hides a function may still call that function.
		return nil, nil, false
	case isBinding(m):
		c.warn(x.Errorf("this calls the binding '%s' of %s, not the built-in function", x.Text, m.File.Name).
			WithHint("rename that binding to call the function"))
	}
	return m, u, failed
}

// isBinding reports whether export made the module, which then has no text of its own.
func isBinding(m *syntax.Module) bool { return m.Size == 0 }

// standsIn reports whether a call could mean a binding were there no function of its name. A neighbouring program's
// column, such as 'len := len(name)', does not pass.
func standsIn(m *syntax.Module, x *syntax.Call) bool {
	callsItself := func(stmt syntax.Stmt) bool {
		return slices.ContainsFunc(syntax.All[*syntax.Call](boundValue(stmt)), func(c *syntax.Call) bool { return c.Text == x.Text })
	}
	return len(x.Args) == len(m.Params) && !slices.ContainsFunc(m.Body, callsItself)
}

func boundValue(stmt syntax.Stmt) syntax.Expr {
	if s, ok := stmt.(*syntax.Unpack); ok {
		return s.Value
	}
	return stmt.(*syntax.Binding).Value
}

// findModule searches the program's directory and then each library directory: first the file of that name, then the
// others in name order. A fault in a file matters only if the file seems to hold the module.
func (c *checker) findModule(x *syntax.Call, decl *fn.Decl) (m *syntax.Module, u *unit, failed bool) {
	for place, dir := range slices.Concat([]string{c.Dir}, c.Libs) {
		// The files beside a program are often other programs, whose columns must not hide a function.
		modulesOnly := place == 0 && decl != nil && takes(c.signature(decl), len(x.Args))
		if dir == "" {
			continue
		}
		own := filepath.Join(dir, x.Text+extension)
		paths := slices.Clone(c.listing(dir))
		if i := slices.Index(paths, own); i >= 0 {
			paths = slices.Insert(slices.Delete(paths, i, i+1), 0, own)
		}
		for _, path := range paths {
			if filepath.Clean(c.File) == path {
				continue
			}
			f := c.libraryFile(path)
			if f.errs != nil && (path == own && !modulesOnly && !f.absent || f.seemsToDeclare(x.Text)) {
				c.fail(x.Errorf("looking for the module '%s':\n%w", x.Text, errors.Join(f.errs...)))
				return nil, nil, true
			}
			switch m := f.export(x.Text); {
			case m == nil:
			case decl != nil && isBinding(m) && !standsIn(m, x):
			case modulesOnly && isBinding(m):
				if !slices.ContainsFunc(c.Libs, func(lib string) bool { return filepath.Clean(lib) == filepath.Clean(dir) }) {
					c.warn(x.Errorf("this calls the built-in function, not the binding '%s' of %s", x.Text, path).
						WithHint("rename that binding, and this call too if it means the binding"))
				}
			default:
				return m, f.unit, !c.use(x, path, f)
			}
		}
	}
	return nil, nil, false
}

// takes reports whether a function can be given so many arguments.
func takes(sig fn.Signature, args int) bool {
	if args < len(sig.Params) {
		return sig.Params[args].Variadic || !sig.Params[args].Default.IsNone()
	}
	_, ok := paramAt(sig, max(args-1, 0))
	return ok || args == 0
}

// use puts a file on the record of what the program reads. One that was only searched stays off it, and out of bundles.
func (c *checker) use(x *syntax.Call, path string, f *libraryFile) (ok bool) {
	if f.used {
		return true
	}
	text, err := readSource(c.External, path)
	if err == nil && text != f.text {
		err = errors.New("it changed while it was read")
	}
	if f.used = err == nil; !f.used {
		c.fail(x.Errorf("reading the module '%s' of %s: %w", x.Text, path, err))
	}
	return f.used
}

// seemsToDeclare looks for the head of a module in a file that does not parse. A mere call does not count.
func (f *libraryFile) seemsToDeclare(name string) bool {
	head := regexp.QuoteMeta(name) + `\s*\(`
	return strings.Contains(f.text, "->") && regexp.MustCompile(`(?m)^\W*`+head+`|\b`+head+`[^()]*\)\s*->`).MatchString(f.text)
}

func (c *checker) listing(dir string) []string {
	paths, ok := c.listings[dir]
	if !ok {
		names, _ := c.External.Sources(dir) // The library directories were checked when they were named.
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
		c.listings[dir] = paths
	}
	return paths
}

func (c *checker) libraryFile(path string) *libraryFile {
	f := c.files[path]
	if f != nil {
		return f
	}
	f = &libraryFile{}
	c.files[path] = f
	var err error
	if f.text, err = readSource(c.External.Glance(path), path); err != nil {
		f.errs, f.absent = []error{err}, errors.Is(err, fs.ErrNotExist)
	} else {
		f.stmts, f.errs = syntax.Parse(&diag.File{Name: path, Text: f.text})
	}
	f.unit = newUnit(f.stmts)
	return f
}

// readSource reads just enough for the parser to see that a file is too large.
func readSource(from *external.Record, path string) (string, error) {
	file, err := from.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, syntax.MaxSource+1))
	return string(text), err
}

// export gives the file's module of that name. Failing that it makes one of the binding of that name and what the
// binding depends on, with the free names, sorted, as parameters.
func (f *libraryFile) export(name string) *syntax.Module {
	if m := f.unit.modules[name]; m != nil {
		return m
	}
	binders, values := map[string]syntax.Stmt{}, map[syntax.Stmt]syntax.Expr{}
	for _, stmt := range f.stmts {
		switch s := stmt.(type) {
		case *syntax.Binding:
			binders[s.Text], values[s] = s, s.Value
		case *syntax.Unpack:
			for _, target := range s.Targets {
				binders[target.Text], values[s] = s, s.Value
			}
		}
	}
	if binders[name] == nil {
		return nil
	}
	result := syntax.Name{Pos: values[binders[name]].Position(), Text: name}
	m := &syntax.Module{Name: result, Results: []syntax.Slot{{Name: result}}}
	seen, used := map[string]bool{}, map[syntax.Stmt]bool{}
	for queue := []*syntax.Name{&result}; len(queue) > 0; queue = queue[1:] {
		switch n, s := queue[0], binders[queue[0].Text]; {
		case seen[n.Text] || used[s]:
		case s == nil:
			seen[n.Text], m.Params = true, append(m.Params, syntax.Slot{Name: *n, Type: value.Dyn})
		default:
			used[s], queue = true, append(queue, syntax.Names(values[s])...)
		}
	}
	m.Body = slices.DeleteFunc(slices.Clone(f.stmts), func(s syntax.Stmt) bool { return !used[s] })
	slices.SortFunc(m.Params, func(a, b syntax.Slot) int { return strings.Compare(a.Text, b.Text) })
	f.unit.modules[name] = m
	return m
}
