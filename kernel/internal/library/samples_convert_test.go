package library

func convertSamples() samples { return samples{} }
