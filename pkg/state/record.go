package state

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// historyLimit is how many completed revisions before the stable one can be rolled back to without stages.
const historyLimit = 5

// UnknownRevision stands for a stable revision whose name was lost with the record.
const UnknownRevision = "unknown"

// Record is the value of nuwa.io/record: what the webhook keeps from one write to the next. Only the webhook writes it.
type Record struct {
	Format int `json:"format"`
	// Seal is the digest of the status, so that a status edited behind the webhook's back is never believed.
	Seal string `json:"seal"`
	// Parent is the digest of the record that this one replaced. It tells the webhook's own output, seen again on
	// reinvocation, from the stale copy that an undo brings.
	Parent string `json:"parent,omitempty"`

	Stable  Revision   `json:"stable,omitzero"`
	History []Revision `json:"history,omitempty"` // earlier stable revisions, newest first
	// StableInjected is the stable template's InjectedKey annotation, kept while another revision is current.
	StableInjected string `json:"stableInjected,omitempty"`
	// Declined lists the changes to Injectors that a rollback has passed over, as inject.Declines encodes them.
	Declined string `json:"declined,omitempty"`
	// OnNextChange names the template's Injectors that have this update policy, so that it outlasts their deletion.
	OnNextChange []string `json:"onNextChange,omitempty"`

	// Own holds the user's rollout settings, and Held what stands in their place. Both are nil outside a hold.
	Own  *Settings `json:"own,omitempty"`
	Held *Settings `json:"held,omitempty"`

	// Sum is the total of the coordinates, where every entry is exact.
	Sum *int32 `json:"sum,omitempty"`
}

// Revision identifies one pod template.
type Revision struct {
	Name string `json:"name"`
	// Source is the digest of the user's part of the template, with its locations.
	Source string `json:"source"`
	// Label is the template's ManagedLabel. A template from before the opt-in has none, and no stamp either.
	Label string `json:"label,omitempty"`
}

// Completed lists the stable revision and those before it, newest first.
func (r Record) Completed() []Revision {
	if r.Stable.Name == "" {
		return r.History
	}
	return append([]Revision{r.Stable}, r.History...)
}

// Approves reports whether the named revision has completed.
func (r Record) Approves(name string) bool {
	return slices.ContainsFunc(r.Completed(), func(c Revision) bool { return c.Name == name })
}

// SetStable makes a revision the stable one, and moves the former one into the history.
func (r *Record) SetStable(revision Revision) {
	history := slices.DeleteFunc(slices.Clone(r.Completed()), func(c Revision) bool {
		return c.Name == revision.Name || c.Name == UnknownRevision
	})
	r.Stable, r.History, r.StableInjected = revision, history[:min(len(history), historyLimit)], ""
}

// Settings are the fields of a workload's spec that govern its updates. Each kind has some of them.
type Settings struct {
	Type                    string              `json:"type,omitempty"`
	MaxSurge                *intstr.IntOrString `json:"maxSurge,omitempty"`
	MaxUnavailable          *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	Partition               *int32              `json:"partition,omitempty"`
	MinReadySeconds         int32               `json:"minReadySeconds,omitempty"`
	ProgressDeadlineSeconds *int32              `json:"progressDeadlineSeconds,omitempty"`
	RevisionHistoryLimit    *int32              `json:"revisionHistoryLimit,omitempty"`
}

// Restore gives back the user's settings: each field that still has its held value takes the user's, and any other
// is what the user wrote since.
func (r Record) Restore(s Settings) Settings {
	if r.Own == nil || r.Held == nil {
		return s
	}
	own, held := r.Own, r.Held
	if s.Type == held.Type {
		s.Type = own.Type
	}
	if s.MinReadySeconds == held.MinReadySeconds {
		s.MinReadySeconds = own.MinReadySeconds
	}
	restore(&s.MaxSurge, held.MaxSurge, own.MaxSurge)
	restore(&s.MaxUnavailable, held.MaxUnavailable, own.MaxUnavailable)
	restore(&s.Partition, held.Partition, own.Partition)
	restore(&s.ProgressDeadlineSeconds, held.ProgressDeadlineSeconds, own.ProgressDeadlineSeconds)
	restore(&s.RevisionHistoryLimit, held.RevisionHistoryLimit, own.RevisionHistoryLimit)
	return s
}

func restore[T comparable](field **T, held, own *T) {
	if ptr.Equal(*field, held) {
		*field = own
	}
}

// Affinity is the value of nuwa.io/affinity on a placed template.
type Affinity struct {
	Format int  `json:"format"`
	Keys   Keys `json:"keys"`
	// Locations is the digest of the set of locations.
	Locations string `json:"locations"`
	// Guessed is set when no node carried any key for a level in use, so the keys are looked up again.
	Guessed bool `json:"guessed,omitempty"`
	// Had names the deepest of "affinity" and "nodeAffinity" that the user's template had as an empty struct.
	Had string `json:"had,omitempty"`
}

// Keys are the node label keys of the three levels.
type Keys struct {
	Zone string `json:"zone,omitempty"`
	Rack string `json:"rack,omitempty"`
	Host string `json:"host,omitempty"`
}
