package jsontext

// fewMembers is the most members that are merged without allocating.
const fewMembers = 32

type member struct{ key, text string }

// AppendMerged appends one object with the members of all the given canonical objects. A repeated key keeps its
// first place and takes the last value. Values that are not objects are skipped.
func AppendMerged(dst []byte, objects ...string) []byte {
	var room [fewMembers]member
	members := room[:0]
	var later map[string]int // The places of the members after the first few.
	for _, object := range objects {
		for key, text := range Members(object) {
			if i, ok := place(members, later, key); ok {
				members[i].text = text
				continue
			}
			if len(members) == fewMembers {
				later = map[string]int{}
			}
			if later != nil {
				later[key] = len(members)
			}
			members = append(members, member{key, text})
		}
	}
	dst = append(dst, '{')
	for i, m := range members {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(append(append(dst, m.key...), ':'), m.text...)
	}
	return append(dst, '}')
}

func place(members []member, later map[string]int, key string) (int, bool) {
	for i := range min(len(members), fewMembers) {
		if members[i].key == key {
			return i, true
		}
	}
	i, ok := later[key]
	return i, ok
}
