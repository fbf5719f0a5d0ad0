package library

func diagnosticSamples() samples { return samples{} }
