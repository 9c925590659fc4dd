package rollout

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"nuwa.io/nuwa/pkg/placement"
	"nuwa.io/nuwa/pkg/policy"
)

// slot is the place of one pod: a seat of a Deployment, an ordinal of a StatefulSet, a node of a DaemonSet.
type slot struct {
	index           int
	group, location string
	usable          bool
	pod             *pod // nil if empty
	// updated is set when the new revision has the slot, past the gate.
	updated bool
}

func (s slot) ready() bool { return s.updated && s.pod != nil && s.pod.available }

// lineup is a workload's slots in the order in which stages take them.
type lineup struct {
	slots []slot
	// groups is the order in which Release takes them. With none, it takes all slots at once.
	groups []string
	// contiguous is set where no slot can be taken without all those before it.
	contiguous bool
}

// budgets gives the number of pods on the new revision at each stage.
func (l lineup) budgets(stages []policy.Stage) []int {
	// The plan leaves out what runs, or a new pod in an unusable location would draw in every ordinal above it.
	afresh := slices.Clone(l.slots)
	for i := 0; l.contiguous && i < len(afresh); i++ {
		afresh[i].updated = false
	}
	planned, actual := newPicker(afresh, l.contiguous), newPicker(l.updatedFirst(), l.contiguous)
	budgets := make([]int, len(stages))
	for i, stage := range stages {
		planned.add(stage)
		actual.add(stage)
		budgets[i] = max(planned.taken, actual.taken)
	}
	return budgets
}

// pick gives the slots of one stage. It prefers those that already run the new revision, so that a scale or a lost
// location replaces no pod that counts towards the stage.
func (l lineup) pick(stages []policy.Stage, at int) []slot {
	p := newPicker(l.updatedFirst(), l.contiguous)
	for _, stage := range stages[:at+1] {
		p.add(stage)
	}
	p.fill(l.budgets(stages)[at], nil)
	return p.picked()
}

// release gives the slots of the Release so far: those of the earlier stages, those already updated, and each group
// up to the first that is unfinished. A frozen Release takes no further slot.
func (l lineup) release(stages []policy.Stage, frozen bool) []slot {
	p := newPicker(l.updatedFirst(), l.contiguous)
	for _, stage := range stages[:len(stages)-1] {
		p.add(stage)
	}
	unfinished := map[string]bool{}
	for _, s := range l.slots {
		unfinished[s.group] = unfinished[s.group] || (s.usable && !s.ready())
	}
	later := map[string]bool{}
	if i := slices.IndexFunc(l.groups, func(g string) bool { return unfinished[g] }); i >= 0 {
		for _, group := range l.groups[i+1:] {
			later[group] = true
		}
	}
	for i, s := range p.slots {
		if s.updated || (!frozen && !later[s.group]) {
			p.take(i)
		}
	}
	return p.picked()
}

func (l lineup) updatedFirst() []slot {
	ordered := make([]slot, 0, len(l.slots))
	for _, rank := range []func(slot) bool{
		slot.ready,
		func(s slot) bool { return s.updated && !s.ready() && s.pod != nil },
		func(s slot) bool { return s.updated && s.pod == nil },
		func(s slot) bool { return !s.updated },
	} {
		for _, s := range l.slots {
			if rank(s) {
				ordered = append(ordered, s)
			}
		}
	}
	return ordered
}

// picker takes slots stage by stage. Each stage keeps those of the stages before it.
type picker struct {
	slots      []slot
	contiguous bool
	in         []bool
	taken      int
}

func newPicker(slots []slot, contiguous bool) *picker {
	return &picker{slots: slots, contiguous: contiguous, in: make([]bool, len(slots))}
}

func (p *picker) take(i int) {
	if !p.in[i] {
		p.in[i] = true
		p.taken++
	}
}

func (p *picker) add(stage policy.Stage) {
	if stage.Each != "" {
		p.cover(stage.Each)
		return
	}
	eligible := count(p.slots, func(s slot) bool { return inGroups(s, stage.Groups) })
	p.fill(scaled(stage.Pods, intstr.FromString("100%"), eligible, true), stage.Groups)
}

func inGroups(s slot, groups []string) bool {
	return len(groups) == 0 || slices.Contains(groups, s.group)
}

// fill takes slots until the groups have n, usable ones first.
func (p *picker) fill(n int, groups []string) {
	for i, s := range p.slots {
		if p.in[i] && inGroups(s, groups) {
			n--
		}
	}
	for _, anywhere := range []bool{p.contiguous, true} {
		for i, s := range p.slots {
			if n > 0 && !p.in[i] && inGroups(s, groups) && (anywhere || s.usable || s.updated) {
				p.take(i)
				n--
			}
		}
	}
}

// cover takes a slot in each group or location that is usable and has none yet.
func (p *picker) cover(each policy.Each) {
	unit := func(s slot) string {
		if each == policy.EachGroup {
			return s.group
		}
		return s.location
	}
	covered := map[string]bool{}
	for i, s := range p.slots {
		covered[unit(s)] = covered[unit(s)] || p.in[i]
	}
	last := 0
	for i, s := range p.slots {
		if (s.usable || s.ready()) && !covered[unit(s)] {
			p.take(i)
			covered[unit(s)], last = true, i
		}
	}
	for i := 0; p.contiguous && i < last; i++ {
		p.take(i)
	}
}

func (p *picker) picked() []slot {
	picked := make([]slot, 0, p.taken)
	for i, s := range p.slots {
		if p.in[i] {
			picked = append(picked, s)
		}
	}
	return picked
}

func byLocation(slots []slot) placement.Counts {
	counts := placement.Counts{}
	for _, s := range slots {
		counts[s.location]++
	}
	return counts
}

// seatSlots gives an empty slot for each seat of a pool, or without placement, for each replica.
func (r *run) seatSlots(pool string) []slot {
	if r.target == nil {
		slots := make([]slot, min(r.total, placement.MaxSeats))
		for i := range slots {
			slots[i] = slot{index: i, usable: true}
		}
		return slots
	}
	seats := r.target.Seats(pool)
	slots := make([]slot, len(seats))
	for i, location := range seats {
		slots[i] = slot{index: i, group: r.layout.Site(location).Group, location: location, usable: r.target.Usable(location)}
	}
	return slots
}

// groupOrder lists the groups as the coordinates have them.
func (r *run) groupOrder() []string {
	if r.layout == nil {
		return nil
	}
	var groups []string
	for _, site := range r.layout.Sites {
		groups = append(groups, site.Group)
	}
	return slices.Compact(groups)
}
