package library

func realdataSamples() samples {
	return samples{
		"person_name":          {with()},
		"person_first_name":    {with()},
		"person_last_name":     {with()},
		"person_email":         {with()},
		"person_unique_email":  {with()},
		"person_work_email":    {with()},
		"company_name":         {with()},
		"company_domain":       {with()},
		"address_street":       {with()},
		"address_postcode":     {with()},
		"address_city":         {with()},
		"address_region":       {with()},
		"address_region_code":  {with()},
		"phone_number":         {with()},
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
