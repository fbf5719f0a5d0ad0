package sqlop

import (
	"regexp"
	"strings"
)

var sortKeyEnd = regexp.MustCompile(`(?i)^\s*(?:$|[,;)]|(?:asc|desc|using|nulls|limit|offset|fetch|for|having|window|order|union|intersect|except)\b)`)

// sortKeys follows SQL token by token, to tell where a key of an ORDER BY, a GROUP BY or a DISTINCT ON starts.
type sortKeys struct {
	// inList says that the next token is within such a list, and around has the same for each bracket that is open.
	inList bool
	around []bool
	// last has the two tokens before, in lower case, the later one first.
	last [2]string
}

// pass takes a token that is neither blank nor a comment.
func (k *sortKeys) pass(token string) {
	switch token = strings.ToLower(token); token {
	case "(", "[":
		k.around, k.inList = append(k.around, k.inList), k.last == [2]string{"on", "distinct"}
	case ")", "]":
		if n := len(k.around); n > 0 {
			k.around, k.inList = k.around[:n-1], k.around[n-1]
		}
	case "by":
		k.inList = k.last[0] == "order" || k.last[0] == "group"
	case ";", "select", "values", "returning", "set":
		k.inList = false
	}
	k.last = [2]string{token, k.last[0]}
}

// isKey reports whether the next token is a whole key. Rest is the text after it.
func (k *sortKeys) isKey(rest string) bool {
	return k.inList && (k.last[0] == "by" || k.last[0] == "," || k.last[0] == "(") && sortKeyEnd.MatchString(rest)
}
