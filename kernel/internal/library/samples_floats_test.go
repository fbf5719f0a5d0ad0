package library

func floatsSamples() samples {
	return samples{
		"f64_to_u64":   {{}},
		"trunc_u64":    {{}},
		"floor_to_u64": {{}},
		"ceil_to_u64":  {{}},
		"round_to_u64": {{}},
		"round_u64":    {{}},
		"round_to_i64": {{}},
		"inv_lerp":     {with(-3.5, 10.0), with(1.0, 1.0).refused("empty")},
		"scale_range":  {with(-3.5, 1e9), with(1.0, 0.0)},
		"clamp_f64":    {with(0.0, 2.5), with(1.0, 0.0)},
		"lerp":         {with(-3.5, 1e9), with(0.0, 0.0), with(-3.0, 0.1), with(-1e308, 1e308).refused("not a finite f64")},
		"remap":        {with(0.0, 10.0, -1.0, 1.0), with(2.0, 2.0, 0.0, 1.0).refused("empty")},
		"quantize":     {with(1.0), with(0.5), with(-0.3), with(0.01), with(1.0 / 3), with(0.0).refused("other than 0")},
		"discretize":   {with(100.0, 10), with(0.0, 10).refused("range"), with(1.0, 0).refused("bucket")},
	}
}
