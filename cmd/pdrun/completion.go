package main

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// addCompletionCommand adds cobra's, which holds on to the stdout that root has now. Left alone it would answer an
// unknown shell with its help and status 0, and the shell would source that.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if cmd.Name() == "completion" {
			cmd.RunE = func(*cobra.Command, []string) error { return usagef("name a shell: bash, zsh, fish or powershell") }
		}
	}
}

// addCompletions tells the shells what each argument and flag takes. What is not named here completes to nothing.
func addCompletions(root *cobra.Command) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	anyFile := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	byCommand := map[string]cobra.CompletionFunc{
		"run": completeFile, "check": completeFile, "viz": completeFile, "explain": completeExplain, "functions": completeFunction,
		"import": cobra.FixedCompletions([]string{"har"}, cobra.ShellCompDirectiveFilterFileExt),
	}
	byFlag := map[string]cobra.CompletionFunc{
		"compression": oneOf("snappy", "zstd", "none"),
		"emit":        oneOf("csv", "tsv", "jsonl", "map", "sql", "parquet", "arrow", "none"),
		"lib":         cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		"out":         anyFile,
		"output":      completeWire,
		"outputs":     commaList(wireNames),
		"phase":       commaList(declared("phases")),
		"tables":      commaList(declared("tables")),
		"report":      cobra.FixedCompletions([]string{"json", "html"}, cobra.ShellCompDirectiveFilterFileExt),
		"tls-ca":      anyFile,
		"tls-cert":    anyFile,
		"tls-key":     anyFile,
	}
	for _, cmd := range root.Commands() {
		cmd.ValidArgsFunction = byCommand[cmd.Name()]
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			complete := byFlag[flag.Name]
			if c, ok := flag.Value.(*choice); ok {
				complete = oneOf(c.words...)
			}
			if complete != nil {
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // The flag exists, and is visited once.
			}
		})
	}
}

// offer keeps the words that begin with what was typed.
func offer(words []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !strings.HasPrefix(word, typed) })
	return words, cobra.ShellCompDirectiveNoFileComp
}

func oneOf(words ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return offer(words, typed)
	}
}

// commaList completes the last name of a list, leaving out those that it already has.
func commaList(names func(*cobra.Command, []string) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		head := typed[:strings.LastIndex(typed, ",")+1]
		listed := strings.Split(head, ",")
		var lists []string
		for _, name := range names(cmd, args) {
			if !slices.Contains(listed, name) {
				lists = append(lists, head+name)
			}
		}
		lists, directive := offer(lists, typed)
		return lists, directive | cobra.ShellCompDirectiveNoSpace
	}
}

func completeFile(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return []string{"polydat", "yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt
}

func completeExplain(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		if _, _, isWorkload := workloadArgs(args); !isWorkload {
			return offer(strings.Fields("inputs wires constants fusion engines outputs nodes provenance traversals tiles"), typed)
		}
	}
	return completeFile(cmd, args, typed)
}

func completeFunction(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []string
	if len(args) == 0 {
		for _, f := range link.Functions() {
			names = append(names, cobra.CompletionWithDesc(f.Name, f.Doc))
		}
	}
	return offer(names, typed)
}

func completeWire(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return offer(wireNames(cmd, args), typed)
}

// typedSource reads the FILE of a command line that is being typed. Stdin or a pipe would hang the shell.
func typedSource(args []string) (src source, ok bool) {
	if len(args) == 0 {
		return src, false
	}
	path, _, _ := workloadArgs(args)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || path == "-" {
		return src, false
	}
	err := src.read(path, nil)
	return src, err == nil
}

func wireNames(cmd *cobra.Command, args []string) (names []string) {
	src, ok := typedSource(args)
	if !ok {
		return nil
	}
	opts := []kernel.Option{kernel.WithFile(src.name), kernel.WithEngine(kernel.Interpreter)}
	libs, _ := cmd.Flags().GetStringArray("lib") // Every command that names wires has the flag.
	for _, dir := range libs {
		opts = append(opts, kernel.WithLib(dir))
	}
	program, err := kernel.Compile(src.text, opts...)
	if err != nil {
		return nil
	}
	for _, wire := range program.Wires() {
		names = append(names, wire.Name)
	}
	return names
}

// declared lists a workload's phases or tables. It reads only the keys, since loading a workload needs settings and secrets
// that may not be typed yet.
func declared(key string) func(*cobra.Command, []string) []string {
	return func(_ *cobra.Command, args []string) []string {
		var file, members map[string]yaml.Node
		if src, ok := typedSource(args); !ok || yaml.Unmarshal([]byte(src.text), &file) != nil {
			return nil
		}
		if section := file[key]; section.Decode(&members) != nil {
			return nil
		}
		return slices.Sorted(maps.Keys(members))
	}
}
