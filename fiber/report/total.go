package report

// Total adds up an op over all the executions of its phase. It moves once a second, and when a phase ends. A runtime
// keeps 500 ops apart, and adds up the rest in a Total whose three names are "(other)". Likewise, errors past the first
// 2,000 names among all ops count as "(other)".
type Total struct {
	Workload, Phase, Op string
	// Count is the ops that ran, failed ones included. Errors has missed ops too.
	Count uint64
	// Retries is the attempts after each op's first, and Polls the times that a poll repeated one.
	Retries, Polls    uint64
	Traffic           Traffic
	Errors            map[string]uint64
	Response, Service Buckets
	// Gauges have no Bins or Cell, and their Last is the latest to arrive. A phase's own are in a Total that has nothing else, and no Op.
	Gauges []Gauge
}

// Buckets are times in seconds.
type Buckets struct {
	Sum float64
	// AtMost counts the times up to each of a fixed set of bounds.
	AtMost map[float64]uint64
}
