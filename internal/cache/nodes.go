package cache

import (
	"cmp"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	toolscache "k8s.io/client-go/tools/cache"

	"nuwa.io/nuwa/pkg/placement"
)

// nodeList keeps the nodes as one slice, since every admission and every plan wants them all.
type nodeList struct {
	mu       sync.Mutex
	index    *placement.Index // nil when out of date
	watchers map[*func()]bool
}

func (l *nodeList) follow(informer toolscache.SharedIndexInformer) error {
	_, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(any) { l.changed() },
		DeleteFunc: func(any) { l.changed() },
		UpdateFunc: func(before, after any) {
			a, _ := before.(*corev1.Node)
			b, _ := after.(*corev1.Node)
			same := equality.Semantic.DeepEqual // a heartbeat changes nothing that Slim keeps
			if a == nil || b == nil || !same(a.Labels, b.Labels) || !same(a.Spec, b.Spec) || !same(a.Status, b.Status) {
				l.changed()
			}
		},
	})
	return err
}

func (l *nodeList) changed() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.index = nil
	for watcher := range l.watchers {
		(*watcher)()
	}
}

// Nodes lists the nodes, by name.
func (c *Cache) Nodes() []*corev1.Node { return c.NodeIndex().Nodes() }

// NodeIndex gives the index of Nodes, which all plans share until a node changes.
func (c *Cache) NodeIndex() *placement.Index {
	l := &c.nodes
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.index == nil {
		nodes := all[corev1.Node](c.NodeInformer)
		slices.SortFunc(nodes, func(a, b *corev1.Node) int { return cmp.Compare(a.Name, b.Name) })
		l.index = placement.NewIndex(nodes)
	}
	return l.index
}

// OnNodesChanged calls notify after each change that Nodes will show, until stop is called. notify must not block.
func (c *Cache) OnNodesChanged(notify func()) (stop func()) {
	l := &c.nodes
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.watchers == nil {
		l.watchers = map[*func()]bool{}
	}
	l.watchers[&notify] = true
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.watchers, &notify)
	}
}
