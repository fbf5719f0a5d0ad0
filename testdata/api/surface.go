package main

import (
	"fmt"
	"go/types"
	"iter"
	"strings"
)

// surface is the names that are shown, and the types in their signatures.
type surface struct {
	// lines describes each name.
	lines    map[string]string
	types    map[string]types.Type
	packages map[*types.Package]bool
}

func newSurface() *surface {
	return &surface{lines: map[string]string{}, types: map[string]types.Type{}, packages: map[*types.Package]bool{}}
}

func qualify(pkg *types.Package) string { return strings.TrimPrefix(pkg.Path(), module) }

// nameOf is empty for what is not of this module.
func nameOf(obj types.Object) string {
	if obj.Pkg() == nil || !strings.HasPrefix(obj.Pkg().Path(), module) {
		return ""
	}
	return qualify(obj.Pkg()) + "." + obj.Name()
}

// claim reports whether a name is new. It is marked at once, since a type may lead back to itself.
func (s *surface) claim(name string) bool {
	_, seen := s.lines[name]
	if !seen {
		s.lines[name] = ""
	}
	return !seen
}

// add describes a name of a package, and the types of this module that a caller reaches through it.
func (s *surface) add(obj types.Object) {
	name := nameOf(obj)
	if name == "" || !s.claim(name) {
		return
	}
	s.packages[obj.Pkg()] = true
	switch obj := obj.(type) {
	case *types.Const:
		s.lines[name] = fmt.Sprintf("%s const %s = %s", name, s.spell(obj.Type()), obj.Val().ExactString())
	case *types.Var:
		s.lines[name] = name + " var " + s.spell(obj.Type())
	case *types.Func:
		s.lines[name] = name + " " + s.spell(obj.Type())
	case *types.TypeName:
		s.types[name] = obj.Type()
		s.lines[name] = types.TypeString(obj.Type(), qualify) + " type " + s.describeType(obj.Type())
		s.addImplied(obj)
	}
}

func (s *surface) describeType(t types.Type) string {
	if alias, ok := t.(*types.Alias); ok {
		return "= " + s.spell(alias.Rhs())
	}
	switch under := t.Underlying().(type) {
	case *types.Struct:
		return "struct"
	case *types.Interface:
		if !under.IsMethodSet() {
			return "interface " + s.spell(under)
		}
		for method := range under.Methods() {
			if !method.Exported() {
				return "interface, sealed"
			}
		}
		return "interface"
	case *types.Signature:
		for param := range under.Params().Variables() {
			if !isPrivateState(param.Type()) {
				s.follow(param.Type())
			}
		}
		s.follow(under.Results())
		return types.TypeString(under, qualify)
	default:
		return s.spell(under)
	}
}

// addImplied adds what a program needs of a type without naming it: how it prints, its constants, and every method of
// an interface, which the program may implement.
func (s *surface) addImplied(obj *types.TypeName) {
	s.addMember(obj.Type(), "String")
	s.addMember(obj.Type(), "Error")
	if under, ok := obj.Type().Underlying().(*types.Interface); ok {
		for method := range under.Methods() {
			s.addMember(obj.Type(), method.Name())
		}
	}
	scope := obj.Pkg().Scope()
	for _, name := range scope.Names() {
		c, ok := scope.Lookup(name).(*types.Const)
		if ok && c.Exported() && types.Identical(c.Type(), obj.Type()) && !isInternal(obj.Pkg().Path()) {
			s.add(c)
		}
	}
}

// addMember describes an exported field or method of a type, if it has one of that name. It may be a promoted one.
func (s *surface) addMember(t types.Type, member string) {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || nameOf(named.Obj()) == "" {
		return
	}
	named = named.Origin()
	obj, _, _ := types.LookupFieldOrMethod(named, true, nil, member)
	name := nameOf(named.Obj()) + "." + member
	if obj == nil || !s.claim(name) {
		return
	}
	s.follow(t)
	if _, isField := obj.(*types.Var); isField {
		s.lines[name] = name + " field " + s.spell(obj.Type())
		return
	}
	kind := " method"
	if types.NewMethodSet(named).Lookup(nil, member) == nil {
		kind = " pointer method"
	}
	s.lines[name] = name + kind + strings.TrimPrefix(s.spell(obj.Type()), "func")
}

// isPrivateState recognises the parameter of a functional option, which no caller ever holds.
func isPrivateState(t types.Type) bool {
	if pointer, ok := t.(*types.Pointer); ok {
		named, ok := pointer.Elem().(*types.Named)
		return ok && !named.Obj().Exported()
	}
	return false
}

// spell writes t, and adds the types that it mentions.
func (s *surface) spell(t types.Type) string {
	s.follow(t)
	return types.TypeString(t, qualify)
}

func (s *surface) follow(t types.Type) {
	switch t := t.(type) {
	case interface { // a named type or an alias
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		s.add(t.Obj())
		for arg := range t.TypeArgs().Types() {
			s.follow(arg)
		}
	case *types.Map:
		s.follow(t.Key())
		s.follow(t.Elem())
	case interface{ Elem() types.Type }:
		s.follow(t.Elem())
	case *types.Signature:
		for param := range t.TypeParams().TypeParams() {
			s.follow(param.Constraint())
		}
		s.follow(t.Params())
		s.follow(t.Results())
	case *types.Tuple:
		followEach(s, t.Variables())
	case *types.Struct:
		followEach(s, t.Fields())
	case *types.Interface:
		followEach(s, t.Methods())
	}
}

func followEach[T types.Object](s *surface, objects iter.Seq[T]) {
	for obj := range objects {
		s.follow(obj.Type())
	}
}
