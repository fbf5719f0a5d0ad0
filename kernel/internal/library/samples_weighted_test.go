package library

func weightedSamples() samples {

	return samples{
		"fixed_values_str":        {with("a", "", "ccc")},
		"one_of":                  {with("new", "sale", "rare")},
		"one_of_weighted":         {with("a:70,b:15,c:15")},
		"weighted_strings":        {with("free:80;plus:15;team:5")},
		"weighted_u64":            {with("1:70;2:18;10:1")},
		"dist_zipf":               {with(2000, 0.9), with(-1, 0.9), with(0, 1.0).refused("at least 1")},
		"weighted_pick":           {with("1 : 70; 2:30"), with("1:1;2:0").refused("above 0")},
		"dynamic_weighted_select": {with()},
		"alias_sample":            {with(1.0, 0.0, 2.5), with(-1.0, 3.0).refused("0 or more"), with().refused("add up to 0")},
		"histribution":            {with("5 3, 2"), with("200:9 500:1"), with("1:2 3").refused("no weight")},
		"dist_uniform":            {with(-1.0, 3.0), with(3.0, -1.0), with(-1e308, 1e308).refused("not a finite f64")},
		"dist_normal":             {with(50.0, 10.0), with(0.0, -1.0).refused("stddev")},
		"icd_normal":              {with(0.0, 1.0)},
		"dist_exponential":        {with(0.5), with(0.0).refused("rate")},
		"icd_exponential":         {with(20.0)},
		"dist_pareto":             {with(1.0, 2.5), with(1.0, -2.0).refused("shape"), with(1.0, 0.001).refused("too large")},
		"dist_empirical":          {with("3 1,2;9"), with("1").refused("two numbers"), with("1 x").refused("not a finite number")},
		"zipf_rank": {
			with(1, 0.0), with(1_000_000_000_000, 0.99), with(10, 1e308), with(0, 1.0).refused("from 1 to"),
			with(1_000_000_000_001, 1.0).refused("from 1 to"), with(10, -1.0).refused("0 or more"),
		},
	}
}
