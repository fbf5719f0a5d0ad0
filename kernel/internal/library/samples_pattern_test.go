package library

func patternSamples() samples {
	return samples{
		"pattern_match": {with("a*"), with("a|abc"), with("(").refused("missing closing")},
		"regex_extract": {with("a(b)?")},
		"regex_replace": {with("a(b)?", "<$1>")},
		"matches":       {with("a")},
		"regex_match":   {with("^a.*")},
	}
}
