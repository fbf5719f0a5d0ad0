package library

func patternSamples() samples {

	return samples{
		"regex_match": {with("^a.*")},
	}
}
