package library

func filesSamples() samples {
	const csv, jsonl = "files/testdata/people.csv", "files/testdata/people.jsonl"
	return samples{
		"csv_field": {
			with(csv, "name", "", ""), with(csv, "3", ",", "1.."), with(csv, "9", "", "").refused("the positions are"),
			with(csv, "names", "", "").refused("did you mean 'name'?"),
		},
		"csv_row":         {with(csv, "", "")},
		"csv_row_count":   {with(csv, "", ""), with("files", "", "").refused("not a regular file")},
		"jsonl_field":     {with(jsonl, "user.tags.0"), with(csv, "id").refused("line 1: bad JSON")},
		"jsonl_row":       {with(jsonl)},
		"jsonl_row_count": {with(jsonl)},
		"file_line_at":    {with(csv), with("absent.txt").refused("does not exist")},
	}
}
