package tableload

import "slices"

// InKeyOrder groups the tables that refer to one another, and puts each group after those that it refers to. Parents gives
// those of the tables that one refers to. It is Tarjan's algorithm for strongly connected components.
func InKeyOrder[T comparable](tables []T, parents func(T) []T) (groups [][]T) {
	var stack []T
	// lowest is the lowest place in the stack that a table reaches. Once the table is grouped, it is past every place.
	lowest := map[T]int{}
	var visit func(t T) int
	visit = func(t T) int {
		if low, seen := lowest[t]; seen {
			return low
		}
		place := len(stack)
		stack, lowest[t] = append(stack, t), place
		for _, parent := range parents(t) {
			low := visit(parent)
			lowest[t] = min(lowest[t], low)
		}
		if lowest[t] == place {
			groups = append(groups, slices.Clone(stack[place:]))
			for _, member := range stack[place:] {
				lowest[member] = len(tables)
			}
			stack = stack[:place]
		}
		return lowest[t]
	}
	for _, t := range tables {
		visit(t)
	}
	return groups
}
