package placement

import (
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
)

// maxGroupings bounds an Index's memory, since the label keys come from users' coordinates.
const maxGroupings = 64

// Index sorts one list of nodes by name and by location, on first use. Workloads that share it are planned without a
// pass over every node. It is safe for concurrent use.
type Index struct {
	nodes  []*corev1.Node
	byName func() map[string]*corev1.Node

	mu        sync.Mutex
	groupings map[string]map[string][]*corev1.Node // by the keys, then by the nodes' values for them
}

// NewIndex takes nodes that will not change.
func NewIndex(nodes []*corev1.Node) *Index {
	return &Index{nodes: nodes, groupings: map[string]map[string][]*corev1.Node{}, byName: sync.OnceValue(func() map[string]*corev1.Node {
		byName := make(map[string]*corev1.Node, len(nodes))
		for _, node := range nodes {
			byName[node.Name] = node
		}
		return byName
	})}
}

// Nodes gives the list that the index was made from.
func (x *Index) Nodes() []*corev1.Node { return x.nodes }

// cells groups the nodes that have all of these labels by their values.
func (x *Index) cells(keys []string) map[string][]*corev1.Node {
	name := strings.Join(keys, "\x00")
	x.mu.Lock()
	defer x.mu.Unlock()
	cells, known := x.groupings[name]
	if known {
		return cells
	}
	cells = map[string][]*corev1.Node{}
	for _, node := range x.nodes {
		if id, ok := cellOf(keys, node.Labels); ok {
			cells[id] = append(cells[id], node)
		}
	}
	for id, nodes := range cells {
		cells[id] = slices.Clip(nodes)
	}
	if len(x.groupings) < maxGroupings {
		x.groupings[name] = cells
	}
	return cells
}

// cellOf joins the values of these labels. It is false if one is missing.
func cellOf(keys []string, labels map[string]string) (string, bool) {
	if len(keys) == 1 {
		value, ok := labels[keys[0]]
		return value, ok
	}
	var id strings.Builder
	for _, key := range keys {
		value, ok := labels[key]
		if !ok {
			return "", false
		}
		id.WriteString(value)
		id.WriteByte(0)
	}
	return id.String(), true
}
