package report

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const version = 1

type document struct {
	Version int `json:"version"`
	// Checksum is set in a part, whose figures go into another report's verdict.
	Checksum string `json:"checksum,omitempty"`
	Report
}

// WriteJSON writes the report in the form that [ReadJSON] reads.
func (r *Report) WriteJSON(w io.Writer) error {
	if r.Shard == nil {
		return r.writeDocument(w, "")
	}
	const placeholder = "(checksum)" // It comes before any text of the user's.
	var text bytes.Buffer
	if err := r.writeDocument(&text, placeholder); err != nil {
		return err
	}
	_, err := w.Write(bytes.Replace(text.Bytes(), []byte(placeholder), []byte(checksum(text.Bytes())), 1))
	return err
}

// checksum is the digest of what a document says besides its checksum. It does not depend on the spelling of the JSON,
// nor on which fields this release knows.
func checksum(text []byte) string {
	var content map[string]any
	_ = json.Unmarshal(text, &content) // It is valid, and a number that no float holds is left out each time.
	delete(content, "checksum")
	digest := sha256.New()
	_ = json.NewEncoder(digest).Encode(content) // What was decoded can be encoded.
	return hex.EncodeToString(digest.Sum(nil))
}

func (r *Report) writeDocument(w io.Writer, checksum string) error {
	// Ops are most of a large report, and an encoder holds several copies of its text. So the report is encoded without
	// them, and each is then encoded by itself in its place.
	doc := document{version, checksum, *r}
	doc.Phases = make([]*Phase, len(r.Phases))
	for i, p := range r.Phases {
		bare := *p
		bare.Ops = []Op{}
		doc.Phases[i] = &bare
	}
	var text bytes.Buffer
	if err := newEncoder(&text, "").Encode(doc); err != nil {
		return err
	}
	out := bufio.NewWriter(w) // It keeps its first error for Flush.
	for i, part := range bytes.SplitAfter(text.Bytes(), []byte("\n"+phaseIndent+`"ops": [`)) {
		_, _ = out.Write(part)
		if i < len(r.Phases) {
			if err := writeOps(out, r.Phases[i].Ops); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// phaseIndent stands before the fields of a phase, and of nothing else.
const phaseIndent = "      "

func newEncoder(w io.Writer, prefix string) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetIndent(prefix, "  ")
	encoder.SetEscapeHTML(false)
	return encoder
}

// writeOps writes what stands between the brackets of a phase's ops.
func writeOps(out *bufio.Writer, ops []Op) error {
	const opIndent = phaseIndent + "  "
	var text bytes.Buffer
	encoder := newEncoder(&text, opIndent)
	for i := range ops {
		text.WriteString("\n" + opIndent)
		if err := encoder.Encode(&ops[i]); err != nil {
			return err
		}
		text.Truncate(text.Len() - len("\n"))
		if i < len(ops)-1 {
			text.WriteString(",")
		} else {
			text.WriteString("\n" + phaseIndent)
		}
		if _, err := text.WriteTo(out); err != nil {
			return err
		}
	}
	return nil
}

// ReadJSON reads a report of version 1. It ignores fields that it does not know, and refuses a part that was edited.
func ReadJSON(r io.Reader) (*Report, error) {
	data, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	var doc document
	err = json.Unmarshal(data, &doc)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d: %w", 1+bytes.Count(data[:bad.Offset], []byte("\n")), err)
	}
	switch {
	case doc.Version != 0 && doc.Version != version:
		return nil, fmt.Errorf("the report has version %d, and this pdrun reads version %d", doc.Version, version)
	case err != nil:
		return nil, fmt.Errorf("not a pdrun report: %w", err)
	case doc.Version == 0:
		return nil, errors.New("not a pdrun report: it has no version")
	case doc.Phases == nil:
		return nil, errors.New("not a pdrun report: it has no list of phases")
	case slices.Contains(doc.Phases, nil):
		return nil, errors.New("not a pdrun report: a phase is null")
	case (doc.Shard != nil || doc.Checksum != "") && doc.Checksum != checksum(data):
		return nil, errors.New("the part was changed after its shard wrote it: its checksum does not match")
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
