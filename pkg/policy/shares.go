package policy

// How many pods an entry of the coordinates asks for.

import "nuwa.io/nuwa/pkg/policy/yamltree"

func (p *parser) share(m mapping, group *Group) {
	group.Weight = 1
	if p.kind == DaemonSet {
		for _, field := range shareFields {
			if path, n := m.get(field); n != nil {
				p.refusedOnDaemonSet(path, "")
			}
		}
		return
	}
	if path, n := m.get("strict"); n != nil {
		group.Strict = p.boolean(path, n)
	}
	group.Replicas, group.Max = p.count(m, "replicas"), p.count(m, "max")
	if weight := p.count(m, "weight"); weight != nil {
		group.Weight = *weight
	}
	if least := p.count(m, "min"); least != nil {
		group.Min = *least
	}
	if group.Max != nil && group.Min > *group.Max {
		p.fault(m.path, "min %d is above max %d", group.Min, *group.Max)
	}
	if !m.has("replicas") {
		return
	}
	group.Weight = 0
	if group.Replicas == nil {
		group.Replicas = new(int32)
	}
	if m.has("weight") {
		p.fault(m.path, "has both replicas and weight: keep replicas for an exact count, or weight for a share")
	} else if m.has("min") || m.has("max") {
		p.fault(m.path, "min and max bound a weight, and replicas is exact: remove them, or use weight")
	}
}

// count gives nil for a field that is not set or is wrong.
func (p *parser) count(m mapping, field string) *int32 {
	path, text, ok := p.field(m, field)
	if !ok {
		return nil
	}
	value, ok := whole(text)
	if !ok || value < 0 || value > maxCount {
		p.fault(path, "must be a whole number from 0 to %d, not %s", maxCount, yamltree.Quote(text))
		return nil
	}
	return &value
}

// totals checks what no single entry shows.
func (p *parser) totals(groups []Group) {
	var pods, weights int64
	weighted := false
	for _, group := range groups {
		if group.Replicas != nil {
			pods += int64(*group.Replicas)
			continue
		}
		weighted = true
		pods += int64(group.Min)
		weights += int64(group.Weight)
	}
	if pods > maxCount {
		p.fault(CoordinatesKey, "replicas and min add up to %d, and the limit is %d", pods, maxCount)
	}
	if weighted && weights == 0 {
		p.fault(CoordinatesKey, "every weight is 0: raise one, or write replicas: 0 for no pods")
	}
}
