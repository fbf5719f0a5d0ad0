package library

func realdataSamples() samples { return samples{} }
