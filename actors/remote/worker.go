package remote

import "errors"

// Worker runs shares of phases for one coordinator at a time.
type Worker struct{}

// Listen starts a worker.
func Listen(WorkerConfig) (*Worker, error) { return nil, errors.ErrUnsupported }

// Addr is the address that the worker listens on.
func (*Worker) Addr() string { return "" }

// Close stops the worker.
func (*Worker) Close() error { return nil }
