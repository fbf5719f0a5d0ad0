package text

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func str(s string) value.Value { return value.OfStr(s) }

func u64(x uint64) value.Value { return value.OfU64(x) }

func call(name string, consts ...value.Value) calltest.Call {
	return calltest.Of(Family(), name, consts...)
}

func hashes(rows int) *value.Column {
	return calltest.Column(rows, func(i uint64) value.Value {
		if i < 3 {
			return u64(i - 1)
		}
		return u64(simd.HashWord(i))
	})
}

func TestPrintf(t *testing.T) {
	args := []value.Value{u64(27), value.OfF64(-1.5), str("é"), value.OfBool(true)}
	for format, want := range map[string]string{
		"{} {} {} {}":               "27 -1.5 é true",
		"{:04X}|{:08.2}|{:03}|{:7}": "001B|-0001.50|  é|true",
		"{{{:b}}} a}b{}{}{:}":       "{11011} a}b-1.5étrue",
		"{:.2} {:.1} {:<2}|{}":      "27 -1.5 é |true",
	} {
		assert.Equal(t, want, call("printf", str(format)).Text(t, args...), format)
	}
	assert.Equal(t, "{27}-1.5{}", calltest.Call{Decl: Interpolation([]string{"{", "}", "{}"})}.Text(t, args[:2]...))
}

func TestValues(t *testing.T) {
	last := u64(math.MaxUint64 - 1)
	assert.Equal(t, "poelfistpshe", call("char_buf", str("")).Text(t, last, u64(12)))
	assert.Equal(t, "öüä-ö", call("char_buf", str("äöü-")).Text(t, last, u64(5)))
	assert.Equal(t, "axa", call("combinations", str("a-z;x;;a-")).Text(t, u64(0)))
	assert.Equal(t, strings.Repeat("A", 15), call("combinations", str(strings.Repeat("A-Z;", 15))).Text(t, u64(math.MaxUint64)))
	assert.Equal(t, "a70916e0-3b01-496e-a611-8ca899f90167", call("hashed_uuid").Text(t, u64(5755718)))
	assert.Equal(t, "3941β9", call("char_image_extract", str("0-9α-γ"), u64(40), u64(6), u64(0)).Text(t, last))
	assert.Equal(t, "xx", call("char_image_extract", str("x"), u64(2), u64(2), u64(0)).Text(t, last))
	assert.Equal(t, "0o11", call("format_u64", u64(8)).Text(t, u64(9)))
	assert.Equal(t, "9", call("format_u64", u64(10)).Text(t, u64(9)))
	assert.Equal(t, "0", call("format_f64", u64(0)).Text(t, value.OfF64(-0.5)))
	assert.Equal(t, "009", call("zero_pad_u64", u64(3)).Text(t, u64(9)))
	assert.Equal(t, "a2", call("str_concat").Text(t, str("a"), value.OfF64(2)))
}

func TestRefusals(t *testing.T) {
	huge := u64(math.MaxUint64)
	for _, c := range []calltest.Call{
		call("char_buf", str("a")), call("zero_pad_u64", huge), call("format_f64", huge),
		call("printf", str("{:99999999999999999999}")), call("char_image_extract", str("a"), huge, huge, huge),
	} {
		_, err := c.Try(huge, huge)
		assert.ErrorIs(t, err, value.ErrTooLarge, c.Decl.Name)
	}
	for cause, c := range map[string]calltest.Call{
		"more placeholders": call("printf", str("{}{}")),
		"{{ for a brace":    call("printf", str("open {:5x")),
		"set is empty":      call("char_image_extract", str(""), u64(9), u64(1), u64(0)),
		"at least 1":        call("char_image_extract", str("a"), u64(0), u64(1), u64(0)),
	} {
		_, err := c.Try(u64(1))
		assert.ErrorContains(t, err, cause)
	}
}

func TestColumnsAgreeWithRows(t *testing.T) {
	for _, rows := range []int{1, 16, 101} {
		in := hashes(rows)
		call("hashed_uuid").Agree(t, in)
		for _, pattern := range []string{"", "A-Z;A-Z;-;0-9;0-9;0-9;0-9", "z;-;a;z;-;a;z;-;a;01;!-~", "α-δ;0-9"} {
			call("combinations", str(pattern)).Agree(t, in)
		}
		for _, set := range []string{"a-z", "x", "0-9a-f", "!-~", "!-~!-B", "01", "!-~!-~"} {
			call("char_image_extract", str(set+"é"), u64(50), u64(7), u64(1)).Agree(t, in)
			for _, length := range []func(uint64) uint64{
				func(uint64) uint64 { return 0 },
				func(i uint64) uint64 { return i % 20 },
				func(i uint64) uint64 { return 300 >> i },
			} {
				call("char_buf", str(set)).Agree(t, in, calltest.Column(rows, func(i uint64) value.Value { return u64(length(i)) }))
			}
		}
	}
}

func BenchmarkColumns(b *testing.B) {
	in := hashes(512)
	call("hashed_uuid").Bench(b, in)
	call("combinations", str("A-Z;A-Z;-;0-9;0-9;0-9;0-9")).Bench(b, in)
	call("char_buf", str("a-z")).Bench(b, in, calltest.Column(512, func(i uint64) value.Value { return u64(5 + simd.HashWord(i)%6) }))
}

func TestEverySetSizeDrawsAsThePortableCodeDoes(t *testing.T) {
	seeds := hashes(64).Words
	var set []byte
	for size := range 130 {
		set = append(set, byte(size%128))
		var letters, states [2][64]uint64
		for i, draw := range []drawFunc{newDraw(string(set)), newDrawGo(string(set))} {
			copy(states[i][:], seeds)
			draw(letters[i][:], states[i][:], 8)
		}
		assert.Equal(t, letters[1], letters[0], len(set))
		assert.Equal(t, states[1], states[0], len(set))
	}
}
