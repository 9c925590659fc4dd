// Package mutate turns an admission request into a JSON patch or a refusal.
//
// Each pass takes out what Nuwa added, which leaves the object that the user wrote, and then puts it all in anew.
// Adding only what is absent would give a result that depends on the user's tool.
package mutate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"

	v1 "nuwa.io/nuwa/pkg/apis/v1"
	"nuwa.io/nuwa/pkg/inject"
	"nuwa.io/nuwa/pkg/internal/clip"
	"nuwa.io/nuwa/pkg/placement"
	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

const annotationPrefix = "nuwa.io/"

// Request is one write to a workload.
type Request struct {
	Kind      policy.Kind
	Namespace string
	// Object and OldObject are JSON. OldObject is empty on a create.
	Object, OldObject []byte
	// FromController is set on Nuwa's own writes, the only ones whose status is believed.
	FromController bool
}

// Environment is the server's settings and its cached view of the cluster. Any part may be left out.
type Environment struct {
	Keys         placement.KeyLists
	FirstRollout policy.FirstRollout
	NoPrometheus bool
	// Leaving is set while Nuwa is being uninstalled.
	Leaving bool

	Nodes []*corev1.Node
	// Injectors are those of the workload's namespace.
	Injectors []*v1.Injector
	// Surroundings and Volumes are asked for only when they matter. Volumes are the bound ones, by claim name.
	Surroundings func() inject.Surroundings
	Volumes      func() map[string]*corev1.PersistentVolume
	// Storage is asked for only when it matters too. It is false while the view is incomplete.
	Storage func() (StorageView, bool)
}

// Result is an admitted write.
type Result struct {
	Patch    []jsonpatch.Operation
	Warnings []string
}

// admission is the working state of one request.
type admission struct {
	Request
	env Environment

	in, old *version // old is nil on a create
	past    past
	// out starts as the user's own object, and ends as the one to store.
	out    workload.Workload
	policy policy.Policy
	// promoteFault is what is wrong with nuwa.io/promote. It counts only if that names this write's revision.
	promoteFault error
	own          state.Settings
	affinity     state.Affinity

	revision state.Revision
	rollback bool
	status   state.Status
	record   state.Record
	// repeated is set when an earlier pass over this request has settled the status, and given its warnings.
	repeated bool

	// foreignEdit is set when another webhook has changed the spec in a write by the controller.
	foreignEdit bool

	faults   policy.Faults
	warnings []string
}

// Workload admits a write to a Deployment, StatefulSet or DaemonSet. A refusal is of the type policy.Faults.
func Workload(request Request, env Environment) (Result, error) {
	a := &admission{Request: request, env: env}
	if err := a.decode(); err != nil {
		return Result{}, err
	}
	result, err := a.admit()
	if a.foreignEdit {
		return a.withoutForeignEdit()
	}
	return result, err
}

func (a *admission) admit() (Result, error) {
	skipped := workload.Bypassed(a.in) || (a.old != nil && a.old.GetDeletionTimestamp() != nil)
	if skipped || a.unconcerned() {
		if a.FromController {
			a.checkController()
		} else if !skipped {
			a.refuseAll(policy.Misplaced(a.in.Template().Annotations))
		}
		return Result{}, a.faults.Err()
	}
	for _, step := range []func(){a.takeOut, a.readPolicy, a.check, a.putTemplate, a.noteInjectors, a.putStatus, a.checkLeaving, a.putSettings, a.putRecords, a.advise} {
		if step(); len(a.faults) > 0 {
			return Result{}, a.faults
		}
	}
	patch, err := patchBetween(a.in.raw, a.in.Object(), a.out.Object())
	return Result{Patch: patch, Warnings: a.warnings}, err
}

// unconcerned reports whether Nuwa has not touched the workload, and has no reason to.
func (a *admission) unconcerned() bool {
	touched := func(v *version) bool {
		if v == nil {
			return false
		}
		for key := range v.GetAnnotations() {
			if strings.HasPrefix(key, annotationPrefix) {
				return true
			}
		}
		return v.Template().Labels[state.ManagedLabel] != ""
	}
	return !touched(a.in) && !touched(a.old) && a.matching(a.in.Template()).Len() == 0
}

// readPolicy parses the annotations. A stale promotion may name a stage that is gone, and must not block the write.
func (a *admission) readPolicy() {
	annotations := a.out.GetAnnotations()
	var err error
	a.policy, err = policy.Parse(a.Kind, annotations)
	if promote := annotations[policy.PromoteKey]; err != nil && strings.Contains(promote, ":") {
		delete(annotations, policy.PromoteKey)
		if without, rest := policy.Parse(a.Kind, annotations); rest == nil {
			a.policy, a.promoteFault, err = without, err, nil
		}
		annotations[policy.PromoteKey] = promote
	}
	a.refuseAll(err)
	if !a.FromController {
		a.refuseAll(policy.Misplaced(a.out.Template().Annotations))
	}
	if len(a.faults) == 0 {
		a.resolveKeys()
		a.putReplicas()
	}
}

// changed reports whether this write sets or alters any of the annotations.
func (a *admission) changed(keys ...string) bool {
	return a.old == nil || slices.ContainsFunc(keys, func(key string) bool {
		return a.in.GetAnnotations()[key] != a.old.GetAnnotations()[key]
	})
}

func (a *admission) refuse(path, format string, args ...any) {
	a.faults = append(a.faults, policy.Fault{Path: path, Message: fmt.Sprintf(format, args...)})
}

func (a *admission) refuseAll(err error) {
	if faults, ok := errors.AsType[policy.Faults](err); ok {
		a.faults = append(a.faults, faults...)
	} else if err != nil {
		a.refuse("metadata.annotations", "%v", err)
	}
}

func (a *admission) warn(format string, args ...any) {
	a.warnings = append(a.warnings, clip.Warning(fmt.Sprintf(format, args...)))
}
