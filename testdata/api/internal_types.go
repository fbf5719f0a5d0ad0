package main

import (
	"fmt"
	"go/types"
	"regexp"
	"strings"
)

// internalName matches the name of a type of an internal package, as qualify writes it.
var internalName = regexp.MustCompile(`[\w/]*\binternal\b[\w/]*\.\w+`)

// internalTypesIn lists the exported names, methods and fields whose types name an internal one. A host could not write
// such a type down, and go doc would not show its methods.
func internalTypesIn(packages []*types.Package) (leaks []string) {
	for _, pkg := range packages {
		check := func(name string, t types.Type) {
			if found := internalName.FindAllString(types.TypeString(types.Unalias(t), qualify), -1); found != nil {
				leaks = append(leaks, fmt.Sprintf("%s.%s: %s", qualify(pkg), name, strings.Join(found, ", ")))
			}
		}
		for _, name := range pkg.Scope().Names() {
			obj := pkg.Scope().Lookup(name)
			if !obj.Exported() {
				continue
			}
			check(name, obj.Type())
			if _, isType := obj.(*types.TypeName); isType {
				checkMembers(name, obj.Type(), check)
			}
		}
	}
	return leaks
}

// checkMembers checks what a caller can reach of a type: its exported methods and fields, or else what it is defined as.
func checkMembers(name string, t types.Type, check func(name string, t types.Type)) {
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if method.Obj().Exported() {
			check(name+"."+method.Obj().Name(), method.Type())
		}
	}
	fields, isStruct := t.Underlying().(*types.Struct)
	if !isStruct {
		check(name, t.Underlying())
		return
	}
	for field := range fields.Fields() {
		if field.Exported() {
			check(name+"."+field.Name(), field.Type())
		}
	}
}
