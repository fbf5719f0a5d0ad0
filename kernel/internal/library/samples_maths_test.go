package library

func mathsSamples() samples { return samples{} }
