package diagnostic

import (
	"errors"
	"fmt"
	"math"
	"os"
	"sync"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/libm"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/link/runfiles"
)

// maxWindow limits a window, whose transform takes time in the square of its size.
const maxWindow = 1 << 16

// analyzer gathers the samples of one call of fft_analyze, from all fibers.
type analyzer struct {
	path string
	// file is nil unless the program is part of a run that looks after its files.
	file *runfiles.Output

	mu      sync.Mutex
	samples []float64
	started bool
}

func analyze(c *fn.Call) (fn.Body, error) {
	if c.External.Sealed() {
		return fn.Body{}, errors.New("it writes a file, which a program sent from another process may not do")
	}
	if c.U64(1) > maxWindow {
		return fn.Body{}, fmt.Errorf("the window size %d is past the limit of %d", c.U64(1), maxWindow)
	}
	a := &analyzer{path: c.Str(0), samples: make([]float64, 0, max(c.U64(1), 2))}
	if files := c.External.Files(); files != nil {
		var err error
		if a.file, err = files.Output(fmt.Sprintf("the fft_analyze of '%s' to", c.Wire), a.path); err != nil {
			return fn.Body{}, err
		}
	}
	return fn.Try1(a.add).Sized(8 * cap(a.samples)), nil
}

func (a *analyzer) add(x float64) (waiting uint64, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	waiting = uint64(len(a.samples))
	if a.samples = append(a.samples, x); len(a.samples) == cap(a.samples) {
		err = a.write(spectrumLine(a.samples))
		a.samples = a.samples[:0]
	}
	return waiting, err
}

// write is the only place that touches the file. It is made for the first line, so compiling changes nothing.
func (a *analyzer) write(line []byte) error {
	if a.file != nil {
		_, err := a.file.Write(line)
		return err
	}
	mode := os.O_TRUNC
	if a.started {
		mode = os.O_APPEND
	}
	file, err := os.OpenFile(a.path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if err != nil {
		return err
	}
	a.started = true
	_, err = file.Write(line)
	return errors.Join(err, file.Close())
}

func spectrumLine(samples []float64) []byte {
	magnitudes, phases := spectrum(samples)
	line := fmt.Appendf(nil, `{"window_size":%d,"magnitudes":`, len(samples))
	line = append(value.AppendJSON(line, vector(magnitudes)), `,"phases":`...)
	line = append(value.AppendJSON(line, vector(phases)), `,"dc":`...)
	line = append(value.AppendJSONFloat(line, magnitudes[0]), `,"fundamental":`...)
	return append(value.AppendJSONFloat(line, magnitudes[1]), "}\n"...)
}

func vector(elements []float64) value.Value {
	span, lanes := value.AppendLanes[float64](nil, len(elements))
	copy(lanes, elements)
	return value.Value{Type: value.VecF64, Span: value.View(span)}
}

// spectrum is the discrete Fourier transform up to half the sampling rate, with magnitudes divided by the window size.
func spectrum(samples []float64) (magnitudes, phases []float64) {
	n := len(samples)
	sines, cosines := make([]float64, n), make([]float64, n)
	for i := range n {
		angle := -2 * math.Pi * float64(i) / float64(n)
		sines[i], cosines[i] = libm.Sin(angle), libm.Cos(angle)
	}
	for k := range n/2 + 1 {
		var re, im float64
		turn := 0
		for _, x := range samples {
			re, im = re+float64(x*cosines[turn]), im+float64(x*sines[turn])
			if turn += k; turn >= n {
				turn -= n
			}
		}
		magnitudes = append(magnitudes, math.Sqrt(float64(re*re)+float64(im*im))/float64(n))
		phases = append(phases, libm.Atan2(im, re))
	}
	return magnitudes, phases
}
