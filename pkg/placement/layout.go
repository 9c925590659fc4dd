package placement

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
)

// Site is a location together with what the cluster has there.
type Site struct {
	Name     string
	Location policy.Location
	Group    string
	Strict   bool
	Selector map[string]string
	// Nodes is shared between layouts, and must not be changed.
	Nodes []*corev1.Node
	// Unusable says why none of the nodes can take a new pod, or is empty.
	Unusable state.Reason

	pinned bool // strict, with no other location in its group
}

// explanations orders the reasons of a location's nodes. The last one that any node has is the location's, whatever
// the order of the nodes.
var explanations = []state.Reason{state.ReasonNoNode, state.ReasonExcluded, state.ReasonTainted, state.ReasonCordoned, state.ReasonLost}

// Layout is a workload's locations laid over the cluster's nodes.
type Layout struct {
	Placement *policy.Placement
	Keys      state.Keys
	// Sites are in the order of the coordinates; for spread, of their names.
	Sites []*Site
	// Fit judges nodes for the workload's pods.
	Fit Fit

	index  *Index
	byName map[string]*Site
	// shapes finds a node's location without trying each one: there are few sets of keys, however many locations.
	shapes []shape
}

type shape struct {
	keys  []string
	sites map[string][]*Site // by their values for the keys
}

// NewLayout finds the nodes of each location, and whether they can take a pod with this spec.
func NewLayout(p *policy.Placement, keys state.Keys, spec *corev1.PodSpec, nodes []*corev1.Node) *Layout {
	return NewIndex(nodes).Layout(p, keys, spec)
}

// Layout is NewLayout for the index's nodes. It looks at no more of a location's nodes than it takes to find a usable one.
func (x *Index) Layout(p *policy.Placement, keys state.Keys, spec *corev1.PodSpec) *Layout {
	l := &Layout{Placement: p, Keys: keys, Fit: NewFit(spec).withDeviceTolerations(spec), index: x, byName: map[string]*Site{}}
	for _, group := range p.Groups {
		for _, location := range group.Locations {
			l.add(location, group)
		}
	}
	if p.Spread != "" {
		for _, location := range spreadLocations(p.Spread, keys, l.spreadSample()) {
			l.add(location, policy.Group{Name: location.At(p.Spread)})
		}
	}
	for _, s := range l.shapes {
		cells := x.cells(s.keys)
		for id, sites := range s.sites {
			for _, site := range sites {
				site.Nodes = cells[id]
				site.Unusable = l.Fit.explain(site.Nodes)
			}
		}
	}
	return l
}

// explain says why none of the nodes can take a new pod, or is empty if one can.
func (f Fit) explain(nodes []*corev1.Node) state.Reason {
	worst := 0
	for _, node := range nodes {
		why := f.Refusal(node)
		if why == "" {
			return ""
		}
		worst = max(worst, slices.Index(explanations, why))
	}
	return explanations[worst]
}

func (l *Layout) add(location policy.Location, group policy.Group) {
	site := &Site{
		Name: location.String(), Location: location, Group: group.Name, Strict: group.Strict,
		Selector: Selector(location, l.Keys), pinned: group.Strict && len(group.Locations) == 1,
	}
	l.Sites = append(l.Sites, site)
	l.byName[site.Name] = site
	keys := slices.Sorted(maps.Keys(site.Selector))
	i := slices.IndexFunc(l.shapes, func(s shape) bool { return slices.Equal(s.keys, keys) })
	if i < 0 {
		i, l.shapes = len(l.shapes), append(l.shapes, shape{keys: keys, sites: map[string][]*Site{}})
	}
	id, _ := cellOf(keys, site.Selector)
	l.shapes[i].sites[id] = append(l.shapes[i].sites[id], site)
}

// Site finds a location by name, or gives nil.
func (l *Layout) Site(name string) *Site { return l.byName[name] }

// Node finds a node by name, or gives nil.
func (l *Layout) Node(name string) *corev1.Node { return l.index.byName()[name] }

// Matches lists the locations that a node with these labels lies in. More than one means that they overlap.
func (l *Layout) Matches(nodeLabels map[string]string) []*Site {
	var sites []*Site
	for _, s := range l.shapes {
		if id, ok := cellOf(s.keys, nodeLabels); ok {
			sites = append(sites, s.sites[id]...)
		}
	}
	return sites
}

// Locate names the location of a pod: by its node if that is known, else by the nodeSelector that it was given.
// It is empty for a pod outside every location.
func (l *Layout) Locate(pod *corev1.Pod, node *corev1.Node) string {
	for _, site := range l.Matches(pod.Spec.NodeSelector) {
		if node == nil || labels.ValidatedSetSelector(site.Selector).Matches(labels.Set(node.Labels)) {
			return site.Name
		}
	}
	if node != nil {
		if sites := l.Matches(node.Labels); len(sites) > 0 {
			return sites[0].Name
		}
	}
	return ""
}

// PodLabels gives the labels of a pod placed at the site: its own levels, and any other that all its nodes share.
func (l *Layout) PodLabels(site *Site) map[string]string {
	known := site.Location
	for _, level := range policy.Levels() {
		if known.At(level) != "" || len(site.Nodes) == 0 {
			continue
		}
		key := Key(l.Keys, level)
		value := site.Nodes[0].Labels[key]
		if value != "" && !slices.ContainsFunc(site.Nodes, func(n *corev1.Node) bool { return n.Labels[key] != value }) {
			known = known.With(level, value)
		}
	}
	return PodLabels(known, site.Group)
}

// Homes names the locations from which all of these volumes can be reached.
func (l *Layout) Homes(volumes []*corev1.PersistentVolume) []string {
	var selectors []*nodeaffinity.LazyErrorNodeSelector
	for _, volume := range volumes {
		if a := volume.Spec.NodeAffinity; a != nil && a.Required != nil {
			selectors = append(selectors, nodeaffinity.NewLazyErrorNodeSelector(a.Required))
		}
	}
	reaches := func(node *corev1.Node) bool {
		return !slices.ContainsFunc(selectors, func(s *nodeaffinity.LazyErrorNodeSelector) bool {
			matches, err := s.Match(node)
			return err != nil || !matches
		})
	}
	var homes []string
	for _, site := range l.Sites {
		// A location whose nodes are gone is judged by its own labels.
		standIn := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: site.Selector}}
		if slices.ContainsFunc(site.Nodes, reaches) || (len(site.Nodes) == 0 && reaches(standIn)) {
			homes = append(homes, site.Name)
		}
	}
	return homes
}

// Binds reports whether a bound volume ties its pod down. One that any number of nodes anywhere can mount does not.
func Binds(volume *corev1.PersistentVolume) bool {
	shared := slices.Contains(volume.Spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(volume.Spec.AccessModes, corev1.ReadOnlyMany)
	return volume.Spec.NodeAffinity != nil || !shared
}
