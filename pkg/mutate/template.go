package mutate

import (
	"slices"

	"nuwa.io/nuwa/pkg/inject"
	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

// putTemplate settles the template and so the revision. Injectors are resolved anew only when the user's part
// changes or the controller asks, so a replica with a stale cache cannot strip a sidecar.
func (a *admission) putTemplate() {
	a.record = a.past.record
	source := a.in.source(a.affinity)
	same := slices.DeleteFunc(slices.Clone(a.record.Completed()), func(c state.Revision) bool { return c.Source != source })
	switch undone := slices.IndexFunc(same, a.undoesTo); {
	case a.settled():
		a.keepFirstPass()
	case undone >= 0:
		a.rollBack(same[undone], a.in.injected)
	case a.old != nil && source == a.past.running.Source:
		a.keepTemplate()
	case len(same) > 0:
		a.rollBack(same[0], a.stableInjectors())
	default:
		a.record.Declined = ""
		a.build(a.resolve(), a.fresh())
	}
}

// settled reports whether an earlier pass over this request made the incoming revision. That pass has consumed the
// signs of an undo or a refresh, so its choice cannot be made again.
func (a *admission) settled() bool {
	if !a.past.again || a.old == nil {
		return false
	}
	if a.past.brought == nil {
		return a.in.label() == ""
	}
	status, _, err := state.Load(a.in.GetAnnotations())
	return err == nil && status.Revision == a.in.revision(a.affinity).Name
}

// keepFirstPass leaves the template to the other webhooks. Nuwa's own account could pass a write off as a second
// pass, so its template is never taken as it comes.
func (a *admission) keepFirstPass() {
	switch a.revision = a.in.revision(a.affinity); {
	case !a.FromController:
		*a.out.Template() = *a.in.Template()
	case a.restarts() || a.restored():
		a.build(a.in.injected, a.revision)
	default:
		*a.out.Template() = *a.old.Template()
	}
}

// undoesTo reports whether the incoming template is a stored copy of an earlier one, as kubectl rollout undo sends.
// One from before the opt-in has no stamp, and only the annotations around it tell it from the user's manifest.
func (a *admission) undoesTo(c state.Revision) bool {
	switch {
	case c.Name == a.past.running.Name:
		return false
	case c.Label != "" || a.in.stamp() != "":
		return a.in.stamp() == c.Name
	case a.old.GetAnnotations()[workload.SequenceKey] != "": // kubectl rollout undo keeps it, and kubectl replace does not
		return a.in.GetAnnotations()[workload.SequenceKey] != "" && a.changed(state.RecordKey)
	}
	return a.in.GetAnnotations()[state.RecordKey] != ""
}

// keepTemplate handles a write that leaves the user's template and locations alone. It restarts no pod, unless it
// is about Nuwa's own part.
func (a *admission) keepTemplate() {
	if a.refresh() {
		return
	}
	running := a.past.running
	if a.labelFor(a.old.injected, running.Label) != running.Label {
		a.build(a.old.injected, running)
		return
	}
	*a.out.Template(), a.revision = *a.old.Template(), running
	if a.in.stamp() == running.Name && a.editedInjected() && !inject.Intact(a.in.Template()) {
		a.warn("edits to injected containers and volumes are discarded; change the Injector instead")
	}
}

// rollBack rebuilds a completed revision. It never carries a pending change of Injectors.
func (a *admission) rollBack(to state.Revision, injectors inject.Set) {
	if a.policy.NoInject && injectors.Len() > 0 {
		injectors, to.Name = inject.Set{}, ""
	}
	if to.Name != a.record.Stable.Name && to.Name != a.in.stamp() {
		to.Name = "" // it gets the stable revision's Injectors, which may not be the ones that it had
	}
	if to.Label != state.Gated && to.Source != a.record.Stable.Source && a.pinned() {
		to.Name, to.Label = "", state.Gated // it goes through blue-green, which must see its pods
	}
	a.rollback, a.record.Declined = true, a.declined(injectors)
	a.build(injectors, to)
}

// fresh describes a revision that has not been seen before.
func (a *admission) fresh() state.Revision {
	if a.policy.Gated() {
		return state.Revision{Label: state.Gated}
	}
	return state.Revision{Label: state.Injected}
}

// labelFor gives a template's ManagedLabel: the preferred one, where that will do.
func (a *admission) labelFor(applied inject.Set, preferred string) string {
	switch {
	case a.policy.Placement != nil || a.policy.Storage != "":
		return state.Gated
	case applied.Len() == 0 && !a.policy.Gated():
		return ""
	case applied.Len() > 0 && preferred == "":
		return state.Injected
	}
	return preferred
}

// build makes a.out's template from the user's, as close to a known revision as the policy allows. One that comes out
// the same keeps its name, which after an edit behind the bypass label is no longer its digest.
func (a *admission) build(injectors inject.Set, like state.Revision) {
	t := a.in.user
	a.putAffinity(&t)
	result := inject.Put(&t, injectors, a.target())
	a.warnings = append(a.warnings, result.Warnings...)
	a.revision = name(a.in.source(a.affinity), result.Applied.Digest(), a.labelFor(result.Applied, like.Label))
	if like.Name != "" && like.Label == a.revision.Label && result.Applied.Len() == injectors.Len() {
		a.revision.Name = like.Name
	}
	if a.revision.Label != "" {
		t.Labels = with(t.Labels, state.ManagedLabel, a.revision.Label)
		t.Annotations = with(t.Annotations, state.RevisionKey, a.revision.Name)
	}
	*a.out.Template() = a.asFilledIn(t, result.Applied)
}

// restarts reports whether the write makes a new revision of a workload that exists.
func (a *admission) restarts() bool { return a.old != nil && a.revision != a.past.running }

// injectToggled reports whether the write turns nuwa.io/inject on or off.
func (a *admission) injectToggled() bool {
	return a.old != nil && a.policy.NoInject != policy.RefusesInjection(a.old.GetAnnotations())
}
