package library

func ambientSamples() samples { return samples{} }
