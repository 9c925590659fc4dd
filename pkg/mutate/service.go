package mutate

// Services: a user's that follows a blue-green Deployment, and the one that a workload asks for.

import (
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/service"
	"nuwa.io/nuwa/pkg/workload"
)

// Service admits a write to a Service with nuwa.io/active-for or nuwa.io/preview-for. The pin comes from the old
// object unless the controller is the writer, so that no tool of the user's can drop or restore one. deployment looks
// one up in the Service's namespace, or gives nil. A refusal is of the type policy.Faults.
func Service(request Request, deployment func(name string) workload.Workload) (Result, error) {
	in, old := &corev1.Service{}, &corev1.Service{}
	if err := kjson.Unmarshal(request.Object, in); err != nil {
		return Result{}, fmt.Errorf("not a Service: %w", err)
	}
	if len(request.OldObject) > 0 {
		if err := kjson.Unmarshal(request.OldObject, old); err != nil {
			return Result{}, fmt.Errorf("the old object is not a Service: %w", err)
		}
	}
	if service.Owner(in) != nil {
		return Result{}, ownServiceFaults(in, old).Err()
	}
	out, role, hash := service.Unpinned(in), service.RoleOf(in), old.Annotations[service.PinKey]
	if hash != "" && service.Selected(out) == hash {
		delete(out.Spec.Selector, appsv1.DefaultDeploymentUniqueLabelKey)
	}
	if faults := serviceFaults(out); len(faults) > 0 {
		return Result{}, faults
	}
	var result Result
	switch {
	case role == service.Role{}:
		hash = ""
	case request.FromController:
		hash = in.Annotations[service.PinKey]
	case role != service.RoleOf(old) || workload.Bypassed(old):
		w := deployment(role.Deployment)
		traffic, _ := service.Traffic(w)
		hash = role.Hash(traffic)
		if w != nil && !labels.SelectorFromSet(out.Spec.Selector).Matches(labels.Set(w.Template().Labels)) {
			result.Warnings = []string{"spec.selector does not match the Deployment's pod template, so this Service will not select its new pods"}
		}
	}
	var err error
	result.Patch, err = patchBetween(request.Object, in, service.Pinned(out, hash))
	return result, err
}

func ownServiceFaults(in, old *corev1.Service) (faults policy.Faults) {
	for _, key := range []string{service.ActiveForKey, service.PreviewForKey} {
		if value := in.Annotations[key]; value != "" && value != old.Annotations[key] && service.Owner(old) != nil {
			faults = append(faults, policy.Fault{Path: key, Message: "this Service comes from " + policy.ServiceKey + ", and is always the active one; annotate a Service of your own"})
		}
	}
	return faults
}

// serviceFaults judges a Service as its user wrote it.
func serviceFaults(s *corev1.Service) (faults policy.Faults) {
	refuse := func(path, format string, args ...any) {
		faults = append(faults, policy.Fault{Path: path, Message: fmt.Sprintf(format, args...)})
	}
	roles := maps.Clone(s.Annotations)
	maps.DeleteFunc(roles, func(key, _ string) bool { return key != service.ActiveForKey && key != service.PreviewForKey })
	if len(roles) == 0 {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(roles)) {
		if len(validation.IsDNS1123Subdomain(roles[key])) > 0 {
			refuse(key, "%.80q is not a name; give just the name of a Deployment in this namespace, such as shop", roles[key])
		}
	}
	if len(roles) > 1 {
		refuse(service.PreviewForKey, "a Service is either active or a preview; remove this, or %s", service.ActiveForKey)
	}
	if len(s.Spec.Selector) == 0 || s.Spec.Type == corev1.ServiceTypeExternalName {
		refuse("spec.selector", "this Service selects no pods, so it cannot follow a Deployment; give it the pods' labels")
	}
	if service.Selected(s) != "" {
		refuse("spec.selector["+appsv1.DefaultDeploymentUniqueLabelKey+"]", "is set by Nuwa during a rollout; remove it")
	}
	return faults
}

// checkService refuses a nuwa.io/service that the workload's name or selector rules out.
func (a *admission) checkService() {
	if a.policy.Service != nil && a.changed(policy.ServiceKey) {
		_, err := service.New(a.out, a.policy.Service)
		a.refuseAll(err)
	}
}
