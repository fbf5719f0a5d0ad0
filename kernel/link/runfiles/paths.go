package runfiles

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxLinks ends a loop of symbolic links, which opening the file then reports.
const maxLinks = 64

// followLinks gives the file that path leads to, which need not exist. A name such as /dev/stdout stands for a
// descriptor that is open already, and whoever holds that would not see a file that was renamed into its place.
func followLinks(path string) (target string, isDescriptor bool) {
	for range maxLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			break
		}
		if path = filepath.Join(dir, name); dir == "/dev/fd" || strings.HasPrefix(dir, "/proc/") {
			return path, true
		}
		link, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = link; !filepath.IsAbs(link) {
			path = dir + string(filepath.Separator) + link // Join would drop a ".." that follows a link.
		}
	}
	return path, false
}

// sameFile reports whether two paths lead to one file, or will once it is made.
func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	if a == filepath.Dir(a) || b == filepath.Dir(b) {
		return a == b
	}
	return filepath.Base(a) == filepath.Base(b) && sameFile(filepath.Dir(a), filepath.Dir(b))
}

// CheckTextName refuses a name for a text file whose extension promises a binary or a compressed one.
func CheckTextName(path string) error {
	const binary = ".7z .accdb .arrow .arrows .avro .bgz .br .bson .bz .bz2 .cbor .db .dbf .doc .docx .dta .duckdb .feather " +
		".gz .gzip .h5 .hdf .hdf5 .ipc .jpeg .jpg .lance .lz .lz4 .lzma .lzo .mat .mdb .msgpack .nc .npy .npz .numbers .ods " +
		".odt .orc .parq .parquet .pb .pdf .pickle .pkl .png .pq .rar .rdata .rds .sas7bdat .sav .snappy .sqlite .sqlite3 " +
		".sz .tar .tbz2 .tfrecord .tgz .txz .xls .xlsb .xlsm .xlsx .xz .z .zip .zst .zstd"
	if ext := filepath.Ext(path); slices.Contains(strings.Fields(binary), strings.ToLower(ext)) {
		return fmt.Errorf("%s would hold plain text, which is not the %s format", path, ext)
	}
	return nil
}
