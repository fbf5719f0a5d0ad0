package library

func ambientSamples() samples {
	return samples{
		"env":     {with("PDRUN_NEVER_SET").refused("not set")},
		"env_or":  {with("PDRUN_NEVER_SET", "x")},
		"tmp_dir": {with()},
	}
}
