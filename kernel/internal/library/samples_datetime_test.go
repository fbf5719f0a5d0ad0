package library

func datetimeSamples() samples { return samples{} }
