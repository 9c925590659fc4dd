package storage

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"nuwa.io/nuwa/internal/cache"
	"nuwa.io/nuwa/pkg/placement"
	"nuwa.io/nuwa/pkg/placement/storage"
	"nuwa.io/nuwa/pkg/rollout"
	"nuwa.io/nuwa/pkg/state"
)

// claimGrace is how long a pod waits for its claims before the status says so. They usually follow within moments.
const claimGrace = 5 * time.Second

// turn is one workload's go at the ledger, under the lock.
type turn struct {
	*Placer
	*user
	rollout.Snapshot
	apart storage.Apart

	surveyed, ready bool
	wakeAt          time.Time
}

// Decide is rollout.Decide, with a node chosen for each released pod that has unbound claims.
func (p *Placer) Decide(s rollout.Snapshot) rollout.Plan {
	if s.Policy.Storage == "" {
		return rollout.Decide(s)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	t := &turn{Placer: p, user: p.user(cache.KeyOf(s.Workload)), Snapshot: s, apart: storage.NewApart(s.Workload.Template())}
	t.waiting = false
	t.markTaken()
	s.Volumes = t.withSelectedNodes()
	var refused []refusal
	s.Pods, refused = t.screen()

	plan := rollout.Decide(s)
	t.giveUp(&plan, refused)
	t.narrow(&plan)
	t.wakeBy(plan.Wake)
	plan.Wake = t.wakeAt
	return plan
}

// fresh surveys once a turn, and only for a turn that needs the ledger.
func (t *turn) fresh() bool {
	if !t.surveyed {
		t.surveyed, t.ready = true, t.survey()
	}
	return t.ready
}

// reached reports whether a time has come, and otherwise asks to be woken then.
func (t *turn) reached(at time.Time) bool {
	if at.After(t.Now) {
		t.wakeBy(at)
	}
	return !at.After(t.Now)
}

func (t *turn) wakeBy(at time.Time) {
	if !at.IsZero() && (t.wakeAt.IsZero() || at.Before(t.wakeAt)) {
		t.wakeAt = at
	}
}

func (t *turn) node(name string) *corev1.Node {
	return cache.Get[corev1.Node](t.cache.NodeInformer, "", name)
}

func (t *turn) markTaken() {
	if len(t.apart) == 0 {
		return
	}
	for _, pod := range t.Pods {
		promise, _ := storage.ReadPromise(pod)
		if node := t.node(cmp.Or(pod.Spec.NodeName, promise.Node)); node != nil && pod.DeletionTimestamp == nil {
			t.apart.Add(node, 1)
		}
	}
}

func (t *turn) preference(location map[string]string) storage.Preference {
	return storage.Preference{Order: t.Policy.Storage, Location: location, Avoid: func(node *corev1.Node) bool {
		return t.rejected[node.Name] || t.apart.Closed(node)
	}}
}

// withSelectedNodes adds a stand-in for each volume that is being made, so that its pod gets that node's location.
func (t *turn) withSelectedNodes() map[string]*corev1.PersistentVolume {
	volumes := maps.Clone(t.Volumes)
	for name, volume := range volumes {
		if claim := t.cache.Claim(t.Workload.GetNamespace(), name); volume == nil && claim != nil && storage.SelectedNode(claim) != "" {
			required := &corev1.NodeSelector{NodeSelectorTerms: storage.Pin(nil, storage.SelectedNode(claim))}
			volumes[name] = &corev1.PersistentVolume{Spec: corev1.PersistentVolumeSpec{NodeAffinity: &corev1.VolumeNodeAffinity{Required: required}}}
		}
	}
	return volumes
}

// narrow gives each release its node, or withholds it.
func (t *turn) narrow(plan *rollout.Plan) {
	t.dropUnwritten(plan.Edits)
	var waits waits
	plan.Edits = slices.DeleteFunc(plan.Edits, func(edit *rollout.Edit) bool {
		if !edit.Release || !hasClaims(edit.Pod) || t.place(edit, &waits) {
			return false
		}
		t.waiting = true
		*edit = rollout.Edit{Pod: edit.Pod, Cost: edit.Cost}
		return edit.Cost == nil
	})
	if t.surveyed && !t.ready { // what was short is no less so while a source is being read
		for _, blocker := range t.Status.Blockers {
			if blocker.Reason == state.ReasonNoStorage {
				plan.Status.Block(blocker.Reason, blocker.Message)
			}
		}
	}
	waits.report(&plan.Status)
}

// dropUnwritten withdraws the promises whose patches were not made, unless the plan repeats them. A patch that seemed
// to fail may have been stored, so a pod keeps its node from one try to the next.
func (t *turn) dropUnwritten(edits []*rollout.Edit) {
	if len(t.unseen) == 0 {
		return
	}
	repeated := map[types.UID]bool{}
	for _, edit := range edits {
		if node := t.node(t.unseen[edit.Pod.UID].Node); edit.Release && node != nil {
			repeated[edit.Pod.UID] = labels.SelectorFromValidatedSet(edit.NodeSelector).Matches(labels.Set(node.Labels))
		}
	}
	for _, pod := range t.Pods {
		if _, promised := t.unseen[pod.UID]; promised && rollout.Gated(pod) && !repeated[pod.UID] {
			delete(t.unseen, pod.UID)
			t.surveyed = false
			t.changed(useDelay)
		}
	}
}

func hasClaims(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return storage.ClaimName(pod, v) != "" })
}

// allBound spares the survey for a pod that returns to its volumes, as in every update of a StatefulSet.
func (t *turn) allBound(pod *corev1.Pod) bool {
	return !slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
		name := storage.ClaimName(pod, v)
		claim := t.cache.Claim(pod.Namespace, name)
		return name != "" && (v.Ephemeral != nil || claim == nil || claim.DeletionTimestamp != nil || claim.Spec.VolumeName == "")
	})
}

// place is false if the pod must wait.
func (t *turn) place(edit *rollout.Edit, waits *waits) bool {
	pod := edit.Pod
	if earlier, promised := t.unseen[pod.UID]; promised {
		t.write(edit, earlier.Promise)
		return true
	}
	if t.allBound(pod) {
		return true
	}
	request, matters := storage.Request{Lacks: "Nuwa to read the capacity sources"}, true
	if t.fresh() {
		request, matters = t.ledger.Request(pod)
	}
	if !matters {
		return true
	}
	if request.Lacks != "" {
		if t.reached(pod.CreationTimestamp.Add(claimGrace)) {
			waits.add(state.ReasonClaimPending, "", pod, func() string { return "waits for " + request.Lacks })
		}
		return false
	}
	preference := t.preference(edit.NodeSelector)
	node := t.ledger.Choose(request, preference)
	if node == nil {
		waits.add(state.ReasonNoStorage, labels.Set(edit.NodeSelector).String(), pod, func() string { return t.ledger.Explain(request, preference) })
		return false
	}
	promise := t.ledger.Reserve(request, node)
	t.unseen[pod.UID] = unseenPromise{Promise: promise, pod: pod.Name}
	t.write(edit, promise)
	return true
}

// write puts a promise into the patch that releases the pod, with the labels that the node settles.
func (t *turn) write(edit *rollout.Edit, promise storage.Promise) {
	edit.Reserved, edit.NodeTerms = promise.Encode(), storage.Pin(placement.RequiredTerms(&edit.Pod.Spec), promise.Node)
	node := t.node(promise.Node)
	if node == nil {
		return
	}
	t.apart.Add(node, 1)
	template, keys := t.Workload.Template(), t.Keys.Resolve([]*corev1.Node{node})
	if affinity, err := state.ReadAffinity(template.Annotations); err == nil {
		own := affinity.Keys
		keys = state.Keys{Zone: cmp.Or(own.Zone, keys.Zone), Rack: cmp.Or(own.Rack, keys.Rack), Host: cmp.Or(own.Host, keys.Host)}
	}
	known := placement.PodLabels(placement.LocationOf(node, keys), "")
	maps.DeleteFunc(known, func(key, _ string) bool { _, users := template.Labels[key]; return users })
	maps.Copy(known, edit.Labels)
	edit.Labels = known
}
