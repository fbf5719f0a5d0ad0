package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	markdown "github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// goName matches inline code such as Pull, Scope.Write or metrics.NewCollector(rt).
var goName = regexp.MustCompile(`^((?:[a-z]+\.)?[A-Z]\w*(?:\.[A-Z]\w*)?)(?:\(.*\))?$`)

// manual is the Go that the README and the pages show.
type manual struct {
	files *token.FileSet
	// examples are the pages' Go blocks, the example files that they link to, and the Go in testdata/examples.
	examples map[string]*ast.File
	// names are the names in inline code, split at their dots.
	names [][]string
}

func readManual() (*manual, error) {
	m := &manual{files: token.NewFileSet(), examples: map[string]*ast.File{}}
	pages, _ := filepath.Glob("docs/*.md") // The patterns are well formed.
	programs, _ := filepath.Glob("testdata/examples/*/*.go")
	for _, page := range append(pages, "README.md") {
		if err := m.readPage(page); err != nil {
			return nil, err
		}
	}
	for _, path := range programs {
		if err := m.readExample(path); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *manual) readPage(path string) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return markdown.Walk(goldmark.DefaultParser().Parse(text.NewReader(page)), func(n markdown.Node, entering bool) (_ markdown.WalkStatus, err error) {
		if !entering {
			return markdown.WalkContinue, nil
		}
		switch n := n.(type) {
		case *markdown.FencedCodeBlock:
			if string(n.Language(page)) == "go" {
				err = m.parse(fmt.Sprintf("%s, example %d", path, len(m.examples)), n.Lines().Value(page))
			}
		case *markdown.Link:
			target := filepath.Join(filepath.Dir(path), string(n.Destination))
			if strings.HasPrefix(filepath.Base(target), "example") && filepath.Ext(target) == ".go" {
				err = m.readExample(target)
			}
		case *markdown.CodeSpan:
			if code, ok := n.FirstChild().(*markdown.Text); ok {
				if name := goName.FindSubmatch(code.Value(page)); name != nil {
					m.names = append(m.names, strings.Split(string(name[1]), "."))
				}
			}
		}
		return markdown.WalkContinue, err
	})
}

func (m *manual) readExample(path string) error {
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return m.parse(path, source)
}

func (m *manual) parse(name string, source []byte) (err error) {
	m.examples[name], err = parser.ParseFile(m.files, name, source, 0)
	return err
}

func (m *manual) imports() (paths []string) {
	for _, file := range m.examples {
		for _, spec := range file.Imports {
			paths = append(paths, strings.Trim(spec.Path.Value, `"`))
		}
	}
	return paths
}

// addExamples adds all that the examples use. Each must compile by itself.
func (m *manual) addExamples(s *surface, compiled types.Importer) error {
	for name, file := range m.examples {
		info := &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{},
			Selections: map[*ast.SelectorExpr]*types.Selection{},
		}
		if _, err := (&types.Config{Importer: compiled}).Check(name, m.files, []*ast.File{file}, info); err != nil {
			return err
		}
		for _, obj := range info.Uses {
			if obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope() {
				s.add(obj)
			}
		}
		for _, selection := range info.Selections {
			s.addMember(selection.Recv(), selection.Obj().Name())
		}
		for expr, typed := range info.Types {
			if literal, ok := expr.(*ast.CompositeLit); ok {
				addFields(s, literal, typed.Type)
			}
		}
	}
	return nil
}

func addFields(s *surface, literal *ast.CompositeLit, t types.Type) {
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if key, ok := pair.Key.(*ast.Ident); ok {
				s.addMember(t, key.Name)
			}
		}
	}
}

// addNames adds the names in the text. A lone word, such as Open, stands for a name that is shown in full elsewhere. If
// there is none, it stands for all of that name in the packages and types that are shown.
func (m *manual) addNames(s *surface, public []*types.Package) {
	for _, name := range m.names {
		for _, pkg := range public {
			if name[0] == pkg.Name() {
				addPath(s, pkg, name[1:])
			}
		}
	}
	packages := maps.Clone(s.packages)
	addToAll := func(name []string) {
		for _, pkg := range public {
			if packages[pkg] {
				addPath(s, pkg, name)
			}
		}
	}
	for _, name := range m.names {
		if len(name) > 1 {
			addToAll(name)
		}
	}
	shown, shownTypes := map[string]bool{}, maps.Clone(s.types)
	for name := range s.lines {
		shown[name[strings.LastIndexByte(name, '.')+1:]] = true
	}
	for _, name := range m.names {
		if len(name) == 1 && !shown[name[0]] {
			addToAll(name)
			for _, t := range shownTypes {
				s.addMember(t, name[0])
			}
		}
	}
}

// addPath adds Name or Type.Member, if the package has it.
func addPath(s *surface, pkg *types.Package, path []string) {
	obj := pkg.Scope().Lookup(path[0])
	switch {
	case obj == nil:
	case len(path) == 1:
		s.add(obj)
	default:
		s.addMember(obj.Type(), path[1])
	}
}
