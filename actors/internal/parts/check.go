package parts

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pdrun/pdrun/fiber/report"
)

// part is the report of a shard, and what errors call it.
type part struct {
	name string
	*report.Report
}

// ordered gives the parts by their index, if they are all the parts of one run and nothing else.
func ordered(named map[string]*report.Report) (all []part, _ error) {
	for _, name := range slices.Sorted(maps.Keys(named)) {
		switch r := named[name]; {
		case r != nil && r.Merged != nil:
			return nil, fmt.Errorf("%s is no part: it is the result of an earlier merge, so leave it out", name)
		case r == nil || r.Shard == nil:
			return nil, fmt.Errorf("%s is no part: its run was not a shard", name)
		case r.Shard.Index < 0 || r.Shard.Index >= r.Shard.Count:
			return nil, fmt.Errorf("%s is of shard %d/%d, which cannot be", name, r.Shard.Index, r.Shard.Count)
		default:
			all = append(all, part{name, r})
		}
	}
	if len(all) == 0 {
		return nil, errors.New("there is no part to merge")
	}
	slices.SortStableFunc(all, func(a, b part) int { return cmp.Compare(a.Shard.Index, b.Shard.Index) })
	model := commonest(all)
	for _, p := range all {
		if why := p.differs(model); why != "" {
			return nil, fmt.Errorf("%s is not of the same run as %s: %s", p.name, model.name, why)
		}
	}
	for i, p := range all[1:] {
		if p.Shard.Index == all[i].Shard.Index {
			return nil, fmt.Errorf("shard %d/%d is doubled: it is in both %s and %s", p.Shard.Index, p.Shard.Count, all[i].name, p.name)
		}
	}
	return all, missing(all)
}

// commonest gives a part of the run that most are of, so that an error blames the stray one.
func commonest(all []part) (model part) {
	votes, most := map[string]int{}, 0
	for _, p := range all {
		run := fmt.Sprint(p.Shard.Identity, p.Shard.Count, p.Shard.StartAt.UTC(), byName(p.Params))
		if votes[run]++; votes[run] > most {
			model, most = p, votes[run]
		}
	}
	return model
}

// differs says how the part's run is not that of another, or is empty.
func (p part) differs(model part) string {
	a, b := p.Shard, model.Shard
	switch param := otherParam(p.Params, model.Params); {
	case a.Identity != b.Identity && p.Workload != model.Workload:
		return fmt.Sprintf("its workload is %q, not %q", p.Workload, model.Workload)
	case param != "":
		return param
	case a.Identity != b.Identity:
		return "its workload, a file that this reads, or its choice or timing of phases is another"
	case a.Count != b.Count:
		return fmt.Sprintf("it is one of %d shards, not of %d", a.Count, b.Count)
	case !a.StartAt.Equal(b.StartAt):
		return fmt.Sprintf("its start time is %s, not %s", startTime(a.StartAt), startTime(b.StartAt))
	}
	return ""
}

func startTime(t time.Time) string {
	if t.IsZero() {
		return "unset"
	}
	return t.UTC().Format(time.RFC3339Nano)
}

func otherParam(params, model report.Coords) string {
	shown := func(among map[string]string, name string) string {
		if value, ok := among[name]; ok {
			return strconv.Quote(value)
		}
		return "unset"
	}
	own, models := byName(params), byName(model)
	for _, c := range slices.Concat(params, model) {
		if has, want := shown(own, c.Name), shown(models, c.Name); has != want {
			return fmt.Sprintf("its param %q is %s, not %s", c.Name, has, want)
		}
	}
	return ""
}

// missing names the first few shards that are not among the parts, which are in order and distinct.
func missing(all []part) error {
	const most = 10
	count, absent := all[0].Shard.Count, []string{}
	if len(all) == count {
		return nil
	}
	for index, rest := 0, all; index < count && len(absent) < most; index++ {
		if len(rest) > 0 && rest[0].Shard.Index == index {
			rest = rest[1:]
		} else {
			absent = append(absent, fmt.Sprintf("%d/%d", index, count))
		}
	}
	list := strings.Join(absent, ", ")
	switch more := count - len(all) - len(absent); {
	case len(absent) == 1:
		return fmt.Errorf("the part of shard %s is missing", list)
	case more > 0:
		list += fmt.Sprintf(" and %d more", more)
	}
	return fmt.Errorf("the parts of shards %s are missing", list)
}
