package library

func partitionsSamples() samples { return samples{} }
