package main

import (
	"fmt"
	"go/types"
	"iter"
	"strings"
)

// sealed has types that stand in signatures, but of which no caller can make or get a value. So they may change.
const sealed = "actors/internal/delegation"

// surface holds the lines that describe each name.
type surface map[string][]string

func qualify(pkg *types.Package) string { return strings.TrimPrefix(pkg.Path(), module) }

// add describes obj, and the types of this module that a caller reaches through it, even internal or unexported ones.
func (s surface) add(obj types.Object) {
	if obj.Pkg() == nil || !strings.HasPrefix(obj.Pkg().Path(), module) || qualify(obj.Pkg()) == sealed {
		return
	}
	name := qualify(obj.Pkg()) + "." + obj.Name()
	if _, seen := s[name]; seen {
		return
	}
	s[name] = nil // A type may lead back to itself.
	switch obj := obj.(type) {
	case *types.Const:
		s[name] = []string{fmt.Sprintf("%s const %s = %s", name, s.spell(obj.Type()), obj.Val().ExactString())}
	case *types.Var:
		s[name] = []string{name + " var " + s.spell(obj.Type())}
	case *types.Func:
		s[name] = []string{name + " " + s.spell(obj.Type())}
	case *types.TypeName:
		s[name] = s.describeType(name, obj.Type())
	}
}

func (s surface) describeType(name string, t types.Type) []string {
	head := types.TypeString(t, qualify) + " type " // with the type parameters
	if alias, ok := t.(*types.Alias); ok {
		return []string{head + "= " + s.spell(alias.Rhs())}
	}
	var lines []string
	switch under := t.Underlying().(type) {
	case *types.Struct:
		head += "struct"
		if types.Comparable(t) {
			head += ", comparable"
		}
		lines = s.describeFields(name, under)
	case *types.Interface:
		head += "interface"
		if !under.IsMethodSet() {
			head += " " + s.spell(under)
		}
		for method := range under.Methods() {
			if !method.Exported() {
				head += ", sealed"
				break
			}
		}
	case *types.Signature:
		head += types.TypeString(under, qualify)
		for param := range under.Params().Variables() {
			if !isPrivateState(param.Type()) {
				s.follow(param.Type())
			}
		}
		s.follow(under.Results())
	default:
		head += s.spell(under)
	}
	return append(append([]string{head}, lines...), s.describeMethods(name, t)...)
}

// isPrivateState recognises the parameter of a functional option, which no caller ever holds.
func isPrivateState(t types.Type) bool {
	if pointer, ok := t.(*types.Pointer); ok {
		named, ok := pointer.Elem().(*types.Named)
		return ok && !named.Obj().Exported()
	}
	return false
}

// describeFields keeps their order, on which a literal without keys depends.
func (s surface) describeFields(name string, t *types.Struct) (lines []string) {
	for i := range t.NumFields() {
		field, kind := t.Field(i), "field"
		if field.Embedded() {
			kind = "embedded"
		} else if !field.Exported() {
			continue
		}
		line := fmt.Sprintf("%s.%s %s %s", name, field.Name(), kind, s.spell(field.Type()))
		if tag := t.Tag(i); tag != "" {
			line += " `" + tag + "`"
		}
		lines = append(lines, line)
	}
	return lines
}

// describeMethods includes the promoted ones.
func (s surface) describeMethods(name string, t types.Type) (lines []string) {
	ofValue := types.NewMethodSet(t)
	all := ofValue
	if !types.IsInterface(t) {
		all = types.NewMethodSet(types.NewPointer(t))
	}
	for selection := range all.Methods() {
		method, kind := selection.Obj(), "method"
		if ofValue.Lookup(method.Pkg(), method.Name()) == nil {
			kind = "pointer method"
		}
		if method.Exported() {
			lines = append(lines, name+"."+method.Name()+" "+kind+strings.TrimPrefix(s.spell(selection.Type()), "func"))
		}
	}
	return lines
}

// spell writes t, and adds the types that it mentions.
func (s surface) spell(t types.Type) string {
	s.follow(t)
	return types.TypeString(t, qualify)
}

func (s surface) follow(t types.Type) {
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

func followEach[T types.Object](s surface, objects iter.Seq[T]) {
	for obj := range objects {
		s.follow(obj.Type())
	}
}
