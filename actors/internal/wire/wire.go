// Package wire has the messages that pass between a coordinator and its workers, as wire.proto defines them.
package wire

//go:generate go run -C gen .

// Each converts a list to or from its form in a message. An empty list gives nil.
func Each[From, To any](list []From, convert func(From) To) (converted []To) {
	for _, item := range list {
		converted = append(converted, convert(item))
	}
	return converted
}
