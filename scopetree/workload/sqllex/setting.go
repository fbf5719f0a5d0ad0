package sqllex

import (
	"regexp"
	"slices"
)

var (
	setting = regexp.MustCompile(`^(SET|USE|SELECT SET_CONFIG) `)
	// otherSet matches a SET whose effect is on a transaction, a statement, an account or the whole server.
	otherSet = regexp.MustCompile(`^SET (@ ?@ ?)?(LOCAL|TRANSACTION|CONSTRAINTS|STATEMENT|PASSWORD|DEFAULT|GLOBAL|PERSIST|PERSIST_ONLY)[ .]`)
)

// LeavesSetting reports whether some SQL changes a setting of its connection, and runs nothing else afterwards. The setting
// can then be meant only for other SQL.
func (d *Dialect) LeavesSetting(sql string) bool {
	sets := func(command string) bool { return setting.MatchString(command) && !otherSet.MatchString(command) }
	commands := d.commands(sql)
	first := slices.IndexFunc(commands, sets)
	return first >= 0 && !slices.ContainsFunc(commands[first:], func(command string) bool { return !sets(command) })
}
