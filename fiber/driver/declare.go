package driver

import (
	"errors"
	"maps"

	"github.com/pdrun/pdrun/scopetree/workload"
)

// Declarer is a driver that declares its settings, its fields and what it can do.
type Declarer interface {
	Declare() workload.Declaration
}

// DeclarationOf gives what a driver declares. One that is only a [Checker] declares its settings.
func DeclarationOf(d Driver) workload.Declaration {
	switch d := d.(type) {
	case Declarer:
		return d.Declare()
	case Checker:
		return workload.Declaration{Settings: d.Settings()}
	default:
		return workload.Declaration{}
	}
}

// Declarations gives that of each driver, for [workload.Options].
func Declarations(drivers map[string]Driver) map[string]workload.Declaration {
	declarations := map[string]workload.Declaration{}
	for name, d := range drivers {
		declarations[name] = DeclarationOf(d)
	}
	return declarations
}

// Adapters names the settings of each driver, for [workload.Options]. It is all that drivers need if none is a [Declarer].
func Adapters(drivers map[string]Driver) map[string][]string {
	adapters := map[string][]string{}
	for name, d := range drivers {
		adapters[name] = DeclarationOf(d).Settings
	}
	return adapters
}

// RunStarter is a driver with something that lasts for one run, such as a file that all its phases write.
type RunStarter interface {
	// StartRun gives the driver that one run uses in its place. The run calls end when its last session has closed, and
	// returns the error. Completed is false if the run failed or was interrupted, or only checked its ops.
	StartRun() (d Driver, end func(completed bool) error)
}

// StartRun gives the drivers that one run uses, and a function that ends the run for each [RunStarter] among them.
func StartRun(drivers map[string]Driver) (_ map[string]Driver, end func(completed bool) error) {
	var ends []func(bool) error
	drivers = maps.Clone(drivers)
	for name, d := range drivers {
		if starter, ok := d.(RunStarter); ok {
			drivers[name], end = starter.StartRun()
			ends = append(ends, end)
		}
	}
	return drivers, func(completed bool) (err error) {
		for _, end := range ends {
			err = errors.Join(err, end(completed))
		}
		return err
	}
}
