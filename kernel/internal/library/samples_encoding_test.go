package library

func encodingSamples() samples { return samples{} }
