package controller

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"nuwa.io/nuwa/internal/cache"
	"nuwa.io/nuwa/pkg/placement"
	"nuwa.io/nuwa/pkg/rollout"
	"nuwa.io/nuwa/pkg/state"
)

// Other workloads' pods are not cached, so a full location is asked about from time to time, a few nodes at a go.
const (
	minProbePeriod = time.Second
	maxProbePeriod = 30 * time.Second
	nodesPerProbe  = 20
)

// roomProbe is the last answer to which full locations have room again.
type roomProbe struct {
	found map[string]bool
	// lucky holds the node that had room in each location, which is asked first the next time.
	lucky     map[string]string
	until     time.Time
	scheduled int // the workload's scheduled pods at the time; one more may have taken the room
}

func (c *controller) probeRoom(ctx context.Context, s rollout.Snapshot, m *memory) (map[string]bool, error) {
	var full []string
	for _, outage := range s.Status.Outages {
		if outage.Reason == state.ReasonFull && outage.Overflow {
			full = append(full, outage.Location)
		}
	}
	template := s.Workload.Template()
	affinity, err := state.ReadAffinity(template.Annotations)
	if placed := err == nil && s.Policy.Placement != nil; !placed || len(full) == 0 {
		m.room = roomProbe{}
		return nil, nil
	}
	scheduled := 0
	for _, pod := range s.Pods {
		if pod.Spec.NodeName != "" {
			scheduled++
		}
	}
	if !s.Now.Before(m.room.until) || scheduled != m.room.scheduled {
		period := min(max(s.Policy.Placement.Rebalance/2, minProbePeriod), maxProbePeriod)
		probe := roomProbe{found: map[string]bool{}, lucky: map[string]string{}, until: s.Now.Add(period), scheduled: scheduled}
		layout := s.Index.Layout(s.Policy.Placement, affinity.Keys, &template.Spec)
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: s.Workload.GetNamespace(), Labels: template.Labels}, Spec: template.Spec}
		for _, location := range full {
			if site := layout.Site(location); site != nil {
				if probe.lucky[location], err = c.findRoom(ctx, pod, layout.Fit, site.Nodes, m.room.lucky[location]); err != nil {
					return nil, err
				}
				probe.found[location] = probe.lucky[location] != ""
			}
		}
		m.room = probe
	}
	c.workloads.AddAfter(cache.KeyOf(s.Workload), m.room.until.Sub(s.Now))
	return m.room.found, nil
}

// findRoom names a node on which the pod would fit, or none.
func (c *controller) findRoom(ctx context.Context, pod *corev1.Pod, fit placement.Fit, nodes []*corev1.Node, first string) (string, error) {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *corev1.Node) bool { return fit.Refusal(n) != "" })
	rand.Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
	if i := slices.IndexFunc(nodes, func(n *corev1.Node) bool { return n.Name == first }); i > 0 {
		nodes[0], nodes[i] = nodes[i], nodes[0]
	}
	for _, node := range nodes[:min(len(nodes), nodesPerProbe)] {
		residents, err := c.client.CoreV1().Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{
			FieldSelector: "spec.nodeName=" + node.Name, ResourceVersion: "0", // served from the API server's index by node
		})
		if err != nil {
			return "", err
		}
		if placement.HasRoom(pod, node, residents.Items) {
			return node.Name, nil
		}
	}
	return "", nil
}
