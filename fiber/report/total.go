package report

// Total is all the executions of an op, up to the last tick of each. Past the first 500 ops, the three names are
// "(other)"; so is the name of an error, past the first 2,000 among all ops.
type Total struct {
	Workload, Phase, Op string
	// Count is the ops that ran, failed ones included. Errors has missed ops too.
	Count uint64
	// Retries is the attempts after each op's first.
	Retries           uint64
	Errors            map[string]uint64
	Response, Service Buckets
}

// Buckets are times in seconds.
type Buckets struct {
	Sum float64
	// AtMost counts the times up to each of a fixed set of bounds.
	AtMost map[float64]uint64
}
