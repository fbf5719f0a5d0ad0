package library

func registersSamples() samples { return samples{} }
