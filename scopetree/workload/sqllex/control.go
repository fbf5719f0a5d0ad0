package sqllex

import (
	"slices"
	"strings"
)

// Control is what the commands of some SQL do to transactions. Each field has the first words of a command, or is empty.
type Control struct {
	// Bound is the first command that begins or ends a transaction.
	Bound string
	// Stray is a command that makes sense only if other SQL follows or has gone before on the same connection: one that
	// leaves a transaction open, or one that stands alone and works on an open transaction.
	Stray string
}

// Control finds the commands that steer a transaction, in the spellings of standard SQL, PostgreSQL and MySQL.
func (d *Dialect) Control(sql string) (c Control) {
	commands := d.commands(sql)
	for _, words := range commands {
		starts := func(prefixes ...string) string {
			i := slices.IndexFunc(prefixes, func(p string) bool { return strings.HasPrefix(words, p+" ") })
			if i < 0 {
				return ""
			}
			return prefixes[i]
		}
		begins, ends := starts("BEGIN", "START TRANSACTION"), starts("COMMIT", "END", "ROLLBACK", "ABORT", "PREPARE TRANSACTION")
		within := starts("SAVEPOINT", "RELEASE", "SET TRANSACTION", "ROLLBACK TO", "ROLLBACK WORK TO", "ROLLBACK TRANSACTION TO")
		bound := begins + ends
		switch {
		case d.ImplicitCommits && starts("BEGIN NOT ATOMIC", "CREATE TEMPORARY", "CREATE OR REPLACE TEMPORARY", "DROP TEMPORARY") != "":
			continue
		case d.ImplicitCommits && starts(commitsImplicitly()...) != "":
			bound = starts(commitsImplicitly()...)
		case d.ImplicitCommits && starts("LOCK", "XA START", "XA BEGIN") != "":
			bound = starts("LOCK", "XA")
			c.Stray = bound
		case d.ImplicitCommits && starts("UNLOCK", "XA COMMIT", "XA ROLLBACK") != "":
			bound, c.Stray = starts("UNLOCK", "XA"), ""
		case starts("COMMIT PREPARED", "ROLLBACK PREPARED", "PREPARE TRANSACTION AS", "PREPARE TRANSACTION (") != "":
			continue
		case within != "":
			if bound = ""; len(commands) == 1 {
				c.Stray = within
			}
		case begins != "", ends != "" && (len(commands) == 1 || strings.Contains(words, " AND CHAIN ")):
			c.Stray = bound
		case ends != "":
			c.Stray = ""
		}
		if c.Bound == "" {
			c.Bound = bound
		}
	}
	return c
}

// commitsImplicitly follows MySQL's manual, "Statements That Cause an Implicit Commit".
func commitsImplicitly() []string {
	return []string{
		"CREATE", "ALTER", "DROP", "RENAME", "TRUNCATE", "GRANT", "REVOKE", "SET PASSWORD", "ANALYZE TABLE", "ANALYZE LOCAL",
		"ANALYZE NO_WRITE_TO_BINLOG", "CHECK", "OPTIMIZE", "REPAIR", "FLUSH", "RESET", "CACHE", "LOAD INDEX", "INSTALL", "UNINSTALL",
		"CHANGE", "START SLAVE", "START REPLICA", "STOP",
	}
}

// commands gives the first few tokens of each command, in upper case, with a space after each. The body of a function
// that is written BEGIN ATOMIC ... END is part of the command that defines it. So is all that follows the start of a block.
func (d *Dialect) commands(sql string) (commands []string) {
	const enough = 5
	var previous string
	for seen, inBody := 0, false; sql != ""; {
		t, _ := d.Scan(sql) // Whoever runs the SQL reports a quote that is never closed.
		if sql = sql[len(t.Text):]; t.Kind == Blank || t.Kind == Comment {
			continue
		}
		word := strings.ToUpper(t.Text)
		switch {
		case inBody:
			inBody = word != "END" || previous != ";" && previous != "ATOMIC"
		case word == ";":
			seen = 0
		case d.ImplicitCommits && seen > 0 && word == "BEGIN":
			return commands
		case d.ImplicitCommits && word == "ATOMIC" && previous == "NOT" && seen == 2:
			commands[len(commands)-1] += "ATOMIC "
			return commands
		case word == "ATOMIC" && previous == "BEGIN":
			inBody = true
		case seen == 0:
			commands, seen = append(commands, word+" "), 1
		case seen < enough:
			commands[len(commands)-1] += word + " "
			seen++
		}
		previous = word
	}
	return commands
}
