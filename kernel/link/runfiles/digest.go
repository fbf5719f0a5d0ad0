package runfiles

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/zeebo/xxh3"
)

// Digest stands for the sizes and the contents of the files that the run has read, whatever their paths. It leaves some
// out, and is empty if no other is left.
func (s *Set) Digest(except ...string) (string, error) {
	s.mu.Lock()
	paths := slices.Collect(maps.Keys(s.read))
	s.mu.Unlock()
	var digests []string
	for _, path := range paths {
		if slices.ContainsFunc(except, func(other string) bool { return sameFile(path, other) }) {
			continue
		}
		digest, err := digestOf(path)
		if err != nil {
			return "", err
		}
		digests = append(digests, digest)
	}
	if slices.Sort(digests); digests == nil {
		return "", nil
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, slices.Compact(digests)))), nil
}

// digestOf reads all of the file, which may be many gigabytes, so its hash is one that keeps up with the disk.
func digestOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	hash := xxh3.New()
	_, err = io.Copy(hash, io.NewSectionReader(file, 0, info.Size()))
	return fmt.Sprintf("%d %x", info.Size(), hash.Sum128().Bytes()), err
}
