package services

// The user's Services that follow a blue-green Deployment.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/service"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

func (p *pass) pinFollowers(ctx context.Context) error {
	if p.key.Kind != policy.Deployment {
		return nil
	}
	followers := p.cache.Followers(p.key.Namespace, p.key.Name)
	slices.SortFunc(followers, func(a, b *corev1.Service) int { return cmp.Compare(a.Name, b.Name) })
	var errs []error
	for _, s := range followers {
		if service.Owner(s) != nil || s.DeletionTimestamp != nil || (workload.Bypassed(s) && service.Selected(s) == "") {
			continue
		}
		s, role := p.latest(s), service.RoleOf(s)
		s, err := p.pin(ctx, s, role.Hash(p.traffic))
		if errs = append(errs, err); role.Preview || p.w == nil {
			continue
		}
		p.report.selected = append(p.report.selected, service.Selected(s))
		if !labels.SelectorFromSet(service.Unpinned(s).Spec.Selector).Matches(labels.Set(p.w.Template().Labels)) {
			p.report.astray = cmp.Or(p.report.astray, s.Name)
		}
	}
	return errors.Join(errs...)
}

// pin asks the webhook for a selector. It gives the Service as it is after the write, whether that succeeds or not.
func (p *pass) pin(ctx context.Context, s *corev1.Service, hash string) (*corev1.Service, error) {
	if s.Annotations[service.PinKey] == hash && service.Selected(s) == hash {
		return s, nil
	}
	if workload.Bypassed(s) {
		p.block(state.ReasonServiceRefused, "the selector of Service %s cannot move: remove its label %s", s.Name, state.BypassLabel)
		return s, nil
	}
	var patch struct {
		Metadata struct {
			ResourceVersion string             `json:"resourceVersion"`
			Annotations     map[string]*string `json:"annotations"`
		} `json:"metadata"`
	}
	patch.Metadata.ResourceVersion, patch.Metadata.Annotations = s.ResourceVersion, map[string]*string{service.PinKey: nil}
	if hash != "" {
		patch.Metadata.Annotations[service.PinKey] = &hash
	}
	body, err := json.Marshal(patch)
	if err != nil {
		return s, err
	}
	patched, err := p.services().Patch(ctx, s.Name, types.MergePatchType, body, metav1.PatchOptions{FieldManager: state.FieldManager})
	if err != nil {
		return s, p.refused(s.Name, err)
	}
	if p.note(write{stored: patched}); service.Selected(patched) != hash {
		p.block(state.ReasonServiceRefused, "the selector of Service %s did not move: check that Nuwa's webhook is called for it", s.Name)
	}
	return patched, nil
}

// nudge takes Nuwa's label off each set that these Services have just left. The native controller may have been
// refused when it went to empty one, and does not try again until something changes.
func (p *pass) nudge(ctx context.Context, left []*corev1.Service) error {
	if p.w == nil || p.key.Kind != policy.Deployment {
		return nil
	}
	patch := fmt.Appendf(nil, `{"metadata":{"labels":{%q:null}}}`, state.ResizedLabel)
	for _, s := range left {
		if hash := s.Annotations[service.PinKey]; hash != "" {
			_, err := p.cache.Client.AppsV1().ReplicaSets(s.Namespace).
				Patch(ctx, p.key.Name+"-"+hash, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: state.FieldManager})
			if err != nil && !apierrors.IsNotFound(err) {
				return err
			}
		}
	}
	return nil
}
