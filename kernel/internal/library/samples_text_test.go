package library

import "github.com/pdrun/pdrun/kernel/internal/value"

func textSamples() samples {
	return samples{
		"hashed_line_to_string": {with("a\n\nbc\r\nd"), with("\n").refused("no lines")},
		"printf":                {with("ORD-{:010}").on(value.U64), with("{}.{:02} {} {}").on(value.U64, value.U64, value.Str, value.F64)},
		"str_concat":            {with().on(value.Str, value.U64, value.F64, value.Bool)},
		"format_u64":            {with(2), with(10), with(16), with(36).refused("radix")},
		"format_f64":            {with(0), with(2)},
		"zero_pad_u64":          {with(0), with(10), with(30)},
		"len":                   {with().on(value.Str), with().on(value.Bytes), with().on(value.VecF32)},
		"const_str":             {with("text")},
		"char_buf":              {with("a-z").small(40), with("a-cé").small(40), with("a-z_-.").refused("backward")},
		"combinations":          {with("A-Z;A-Z;-;0-9;0-9")},
		"char_image_extract":    {with("a-z", 100, 12, 0), with("a-z", 10, 12, 0).refused("does not fit")},
	}
}
