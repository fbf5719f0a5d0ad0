package library

func weightedSamples() samples {

	return samples{
		"fixed_values_str": {with("a", "", "ccc")},
		"one_of":           {with("new", "sale", "rare")},
		"one_of_weighted":  {with("a:70,b:15,c:15")},
		"weighted_strings": {with("free:80;plus:15;team:5")},
		"weighted_u64":     {with("1:70;2:18;10:1")},
		"dist_zipf":        {with(2000, 0.9)},
	}
}
