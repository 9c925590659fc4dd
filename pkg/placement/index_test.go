package placement

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"nuwa.io/nuwa/pkg/state"
)

// Each workload here places by a label of its own, so there are more groupings than the index keeps.
func TestAnIndexServesManyWorkloadsAtOnce(t *testing.T) {
	var nodes []*corev1.Node
	for i := range 2 * maxGroupings {
		nodes = append(nodes, labelled(t, fmt.Sprintf("%s=A,pool-%d=yes", state.ZoneLabel, i)))
	}
	index, keys := NewIndex(nodes), DefaultKeyLists().First()
	var planning sync.WaitGroup
	for i, node := range slices.Concat(nodes, nodes) {
		coordinates := parse(t, fmt.Sprintf("[{zone: A, labels: {pool-%d: yes}}, {zone: B}]", i%len(nodes)))
		planning.Go(func() {
			layout := index.Layout(coordinates, keys, &corev1.PodSpec{})
			if own, other := layout.Sites[0], layout.Sites[1]; !slices.Equal(own.Nodes, []*corev1.Node{node}) || other.Unusable != state.ReasonNoNode {
				t.Errorf("%s has %d nodes, want only %s, and zone B is %q", own.Name, len(own.Nodes), node.Name, other.Unusable)
			}
			if layout.Node(node.Name) != node || layout.Node("gone") != nil {
				t.Errorf("node %s is not found by name", node.Name)
			}
		})
	}
	planning.Wait()
	if len(index.groupings) != maxGroupings {
		t.Errorf("the index keeps %d groupings, want %d", len(index.groupings), maxGroupings)
	}
}
