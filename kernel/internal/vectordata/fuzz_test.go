package vectordata

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/external"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/link/fuzztest"
)

func fileOf[T any](rows ...[]T) (file []byte) {
	for _, row := range rows {
		file = binary.LittleEndian.AppendUint32(file, uint32(len(row)))
		file, _ = binary.Append(file, binary.LittleEndian, row)
	}
	return file
}

// rowsOf is a second reader of vector files. It stops at a row that is cut short.
func rowsOf(file []byte, s *Shape) (rows [][]byte) {
	for uint64(len(file)) >= s.prefix {
		size := s.elemSize()
		if s.prefix > 0 {
			size *= uint64(binary.LittleEndian.Uint32(file))
		}
		if file = file[s.prefix:]; size > uint64(len(file)) {
			break
		}
		rows, file = append(rows, file[:size]), file[size:]
	}
	return rows
}

// FuzzVectorSet reads any dataset.yaml and files. A refusal names a file, and a row that comes out is the one that a plain
// reader finds there.
func FuzzVectorSet(f *testing.F) {
	base, neighbors := fileOf([]float32{1, 2}, []float32{3, 4}, []float32{5, 6}), fileOf([]int32{0, 2}, []int32{1, -1}, []int32{2, 0})
	f.Add("format_version: 2\nattributes: {distance_function: L2}\nprofiles:\n  default:\n    base_vectors: a.fvec\n    query: a.fvec=3\n"+
		"    gt: b.ivec\n  2:\n    base_count: 2\n  child: {inherits: '2', partition: false}\n", base, neighbors)
	f.Add("profiles: {default: {base: {source: a.fvec, window: [0..1, '(1..2]'], record_count: 3}, meta_results: b.ivvec}}",
		base, fileOf([]int32{0}, []int32{}, []int32{1, 0}))
	f.Add("x: &p {train: 'a.bvec[1..]', content: 'b.u8(0..1)'}\nprofiles: {default: *p, 1k: {<<: *p, meta_predicates: b.i64}}",
		fileOf([]uint8{1, 2}, []uint8{3, 4}), []byte("12345678"))
	f.Add("profiles:\n  sized: [1m]\n  a_10: {base: a.mvec, base_count: 1_0}\n  a_9: {distances: 'a.mvec[1Ki]', layout: b.u8}\nstrata: x",
		fileOf([]uint16{0x3c00, 0x7c00}), neighbors)
	dir := f.TempDir()
	contents := map[string][]byte{}
	f.Fuzz(func(t *testing.T, text string, a, b []byte) {
		fuzztest.Frugally(t, len(text)+len(a)+len(b), func() {
			m, err := parseManifest(strings.NewReader(text))
			if err != nil {
				require.Regexp(t, `line \d+|profile|the file|^yaml: `, err.Error())
				return
			}
			set := &Set{manifest: m, from: external.Direct(), path: filepath.Join(dir, "dataset.yaml")}
			// Whatever file a facet names, it gets one of the two in the folder, with the extension that it asked for.
			for _, p := range m.profiles {
				for facet, v := range p.views {
					ext := strings.ToLower(filepath.Ext(v.path))
					if !extension.MatchString(ext) || elements[strings.Join(extension.FindStringSubmatch(ext)[1:], "")] == value.None {
						ext = ".other"
					}
					name, file := "b"+ext, b
					if strings.HasPrefix(v.path, "a") {
						name, file = "a"+ext, a
					}
					v.path = filepath.Join(dir, name)
					if old, ok := contents[v.path]; !ok || !bytes.Equal(old, file) {
						require.NoError(t, os.WriteFile(v.path, file, 0o600))
						contents[v.path] = slices.Clone(file)
					}
					p.views[facet] = v
				}
			}
			require.Len(t, set.Profiles(), len(m.profiles))
			for _, name := range set.Profiles() {
				names, err := set.In(name).Facets()
				require.NoError(t, err)
				for _, facet := range names {
					if shape, err := set.In(name).Shape(Facet(facet)); err != nil {
						require.ErrorContains(t, err, dir)
					} else {
						checkRows(t, shape, contents[shape.path])
					}
				}
			}
		})
	})
}

func TestAliasesCannotMultiplyAManifest(t *testing.T) {
	text := "shared: &p {base: 'a.fvec[" + strings.Repeat("0..1,", 10_000) + "0..1]'}\nprofiles:\n"
	for i := range 1000 {
		text += fmt.Sprintf("  p%d: *p\n", i)
	}
	_, err := parseManifest(strings.NewReader(text))
	require.ErrorContains(t, err, "once its aliases are written out")
}

func checkRows(t *testing.T, shape *Shape, file []byte) {
	t.Helper()
	rows, err := shape.Rows()
	require.NoError(t, err)
	var places []uint64
	for _, part := range shape.window {
		for row := part.start; row < part.end; row++ {
			places = append(places, row)
		}
	}
	require.Len(t, places, int(shape.Count))
	plain := rowsOf(file, shape)
	// Rows of one length are found by their number, so a fault in an earlier row does not bear on them.
	whole := shape.Dim == 0 || !slices.ContainsFunc(plain, func(row []byte) bool { return uint64(len(row)) != shape.Dim*shape.elemSize() }) &&
		uint64(len(plain))*shape.stride() == shape.size
	for _, index := range []uint64{0, 1, shape.Count / 2, shape.Count - 1, shape.Count, 1<<64 - 1} {
		var vector []byte
		if shape.facet.Content() == Labels {
			_, err = rows.Label(index)
		} else {
			vector, err = rows.AppendVector(nil, index)
		}
		if err != nil {
			require.ErrorContains(t, err, shape.path)
			require.True(t, !whole || shape.facet.Content() == Ordinals || index >= shape.Count, "a good row is refused: %v", err)
			continue
		}
		require.True(t, index < shape.Count || !facets[shape.facet].ofBase, "base vectors do not wrap round")
		if whole && shape.facet.Content() != Labels {
			row := plain[places[index%shape.Count]]
			require.Len(t, vector, len(row)/int(shape.elemSize())*4)
			if shape.elemSize() == 4 {
				require.Equal(t, string(row), string(vector))
			}
		}
	}
}
