package link

import "github.com/pdrun/pdrun/kernel/internal/adapt"

// ParseTime reads text as "as timestamp" does, and gives microseconds since 1970.
func ParseTime(text string) (int64, error) { return adapt.ParseTime(text) }
