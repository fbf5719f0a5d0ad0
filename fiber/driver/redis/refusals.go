package redis

import (
	"regexp"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/scopetree/workload"
)

var oneWord = regexp.MustCompile(`^[\w.:-]+$`)

// commandName refuses a command that would change the connection, which all the ops of a fiber share, or that does not
// have exactly one reply. So that it can, no wire may name a command.
func commandName(words []workload.Field) (string, error) {
	name, err := word(words[0])
	if err != nil {
		return "", err
	}
	full := name
	if len(words) > 1 && (name == "CLIENT" || name == "SCRIPT") {
		second, err := word(words[1])
		if err != nil {
			return "", err
		}
		full += " " + second
	}
	if why := whyRefused(full); why != "" {
		return "", driver.Errorf(words[0].Offset, "%s cannot be sent: %s", full, why)
	}
	return name, nil
}

func word(f workload.Field) (string, error) {
	text, ok := literal(f)
	if !ok || !oneWord.MatchString(text) {
		return "", driver.Errorf(f.Offset, `a command's name must be one word with no wires, and each argument an item of its own, as in [GET, "k:{id}"]`)
	}
	return strings.ToUpper(text), nil
}

func whyRefused(name string) string {
	switch name {
	case "SELECT":
		return "name the database in 'url', as in redis://host/2; an op's 'params' may give its own"
	case "AUTH", "HELLO":
		return "give the user, the password and the protocol in 'url'"
	case "SUBSCRIBE", "PSUBSCRIBE", "SSUBSCRIBE", "UNSUBSCRIBE", "PUNSUBSCRIBE", "SUNSUBSCRIBE", "MONITOR", "SYNC", "PSYNC", "REPLCONF",
		"CLIENT REPLY", "SCRIPT DEBUG":
		return "an op needs exactly one reply to each command"
	case "WATCH", "UNWATCH", "DISCARD":
		return "a transaction is one 'pipeline', from MULTI to EXEC; to decide on what it reads, use EVAL"
	case "QUIT", "RESET", "READONLY", "READWRITE", "ASKING",
		"CLIENT TRACKING", "CLIENT CACHING", "CLIENT SETNAME", "CLIENT NO-EVICT", "CLIENT NO-TOUCH", "CLIENT MAINT_NOTIFICATIONS":
		return "it would change the connection for whichever ops came next on that fiber"
	default:
		return ""
	}
}

// checkTransactions sees to it that no op leaves its connection within a MULTI.
func checkTransactions(commands []command) error {
	const how = "a transaction is one 'pipeline' that has [MULTI], its commands, and then [EXEC]"
	var open *command
	for _, c := range commands {
		switch {
		case c.name != "MULTI" && c.name != "EXEC":
		case len(c.arguments) > 0 || (c.name == "MULTI") != (open == nil):
			return driver.Errorf(c.offset, "this %s is out of place: %s", c.name, how)
		case open == nil:
			open = &c
		default:
			open = nil
		}
	}
	if open != nil {
		return driver.Errorf(open.offset, "this MULTI has no EXEC: %s", how)
	}
	return nil
}
