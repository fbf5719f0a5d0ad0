package library

func filesSamples() samples { return samples{} }
