package propagate

// A Standing is the costly part of a decision, and depends on one workload alone, so the caller keeps it.

import (
	"errors"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "nuwa.io/nuwa/pkg/apis/v1"
	"nuwa.io/nuwa/pkg/inject"
	"nuwa.io/nuwa/pkg/mutate"
	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

// youth is how long a workload with no Ready pod counts as still being created.
const youth = time.Minute

// Standing is how one workload stands with the Injectors of its namespace.
type Standing struct {
	Workload workload.Workload
	// Refusal is the API server's answer to the last request, if it refused. The workload is then passed over.
	Refusal string
	// Rewritten is set once lost content was put back in vain, because another webhook removes it.
	Rewritten bool

	candidates []*v1.Injector
	user       corev1.PodTemplateSpec
	// around is read only where changed has something.
	around            inject.Surroundings
	matching, running inject.Set
	// changed names the Injectors in which matching and running differ, and trial is what taking them all would give.
	changed  []string
	trial    inject.Refreshed
	declined inject.Declines
	lost     bool
	// closed says why the workload can take no change at all.
	closed string

	status state.Status
	record state.Record
	// carried names the Injectors in which an unfinished revision differs from the stable one.
	carried []string
	// injectorsOnly is set if that is all in which they differ, and opening if the revision has achieved nothing yet.
	injectorsOnly, opening bool
}

// Assess compares a workload with the Injectors. It calls around only if they differ.
func Assess(w workload.Workload, injectors *Index, around func() inject.Surroundings) *Standing {
	s := &Standing{Workload: w, candidates: injectors.candidates(w), user: *w.Template()}
	s.user.Labels = ownLabels(w)
	if !s.optedOut() {
		s.matching = inject.Match(s.candidates, mutate.InjectionTarget(w), s.user.Labels)
	}
	var err error
	if s.running, err = inject.Take(&s.user, inject.Declared{}); err == nil {
		err = s.readRecords()
	}
	s.changed = s.matching.Changed(s.running)
	switch {
	case workload.Bypassed(w):
		s.closed = "it has the label " + state.BypassLabel
	case err != nil:
		s.closed = err.Error()
	case len(s.changed) > 0:
		s.around = around()
		s.around.Pods, s.around.Running = w.Replicas(), s.running
		s.trial = s.refresh(nil)
	}
	s.lost = !inject.Present(w.Template())
	s.declined = inject.ReadDeclines(s.record.Declined).Standing(s.matching, s.running)
	return s
}

// Holds reports whether Assess would give the same again. moved says that the surroundings have changed.
func (s *Standing) Holds(w workload.Workload, injectors *Index, moved bool) bool {
	return w.GetResourceVersion() == s.Workload.GetResourceVersion() && (!moved || len(s.changed) == 0) &&
		slices.EqualFunc(s.candidates, injectors.candidates(w), func(a, b *v1.Injector) bool {
			return a.UID == b.UID && a.Generation == b.Generation
		})
}

func (s *Standing) optedOut() bool { return policy.RefusesInjection(s.Workload.GetAnnotations()) }

func (s *Standing) refresh(keep []string) inject.Refreshed {
	return inject.Refresh(&s.user, s.matching, keep, mutate.InjectionTarget(s.Workload), s.around)
}

func (s *Standing) readRecords() error {
	annotations := s.Workload.GetAnnotations()
	status, record, err := state.Load(annotations)
	if errors.Is(err, state.ErrAbsent) && !policy.OptedIn(annotations) {
		return nil
	}
	if s.status, s.record = status, record; err != nil || !s.unfinished() {
		return err
	}
	s.injectorsOnly = mutate.SameSource(s.Workload, status.Revision, s.running, record.Stable)
	if stable, err := inject.Recorded(record.StableInjected); err == nil && !s.first() && status.Revision != record.Stable.Name {
		s.carried = s.running.Changed(stable)
	}
	if status.Staged() && status.Phase == state.Progressing && status.HealthySince.IsZero() && status.Approved == "" {
		p, err := policy.Parse(s.Workload.Kind(), annotations)
		s.opening = err == nil && p.Rollout != nil && p.Rollout.Stages[0].Name == status.Stage
	}
	return nil
}

func (s *Standing) unfinished() bool { return s.status.Phase != "" && s.status.Phase != state.Complete }

func (s *Standing) first() bool { return s.unfinished() && s.status.StableRevision == "" }

// unstamped reports whether the status may be that of another template, since a write can have passed Nuwa by.
func (s *Standing) unstamped() bool {
	return s.Workload.Template().Annotations[state.RevisionKey] != s.status.Revision && !policy.OptedIn(s.Workload.GetAnnotations())
}

// young reports whether the workload may have been applied together with the Injectors. It then takes what it would
// have been created with, had they come first.
func (s *Standing) young(now time.Time) bool {
	return s.Workload.ReadyPods() == 0 && now.Sub(s.Workload.GetCreationTimestamp().Time) < youth
}

// accepts reports whether a new revision for these Injectors' sake may replace the workload's current one.
func (s *Standing) accepts(due []string) bool {
	repairs := slices.ContainsFunc(due, func(name string) bool { return slices.Contains(s.carried, name) })
	switch {
	case !s.unfinished() || s.unstamped():
		return true
	case s.status.Switching():
		return false
	case s.status.Phase == state.Aborted:
		return repairs && s.injectorsOnly
	case s.first():
		return true
	case s.status.Phase == state.Failed:
		return repairs
	case s.status.Unstaged && s.status.Phase == state.Waiting: // paused, partitioned or OnDelete, perhaps for good
		return true
	}
	return s.opening || (s.injectorsOnly && s.status.Reason != state.ReasonRollback)
}

// joins reports whether a change rides on a rollout that is starting anyway, and so needs no turn of its own.
func (s *Standing) joins() bool { return s.first() || (s.opening && !s.injectorsOnly) }

func reasonFor(skipped []inject.Skip, injector string) string {
	if i := slices.IndexFunc(skipped, func(s inject.Skip) bool { return s.Injector == injector }); i >= 0 {
		return skipped[i].Reason
	}
	return ""
}

// ownLabels are those of the template that the user wrote, which alone a selector sees.
func ownLabels(w workload.Workload) map[string]string {
	labels := maps.Clone(w.Template().Labels)
	delete(labels, state.ManagedLabel)
	return labels
}

// Concerns reports whether a change to a workload can matter to its namespace's plan, or to an Injector's owners.
func Concerns(w workload.Workload, injectors []*v1.Injector) bool {
	return slices.ContainsFunc(injectors, func(injector *v1.Injector) bool { return injector.Spec.Name == w.GetName() }) ||
		(len(injectors) > 0 && inject.Match(injectors, mutate.InjectionTarget(w), ownLabels(w)).Len() > 0) || Marked(w)
}

// Marked reports whether a workload has, or lately had, injected content. Where there is no Injector, no other needs
// a Standing.
func Marked(w workload.Workload) bool {
	if w.Template().Annotations[state.InjectedKey] != "" || w.GetAnnotations()[state.RefreshKey] != "" {
		return true
	}
	record, _ := state.ReadRecord(w.GetAnnotations())
	return record.StableInjected != "" || record.Declined != ""
}
