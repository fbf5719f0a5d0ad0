package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

const version = 1

type document struct {
	Version int `json:"version"`
	Report
}

// WriteJSON writes the report in the form that [ReadJSON] reads.
func (r *Report) WriteJSON(w io.Writer) error {
	doc := document{version, *r}
	if doc.Phases == nil {
		doc.Phases = []*Phase{}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(doc)
}

// ReadJSON reads a report of version 1. It ignores fields that it does not know.
func ReadJSON(r io.Reader) (*Report, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	var doc document
	err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &doc)
	switch {
	case doc.Version != 0 && doc.Version != version:
		return nil, fmt.Errorf("the report has version %d, and this pdrun reads version %d", doc.Version, version)
	case err != nil:
		return nil, fmt.Errorf("not a pdrun report: %w", err)
	case doc.Version == 0:
		return nil, errors.New("not a pdrun report: it has no version")
	case slices.Contains(doc.Phases, nil):
		return nil, errors.New("not a pdrun report: a phase is null")
	}
	return &doc.Report, nil
}

// MarshalJSON keeps the order, and writes a value that reads as a number as one.
func (c Coords) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, coord := range c {
		if i > 0 {
			out = append(out, ',')
		}
		name, _ := json.Marshal(coord.Name) // A string always encodes.
		value, err := json.Marshal(json.Number(coord.Value))
		if err != nil || coord.Value == "" {
			value, _ = json.Marshal(coord.Value)
		}
		out = fmt.Appendf(out, "%s:%s", name, value)
	}
	return append(out, '}'), nil
}

// UnmarshalJSON keeps the order, and every digit of a number.
func (c *Coords) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, err := decoder.Token(); err != nil || open != nil && open != json.Delim('{') {
		return errors.New("coords must be an object")
	}
	for *c = nil; decoder.More(); {
		name, err := decoder.Token()
		if err != nil {
			return err
		}
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return err
		}
		coord := Coord{Name: fmt.Sprint(name)}
		if json.Unmarshal(raw, &coord.Value) != nil {
			coord.Value = string(raw)
		}
		*c = append(*c, coord)
	}
	return nil
}
