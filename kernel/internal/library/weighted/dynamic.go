package weighted

import (
	"errors"
	"hash/maphash"
	"strings"
	"sync/atomic"

	"github.com/pdrun/pdrun/kernel/internal/fn"
)

// parsedSpec is a spec made ready to draw from. It never changes, so fibers may share it.
type parsedSpec struct {
	text   string
	values []string
	table  *aliasTable
}

// specCache keeps recent specs, since a spec on a wire seldom takes more than a few values.
type specCache struct {
	seed  maphash.Seed
	slots [64]atomic.Pointer[parsedSpec]
}

func dynamicSelect(*fn.Call) (fn.Body, error) {
	return fn.TryText2((&specCache{seed: maphash.MakeSeed()}).appendDraw), nil
}

func (s *specCache) appendDraw(dst []byte, selector uint64, text string) ([]byte, error) {
	slot := &s.slots[maphash.String(s.seed, text)%uint64(len(s.slots))]
	spec := slot.Load()
	if spec == nil || spec.text != text {
		text = strings.Clone(text) // An argument is good only during the call.
		c, err := parseChoices(text)
		if errors.Is(err, errNoChoices) {
			return dst, nil
		}
		if err != nil {
			return nil, err
		}
		spec = &parsedSpec{text: text, values: c.values, table: newAliasTable(c, c.positions())}
		slot.Store(spec)
	}
	return append(dst, spec.values[spec.table.draw(selector)]...), nil
}
