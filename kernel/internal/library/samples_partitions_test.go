package library

func partitionsSamples() samples { return samples{"partitions": {with(100)}} }
