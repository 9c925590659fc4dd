package chaos

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "nuwa.io/nuwa/pkg/apis/v1"
	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
	"nuwa.io/nuwa/test/promises"
	"nuwa.io/nuwa/test/scene"
)

type action struct {
	name   string
	weight int
	play   func(*round, *subject, *rand.Rand)
}

func userActions() []action {
	return []action{
		{"scale", 64, func(r *round, on *subject, dice *rand.Rand) { r.scale(on, dice) }},
		{"new image", 64, func(r *round, on *subject, dice *rand.Rand) {
			r.write(on, scene.Image(r.nextImage(pick(dice, []string{"", "", "", "", "", "crash", "nopull"}))))
			on.CheckAdditive()
		}},
		{"re-apply", 20, func(r *round, on *subject, _ *rand.Rand) { r.write(on) }},
		{"promote", 80, func(r *round, on *subject, dice *rand.Rand) {
			r.decide(on, policy.PromoteKey, ":"+pick(dice, []string{policy.Beta, policy.Omega, policy.Release}))
		}},
		{"abort", 16, func(r *round, on *subject, _ *rand.Rand) { r.decide(on, policy.AbortKey, "") }},
		{"retry", 16, func(r *round, on *subject, _ *rand.Rand) { r.decide(on, policy.RetryKey, "") }},
		{"undo", 24, func(r *round, on *subject, _ *rand.Rand) {
			r.Eventually(func() error {
				_, err := r.TryKubectl("", "rollout", "undo", on.Ref)
				if err != nil && (strings.Contains(err.Error(), "no rollout history") || strings.Contains(err.Error(), "no last revision")) {
					return nil
				}
				return err
			})
		}},
		{"edit coordinates", 24, (*round).editCoordinates},
		{"edit the Injector", 12, func(r *round, _ *subject, dice *rand.Rand) {
			r.setInjector(pick(dice, []string{"", "logs:1", "logs:2"}))
		}},
		{"cordon or uncordon a zone", 20, func(r *round, _ *subject, dice *rand.Rand) {
			zone, cordon := dice.IntN(len(zones)), dice.IntN(3) == 0
			r.note("%s: %t", zones[zone], cordon)
			for _, node := range nodes()[2*zone : 2*zone+2] {
				r.cordon(node.Name, cordon)
			}
		}},
		{"delete a pod", 24, func(r *round, on *subject, dice *rand.Rand) {
			if pods := on.Now().Pods; len(pods) > 0 {
				pod := pick(dice, pods)
				r.note("%s", pod.Name)
				r.deletePod(pod)
			}
		}},
		{"opt out", 8, func(r *round, on *subject, _ *rand.Rand) { r.optOut(on) }},
		{"opt in", 20, func(r *round, on *subject, _ *rand.Rand) { r.optIn(on) }},
	}
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// deletePod deletes a pod as a user would, unless it has gone or a StatefulSet has made another of its name.
func (r *round) deletePod(pod *corev1.Pod) {
	r.Watcher.Excuse(pod)
	err := r.Client.CoreV1().Pods(r.Namespace).Delete(r.T.Context(), pod.Name, *metav1.NewPreconditionDeleteOptions(string(pod.UID)))
	if !apierrors.IsConflict(err) {
		r.Must(ignoreNotFound(err))
	}
}

// write applies the manifest. After a fault the API server may take a moment to reach a replica again.
func (r *round) write(on *subject, changes ...scene.Change) {
	r.Eventually(func() error {
		err := on.TryApply(changes...)
		if apierrors.IsBadRequest(err) || apierrors.IsInvalid(err) {
			r.Must(err)
		}
		return err
	})
}

func (r *round) nextImage(behavior string) string {
	r.versions++
	image := fmt.Sprint("app:r", r.versions, behavior)
	r.note("%s", image)
	return image
}

func (r *round) scale(on *subject, dice *rand.Rand) {
	if n := pick(dice, []int32{0, 1, 2, 3, 4, 5, 6, 7, 9, 12}); on.Manifest.Kind() != policy.DaemonSet {
		r.note("to %d", n)
		on.Scale(n)
	}
}

// decide sets a decision for the current revision. One that makes no sense just then is rightly refused.
func (r *round) decide(on *subject, key, suffix string) {
	patch := fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`, key, on.Now().Status.Revision+suffix)
	r.Eventually(func() error {
		err := on.TryPatch(patch)
		if apierrors.IsBadRequest(err) && strings.Contains(err.Error(), key+":") {
			r.note("(refused)")
			return nil
		}
		return err
	})
	r.note("%s", suffix)
}

func (r *round) editCoordinates(on *subject, dice *rand.Rand) {
	if on.annotations[policy.CoordinatesKey] == "" {
		return
	}
	var entries []string
	for _, zone := range zones[:pick(dice, []int{2, 3, 3, 3})] {
		entries = append(entries, fmt.Sprintf("{zone: %s, weight: %d}", zone, 1+dice.IntN(4)))
	}
	on.annotations[policy.CoordinatesKey] = "[" + strings.Join(entries, ", ") + "]"
	r.note("%s", on.annotations[policy.CoordinatesKey])
	r.optIn(on)
}

func (r *round) optIn(on *subject) {
	r.write(on, func(w workload.Workload) { w.SetAnnotations(maps.Clone(on.annotations)) })
}

// optOut removes the annotations in one write, by name, since an undo takes them from the manifest's field manager.
func (r *round) optOut(on *subject) {
	gone := map[string]*string{}
	for key := range on.annotations {
		gone[key] = nil
	}
	annotations, err := json.Marshal(gone)
	r.Must(err)
	r.Eventually(func() error { return on.TryPatch(fmt.Sprintf(`{"metadata":{"annotations":%s}}`, annotations)) })
	on.With(scene.OptOut)
}

func (r *round) cordon(node string, cordon bool) {
	_, err := r.Client.CoreV1().Nodes().Patch(r.T.Context(), r.NodeName(node), types.MergePatchType,
		fmt.Appendf(nil, `{"spec":{"unschedulable":%t}}`, cordon), metav1.PatchOptions{})
	r.Must(err)
}

// setInjector gives every subject a sidecar with this image, or with "", deletes the Injector.
func (r *round) setInjector(image string) {
	r.note("%q", image)
	r.sidecar = image
	injectors := r.Dynamic.Resource(v1.GroupVersionResource).Namespace(r.Namespace)
	r.Eventually(func() error {
		if image == "" {
			return ignoreNotFound(injectors.Delete(r.T.Context(), "logs", metav1.DeleteOptions{}))
		}
		_, err := injectors.Patch(r.T.Context(), "logs", types.ApplyPatchType, fmt.Appendf(nil,
			`{apiVersion: nuwa.nip.io/v1, kind: Injector, metadata: {name: logs}, spec: {selector: {matchLabels: {chaos: "yes"}},
			preContainers: [{name: logs, image: %q}], env: [{name: LOGS, value: %[1]q}]}}`, image), metav1.PatchOptions{FieldManager: "user"})
		return err
	})
}

// injected holds when the template has the Injector's sidecar as it now is, and no other.
func (r *round) injected(m promises.Moment) error {
	containers, got := m.Workload.Template().Spec.Containers, ""
	if i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == "logs" }); i >= 0 {
		got = containers[i].Image
	}
	if got != r.sidecar {
		return fmt.Errorf("%s has the sidecar %q, want %q: %s", workload.Ref(m.Workload), got, r.sidecar, m.Workload.GetAnnotations()[state.RecordKey])
	}
	return nil
}
