package sqlop

import (
	"github.com/pdrun/pdrun/fiber/driver"
)

// AppendString appends text as a JSON string.
func AppendString[T string | []byte](dst []byte, text T) []byte {
	return append(driver.EscapeJSON(append(append(dst, '"'), text...), len(dst)+1), '"')
}

// AppendRow adds an object to a body that has the opening bracket of its array, and perhaps other rows.
func AppendRow(body []byte, columns []string, appendCell func(dst []byte, column int) []byte) []byte {
	if len(body) > 1 {
		body = append(body, ',')
	}
	body = append(body, '{')
	for i, name := range columns {
		if i > 0 {
			body = append(body, ',')
		}
		body = appendCell(append(AppendString(body, name), ':'), i)
	}
	return append(body, '}')
}
