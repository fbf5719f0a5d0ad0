package kernel_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

var updateReference = flag.Bool("update-reference", false, "rewrite docs/functions.md")

const referenceIntro = `<!-- Generated from the declarations by "go generate ./kernel". Do not edit. -->

# Functions

~pdrun functions~ lists these in a terminal, and ~pdrun functions NAME~ describes one.

A parameter takes any wire unless it is marked ~const~; then it takes a literal, or anything else that a const could
hold. ~= x~ is a default, ~...~ takes any number of arguments, and ~any~ takes every type. A *volatile* function runs
again on every read. One with a *side effect* is never folded. Both go row by row.

The lists of names and places differ from Polydat's, so the functions that draw from them give other values.

Each example is a whole program, followed by its rows for cycles 0 to 2 as ~--emit map~ writes them.
`

const exampleCSV = "city,country\nOslo,NO\nLima,PE\n"

// familyExamples has a program for each family: that of the first function which the program calls.
func familyExamples() []string {
	return []string{
		"(seat, row) := mixed_radix(cycle, 2, 0)",
		"celsius := lerp(unit_interval(hash(cycle)), 10.0, 30.0)",
		`side := select_str(cycle % 2 == 0, "left", "right")`,
		"die := hash_range(cycle, 6) + 1",
		"ticket := cycle_walk(cycle, 1000, 42, 0)",
		"height := simplex_2d(cycle, 7, 42, 0.05)",
		`order := printf("ORD-{:06}", cycle)`,
		`plan := weighted_strings(hash(cycle), "free:50;plus:30;team:20")`,
		`tags := list_sample(cycle, split("new,sale,gift,eco", ","), 2)`,
		"name := person_name(cycle)\nemail := person_unique_email(cycle, cycle)\ncity := address_city(cycle)\nzip := address_postcode(cycle)",
		"visits := poisson(cycle, 4.5)",
		`at := format_time("2024-03-31T0{cycle}:00:00Z" as timestamp, "%F %H:%M %Z", "Europe/Berlin")`,
		"token := to_hex(bytes_from_hash(cycle, 4))",
		`doc := json_object(json_with("id", cycle), json_with("tags", json_array("a", cycle)))`,
		`hit := regex_match("item-{cycle}", "[02]$")`,
		"unit := vec_norm(hash_vec(cycle, 3))",
		"doubled := reg_add_i32(reg_splat_i32(cycle), reg_splat_i32(cycle))",
		`size := cardinality(partition_at(partitions("linear:3", 100), cycle))`,
		"name := full_names(hash(cycle))",
		`city := csv_field(cycle, "cities.csv", "city")`,
		`point := vector_at("points", cycle)`,
		`query := url_encode("page {cycle} & more")`,
		"wave := sin(to_f64(cycle))",
		`n := str_to_u64("4{cycle}")`,
		"volatile ticket := counter(100)",
		"seen := log_debug(cycle * 2)",
		"id := hex_id(cycle, 65536)",
	}
}

func TestFunctionReference(t *testing.T) {
	const path = "../docs/functions.md"
	page := referencePage(t)
	if *updateReference {
		require.NoError(t, os.WriteFile(path, []byte(page), 0o600))
	}
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, page, string(saved), "%s is stale: run go generate ./kernel", path)
}

func referencePage(t *testing.T) string {
	var contents []string
	var body strings.Builder
	all, family := link.Functions(), ""
	for _, f := range all {
		if f.Family != family {
			family = f.Family
			contents = append(contents, fmt.Sprintf("- [%s](#%s)\n", family, strings.ToLower(strings.ReplaceAll(family, " ", "-"))))
			fmt.Fprintf(&body, "\n## %s\n\n%s\n| Function | What it does |\n| --- | --- |\n", family, familyExample(t, all, family))
		}
		doc := strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "*", `\*`).Replace(f.Doc)
		if f.Traits&kernel.Volatile != 0 {
			doc += " *Volatile.*"
		}
		if f.Traits&kernel.SideEffect != 0 {
			doc += " *Side effect.*"
		}
		fmt.Fprintf(&body, "| `%s%s` | %s |\n", f.Name, strings.ReplaceAll(f.Signature, "|", `\|`), doc)
	}
	return strings.ReplaceAll(referenceIntro, "~", "`") + "\n" + strings.Join(contents, "") + body.String()
}

func familyExample(t *testing.T, all []link.Function, family string) string {
	for _, src := range familyExamples() {
		_, call, _ := strings.Cut(src, ":= ")
		name, _, _ := strings.Cut(call, "(")
		if !slices.ContainsFunc(all, func(f link.Function) bool { return f.Name == name && f.Family == family }) {
			continue
		}
		src = "input cycle: u64\n" + src + "\n"
		text := fmt.Sprintf("```polydat\n%s```\n\n```text\n%s```\n", src, exampleRows(t, src))
		if strings.Contains(src, "cities.csv") {
			text = "With `cities.csv` beside the program:\n\n```csv\n" + exampleCSV + "```\n\n" + text
		}
		if strings.Contains(src, `"points"`) {
			text = "With a [data set](data-files.md#vector-data-sets) in the folder `points`:\n\n" + text
		}
		return text
	}
	t.Errorf("the family %q needs a program in familyExamples", family)
	return ""
}

func exampleRows(t *testing.T, src string) (rows string) {
	dir := folderOf(t, map[string]string{
		"cities.csv": exampleCSV, "points/dataset.yaml": pointsYAML, "points/base.fvec": pointsFiles()["base.fvec"],
	})
	p, err := kernel.Compile(src, kernel.WithFile(filepath.Join(dir, "example.polydat")))
	require.NoError(t, err)
	state, err := p.NewState()
	require.NoError(t, err)
	for cycle := range uint64(3) {
		state.SetInputs(cycle)
		var cells []string
		for _, name := range p.Columns() {
			v, err := state.Pull(name)
			require.NoError(t, err, src)
			cells = append(cells, name+"="+v.String())
		}
		rows += strings.Join(cells, " ") + "\n"
	}
	return rows
}

func TestEveryFunctionIsDescribed(t *testing.T) {
	for _, f := range link.Functions() {
		assert.NotEmpty(t, f.Doc, f.Name)
		assert.Contains(t, f.Signature, ") -> ", f.Name)
	}
}

func TestLookupFunction(t *testing.T) {
	f, err := link.LookupFunction("hex_id")
	require.NoError(t, err)
	assert.Equal(t, "Standard modules", f.Family)
	assert.Contains(t, f.Signature, "(input: u64, bound: u64) -> (")
	assert.Contains(t, f.Doc, "hex")

	f, err = link.LookupFunction("log_info")
	require.NoError(t, err)
	assert.Equal(t, kernel.SideEffect, f.Traits)

	_, err = link.LookupFunction("hash_rnage")
	assert.ErrorContains(t, err, "did you mean 'hash_range'?")
	_, err = link.LookupFunction("tile_render")
	assert.ErrorContains(t, err, "not supported")
}
