package placement

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
)

// spreadSample gives the nodes that decide a spread's locations. A zone that the pod's own selector rules out is no
// part of the spread, and so never an outage. One node can speak for a zone or a host, but not for racks of one name.
func (l *Layout) spreadSample() []*corev1.Node {
	var sample []*corev1.Node
	level := l.Placement.Spread
	for _, nodes := range l.index.cells([]string{Key(l.Keys, level)}) {
		for _, node := range nodes {
			if l.Fit.Refusal(node) == state.ReasonExcluded {
				continue
			}
			if sample = append(sample, node); level != policy.Rack {
				break
			}
		}
	}
	return sample
}

// spreadLocations lists the zones, racks or hosts of the nodes, by name. Racks of one name in two zones are two racks,
// unless a node in one of them has no zone.
func spreadLocations(level policy.Level, keys state.Keys, nodes []*corev1.Node) []policy.Location {
	zones := map[string][]string{}
	for _, node := range nodes {
		if at := LocationOf(node, keys); at.At(level) != "" && !slices.Contains(zones[at.At(level)], at.Zone) {
			zones[at.At(level)] = append(zones[at.At(level)], at.Zone)
		}
	}
	var locations []policy.Location
	for _, name := range slices.Sorted(maps.Keys(zones)) {
		if level != policy.Rack || slices.Contains(zones[name], "") {
			zones[name] = []string{""}
		}
		slices.Sort(zones[name])
		for _, zone := range zones[name] {
			locations = append(locations, policy.Location{Zone: zone}.With(level, name))
		}
	}
	return locations
}

// spreadGroups makes a group of each location that is usable or has pods. Those with more pods come first and so get
// the odd seats, which makes every even distribution a resting one.
//
// With more locations than pods, emptyFirst sends a new revision to the empty ones, where no old pod is in its way.
func spreadGroups(s Situation, emptyFirst bool) []policy.Group {
	all, current := tally(s.Pods, anyPod), tally(s.Pods, inPool(s.Current))
	type candidate struct {
		site           *Site
		current, crowd int
		turn           int // a StatefulSet's ordinals go round the locations
		lot            uint32
	}
	var candidates []candidate
	for _, site := range s.Layout.Sites {
		if site.Unusable == "" || all[site.Name] > 0 {
			candidates = append(candidates, candidate{site: site, crowd: all[site.Name], lot: lot(s.Seed, site.Name)})
		}
	}
	lowest := Counts{}
	for _, pod := range s.Pods {
		if known, ok := lowest[pod.Location]; pod.Ordinal != nil && (!ok || *pod.Ordinal < known) {
			lowest[pod.Location] = *pod.Ordinal
		}
	}
	for i := range candidates {
		c, even := &candidates[i], s.Total/len(candidates)
		c.current, c.turn = max(current[c.site.Name], even), lowest[c.site.Name]%len(candidates)
		if emptyFirst && even == 0 {
			c.crowd = -c.crowd
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(b.current-a.current, b.crowd-a.crowd, a.turn-b.turn, cmp.Compare(a.lot, b.lot))
	})
	groups := make([]policy.Group, len(candidates))
	for i, c := range candidates {
		groups[i] = policy.Group{Name: c.site.Group, Locations: []policy.Location{c.site.Location}, Weight: 1}
	}
	return groups
}

// lot breaks ties between locations: always the same way for one workload, and differently for the next.
func lot(seed, location string) uint32 {
	sum := sha256.Sum256([]byte(seed + "/" + location))
	return binary.BigEndian.Uint32(sum[:])
}
