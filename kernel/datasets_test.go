package kernel_test

import (
	"encoding/binary"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

const pointsYAML = `attributes: {distance_function: l2}
profiles:
  default:
    base_vectors: base.fvec
    queries: query.fvec
    gt: gt.ivec
    neighbor_distances: {source: query.fvec}
    filtered_neighbor_indices: filtered.ivec
    metadata_content: labels.u8
    metadata_predicates: wanted.ivec
    metadata_indices: results.ivvec
  tier_10: {base_count: 3}
  tier_2: {base_count: 2, neighbor_indices: filtered.ivec}
  child: {inherits: tier_2}
  ends: {partition: true, base: {source: base.fvec, window: [3.., 0..1, "(0..1]"]}}
  half: {partition: true, base: "half.mvec[0..3)=3", query: bytes.bvecs}
`

// vecFile lays out rows as the files of vectors do.
func vecFile[T float32 | int32 | uint16 | uint8](rows ...[]T) string {
	var file []byte
	for _, row := range rows {
		file, _ = binary.Append(binary.LittleEndian.AppendUint32(file, uint32(len(row))), binary.LittleEndian, row)
	}
	return string(file)
}

func pointsFiles() map[string]string {
	return map[string]string{
		"dataset.yaml":  pointsYAML,
		"base.fvec":     vecFile([]float32{0.5, 1}, []float32{2, 3}, []float32{4, 5}, []float32{6, 7}),
		"query.fvec":    vecFile([]float32{1, 1}, []float32{7, 7}),
		"gt.ivec":       vecFile([]int32{0, 1, 2}, []int32{3, 2, 1}),
		"filtered.ivec": vecFile([]int32{0, -1}, []int32{1, 0}),
		"labels.u8":     "\x07\x09\x07\x07",
		"wanted.ivec":   vecFile([]int32{9}, []int32{-7}),
		"results.ivvec": vecFile([]int32{0, 2, 3}, []int32{}),
		"half.mvec":     vecFile([]uint16{0x3c00}, []uint16{0xc000}, []uint16{0x3800}),
		"bytes.bvecs":   vecFile([]uint8{255}),
	}
}

// pointsWith makes a folder that is the data set ".", with some of its files replaced.
func pointsWith(t testing.TB, changed map[string]string) string {
	files := pointsFiles()
	maps.Copy(files, changed)
	return folderOf(t, files)
}

func TestDatasetFunctions(t *testing.T) {
	thrice := func(s string) string { return s + "|" + s + "|" + s }
	place := programIn(pointsWith(t, nil))
	eachEngine(t, func(t *testing.T, engine kernel.Option) {
		for expr, want := range map[string]string{
			`vector_at(".", cycle)`:                              "[0.5,1.0]|[2.0,3.0]|[4.0,5.0]",
			`vector_at("dataset.yaml:ends", cycle)`:              "[6.0,7.0]|[0.5,1.0]|[2.0,3.0]",
			`vector_at(".:half", cycle)`:                         "[1.0]|[-2.0]|[0.5]",
			`query_vector_at(".:half", cycle)`:                   thrice("[255.0]"),
			`query_vector_at(dataset_prebuffer(".:"), cycle)`:    "[1.0,1.0]|[7.0,7.0]|[1.0,1.0]",
			`vector_at(dataset_open(".", "query"), cycle)`:       "[1.0,1.0]|[7.0,7.0]|[1.0,1.0]",
			`neighbor_distances_at(".", cycle)`:                  "[1.0,1.0]|[7.0,7.0]|[1.0,1.0]",
			`neighbor_indices_at(".", cycle)`:                    "[0,1,2]|[3,2,1]|[0,1,2]",
			`neighbor_indices_at(".:child", cycle)`:              "[0,-1]|[1,0]|[0,-1]",
			`filtered_neighbor_indices_at(".", cycle)`:           "[0,-1]|[1,0]|[0,-1]",
			`metadata_results_at(".", cycle)`:                    "[0,2,3]|[]|[0,2,3]",
			`metadata_results_len_at(".", cycle)`:                "3|0|3",
			`metadata_value_at(".", cycle)`:                      "7|9|7",
			`predicate_value_at(".", cycle)`:                     "9|-7|9",
			`metadata_count_of(".", (cycle + 7) as i64)`:         "3|0|1",
			`metadata_ordinals_of(".:tier_10", 7)`:               thrice("[0,2]"),
			`vector_count(".:child")`:                            thrice("2"),
			`"{vector_dim('.')} {query_count('.')}"`:             thrice("2 2"),
			`neighbor_count(".")`:                                thrice("3"),
			`dataset_distance_function(dataset_group_open("."))`: thrice("EUCLIDEAN"),
			`dataset_profile_names(".")`:                         thrice("default, child, tier_2, tier_10, ends, half"),
			`dataset_profile_name_at(".", cycle)`:                "default|child|tier_2",
			`profile_base_count(".", cycle * 2)`:                 "4|2|3",
			`profile_facets(".", 5)`:                             thrice("base_vectors, query_vectors"),
			`matching_profiles(".", "tier")`:                     thrice("tier_2,tier_10"),
			`matching_profile_name_at(".", "tier*", cycle % 2)`:  "tier_2|tier_10|tier_2",

			`cardinality(partition_at(profile_partitions(".", "tier*"), cycle % 2))`: "2|1|2",

			"c.vector\ncursor c = vectordata_query('.', 'default')":                           "[1.0,1.0]|[7.0,7.0]|[1.0,1.0]",
			"c.vector\ncursor c = vectordata_source('.', p, 'base')\nextern p: str = 'child'": "[0.5,1.0]|[2.0,3.0]|[0.5,1.0]",
			"c.vector\ncursor c = vectordata_base('.', 'default') over '50%..100%'":           "[4.0,5.0]|[6.0,7.0]|[4.0,5.0]",
		} {
			assert.Equal(t, want, firstRows(t, expr, place, engine), expr)
		}
	})
}

func TestDatasetFaultsAreNamed(t *testing.T) {
	good := pointsFiles()
	profiles := func(text string) string { return "profiles: " + text }
	const count = `vector_count(".")`
	for _, c := range []struct{ file, text, expr, want string }{
		{expr: `vector_at(".", 4)`, want: "base.fvec: there is no row 4: the profile has 4"},
		{expr: `metadata_value_at(".:tier_2", 2)`, want: "labels.u8: there is no row 2"},
		{expr: `neighbor_count(".:tier_10")`, want: "profile 'tier_10' has no neighbor_indices"},
		{expr: `dataset_prebuffer(".:big")`, want: "has no profile 'big'; it has default, child"},
		{expr: `vector_count("sift1m:default")`, want: "no data set 'sift1m'"},
		{expr: `vector_count("base.fvec")`, want: "name a folder that holds a dataset.yaml"},
		{expr: `vector_at(dataset_open(".", "gt"), 0)`, want: "opened for neighbor_indices"},
		{expr: `dataset_profile_name_at(".", 6)`, want: "there is no profile 6"},
		{"base.fvec", "", count, "base.fvec: the file is empty"},
		{"base.fvec", "\x02", count, "base.fvec: row 0 is cut short"},
		{"base.fvec", good["base.fvec"][:40], count, "base.fvec: row 3 is cut short"},
		{"base.fvec", good["base.fvec"][:24], `vector_count(".:tier_10")`, "has 2 rows, and its window in dataset.yaml needs 3"},
		{"base.fvec", "version https://git-lfs", count, "not a file of vectors"},
		{"base.fvec", vecFile([]float32{1, 2}, []float32{1, 2, 3}), count, "row 1 has dimension 3, and row 0 has 2"},
		{"base.fvec", vecFile([]float32{1, 2}, []float32{1}, []float32{1, 2, 3}), `vector_at(".", 1)`, "row 1 has dimension 1"},
		{"query.fvec", vecFile([]float32{1}), `query_count(".")`, "query.fvec has dimension 1, and "},
		{"gt.ivec", vecFile([]int32{1}), `neighbor_indices_at(".", 0)`, "gt.ivec gives 1 rows, and "},
		{"gt.ivec", vecFile([]int32{1}, []int32{4}), `neighbor_indices_at(".", 1)`, "gt.ivec: row 1 names base vector 4, and the profile has 4"},
		{"gt.ivec", vecFile([]int32{-1, 1}, []int32{1, 2}), `neighbor_indices_at(".", 0)`, "row 0 names base vector -1"},
		{"results.ivvec", good["results.ivvec"][:15], `metadata_results_count(".")`, "results.ivvec: row 0 is cut short"},
		{"dataset.yaml", profiles("{default: {base: base.fvec}, a: {Base-Count: 1}}"), count, "as 'base_count'"},
		{"dataset.yaml", profiles("{default: {base: {source: base.fvec, windows: 1}}}"), count, `and not "windows"`},
		{"dataset.yaml", profiles("{default: {base: base.fvec}, a: {baseCount: 1}}"), count, "as 'base_count'"},
		{"dataset.yaml", profiles("{default: {base: base.fvec}, a: {inherit: b}}"), count, "as 'inherits'"},
		{"dataset.yaml", profiles("{default: {base: base.fvec}, a: {neighbor_indicies: gt.ivec}}"), count, "as 'neighbor_indices'"},
		{"dataset.yaml", "format_version: 4", count, "pdrun reads up to 3"},
		{"dataset.yaml", profiles("{a: {inherits: b}, b: {inherits: a}}"), count, "inherits from itself"},
		{"dataset.yaml", profiles("{a: {inherits: b}}"), count, "inherits 'b', which is not there"},
		{"dataset.yaml", profiles("{default: {base: base.fvec, train: base.fvec}}"), count, "a second time"},
		{"dataset.yaml", profiles("{default: {base: base.fvec, base_count: 5}}"), count, "'base_count' of 5"},
		{"dataset.yaml", profiles("{default: {base: 'base.fvec[3..1]'}}"), count, "and not empty"},
		{"dataset.yaml", profiles("{default: {base: 'base.fvec[1K]'}}"), count, "needs 1000"},
		{"dataset.yaml", profiles("{default: {base: 'https://example.com/b.fvec'}}"), count, "downloads nothing"},
		{"dataset.yaml", profiles("{default: {base: {source: [a.fvec, b.fvec]}}}"), count, "several files"},
		{"dataset.yaml", profiles("{default: {base: gt.ivec}}"), count, "must be an .fvec"},
		{"dataset.yaml", profiles("{default: {base: base.fvec}, sized: [1m]}"), count, "are not expanded"},
	} {
		changed := map[string]string{}
		if c.file != "" {
			changed[c.file] = c.text
		}
		_, err := kernel.Eval[string](`printf("{}", `+c.expr+")", programIn(pointsWith(t, changed)))
		assert.ErrorContains(t, err, c.want, c.expr)
	}
}

// hugePoints has 2^28 base vectors in 3 GiB, of which only the first and last were written.
func hugePoints(t *testing.T) (dir, base string) {
	if runtime.GOOS == "windows" {
		t.Skip("files here are not sparse, and a mapped one cannot be cut")
	}
	dir = pointsWith(t, nil)
	base = filepath.Join(dir, "base.fvec")
	file, err := os.OpenFile(base, os.O_WRONLY, 0)
	require.NoError(t, err)
	_, err = file.WriteAt([]byte(vecFile([]float32{8, 9})), (1<<28-1)*12)
	require.NoError(t, err)
	require.NoError(t, file.Close())
	return dir, base
}

func TestVectorFileThatShrinksWhileMapped(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine kernel.Option) {
		dir, base := hugePoints(t)
		_, st := started(t, withCycle+`a := vector_at(".", cycle)`, programIn(dir), engine)
		st.SetInputs(1<<28 - 1)
		assert.Equal(t, "[8.0,9.0]", shown(t, st, "a"))
		require.NoError(t, os.Truncate(base, 0))
		st.SetInputs(1)
		_, err := st.Pull("a")
		assert.ErrorContains(t, err, "base.fvec: the file was cut short")
	})
}

func TestBundleHoldsOnlyTheVectorFilesWhoseRowsAreRead(t *testing.T) {
	dir, _ := hugePoints(t)
	eval := func(b *link.Bundle, expr string) (string, error) {
		return kernel.Eval[string](expr, programIn(dir), link.WithBundle(b))
	}
	const search = `printf("{} {} {}", vector_count("."), query_vector_at(".", 1), neighbor_indices_at(".", 1))`
	recording := link.NewBundle()
	_, err := eval(recording, search)
	require.NoError(t, err)
	_, err = eval(recording, `vector_at(".", 0)`)
	require.ErrorContains(t, err, "base.fvec: workers are sent the files that they read, of up to 256 MiB each")
	reads := recording.Reads()
	sealed := link.SealedBundle(reads)

	got, err := eval(sealed, search)
	require.NoError(t, err)
	assert.Equal(t, "268435456 [7.0,7.0] [3,2,1]", got)
	_, err = eval(sealed, `query_count(".:half")`)
	assert.ErrorContains(t, err, "does not exist in the bundle", "a worker's own files are out of reach")
}

// FuzzDataset gives the functions any dataset.yaml and files. They may refuse, but a row that comes out is in its file.
func FuzzDataset(f *testing.F) {
	good := pointsFiles()
	f.Add(pointsYAML, good["base.fvec"], good["gt.ivec"], uint64(1))
	f.Add("profiles: {default: {base: {source: base.fvec, window: 1..3}, meta_results: gt.ivec}}", good["base.fvec"], good["results.ivvec"], uint64(0))
	dir := pointsWith(f, nil)
	f.Fuzz(func(t *testing.T, manifest, base, neighbors string, index uint64) {
		if strings.ContainsAny(manifest, `/\!`) || strings.Contains(manifest, "\x00") {
			t.Skip("it could name a file outside its folder")
		}
		for name, text := range map[string]string{"dataset.yaml": manifest, "base.fvec": base, "gt.ivec": neighbors} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		}
		for _, call := range []string{
			"vector_at('.', %)", "vector_at('.:child', %)", "vector_at('.:ends', %)", "query_vector_at('.', %)", "neighbor_indices_at('.', %)",
			"metadata_results_at('.', %)", "predicate_value_at('.', %)", "profile_base_count('.', %)", "profile_partitions('.', '*')",
		} {
			expr := strings.Replace(call, "%", strconv.FormatUint(index, 10), 1)
			row, err := kernel.Eval[[]float32](expr, programIn(dir))
			if err != nil {
				require.NotContains(t, err.Error(), "internal error")
			} else if manifest == pointsYAML && strings.HasPrefix(call, "vector_at") && !slices.ContainsFunc(row, func(x float32) bool { return math.IsNaN(float64(x)) }) {
				require.Contains(t, base, vecFile(row))
			}
		}
	})
}
