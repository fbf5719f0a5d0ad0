package library

func realdataSamples() samples {
	return samples{
		"first_names":          {with()},
		"first_names_male":     {with()},
		"full_names":           {with()},
		"country_codes":        {with()},
		"country_names":        {with()},
		"nationalities":        {with()},
		"state_codes":          {with()},
		"hashed_lorem_extract": {with(0, 0), with(10, 200), with(50, 3).refused("min_len"), with(100_000, 200_000).refused("min_len")},
	}
}
