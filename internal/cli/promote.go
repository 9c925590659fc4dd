package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/rollout"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

type promotion struct {
	to   string
	full bool
}

func promoteCommand(p *plugin) *cobra.Command {
	var asked promotion
	command := p.decisionCommand(&cobra.Command{
		Use:   "promote KIND/NAME",
		Short: "Let the current revision go one stage further",
		Long: `Let the current revision go one stage past the one at which it waits, or would
wait. Stages that add no pod are passed through. Every stage still needs its
pods Ready, its soak and its checks, and the next revision waits again.`,
		Example: `  kubectl nuwa promote deployment/shop
  kubectl nuwa promote statefulset/ledger --to Omega

  # To the end, but only if the revision is still the one that was tested
  kubectl nuwa promote deployment/shop --full --revision "$revision"`,
	}, asked.decide)
	command.Flags().StringVar(&asked.to, "to", "", "The stage to go on to")
	command.Flags().BoolVar(&asked.full, "full", false, "Go through all remaining stages")
	command.MarkFlagsMutuallyExclusive("to", "full")
	completeFlag(command, "to", offer(p.stageCandidates))
	return command
}

func (asked *promotion) decide(w workload.Workload, status state.Status) (decision, error) {
	parsed, err := policy.Parse(w.Kind(), w.GetAnnotations())
	r := parsed.Rollout
	switch {
	case err != nil:
		return decision{}, err
	case r == nil:
		return decision{}, fmt.Errorf("it has no stages; set %s to give it some", policy.StrategyKey)
	case status.Phase == state.Complete:
		return decision{}, fmt.Errorf("revision %s is complete", status.Revision)
	case status.Phase == state.Aborted:
		return decision{}, fmt.Errorf("revision %s is aborted; start it again with %s", status.Revision, commandFor(w, "retry"))
	case !status.Staged():
		return decision{}, fmt.Errorf("revision %s rolls out without stages", status.Revision)
	}
	names, waits := stageNames(r), waitsAt(r, status)
	to := min(waits+1, len(names)-1)
	if asked.full {
		to = len(names) - 1
	}
	if asked.to != "" {
		to = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(asked.to)) })
	}
	switch at, _ := r.Index(status.Stage); {
	case to < 0:
		return decision{}, fmt.Errorf("unknown stage %q; its stages are %s", asked.to, strings.Join(names, ", "))
	case to < at:
		return decision{}, fmt.Errorf("revision %s is at %s, which is past %s; a promotion never goes back", status.Revision, status.Stage, names[to])
	case to <= waits && (names[to] != policy.Release || status.Approved == policy.Release):
		// A promotion to Release is written even where the strategy goes that far: it also ends a wait for pods.
		return decision{done: "may already go as far as " + names[waits]}, nil
	}
	return decision{
		key: policy.PromoteKey, value: status.Revision + ":" + names[to], done: "promoted to " + names[to] + onward(w, parsed, status, to),
		taken: func(s state.Status) bool { return s.Phase == state.Complete || waitsAt(r, s) >= to },
	}, nil
}

// onward says where a promotion ends if its stage adds no pod. It is silent where that depends on the nodes.
func onward(w workload.Workload, p policy.Policy, status state.Status, to int) string {
	if w.Kind() == policy.DaemonSet || w.Replicas() == 0 || (p.Placement != nil && p.Placement.Spread != "") {
		return ""
	}
	view, end := rollout.Describe(rollout.Snapshot{Workload: w, Policy: p, Status: status}), to
	for passedThrough(view, end) {
		end++
	}
	if end == to {
		return ""
	}
	return ", which adds no pod, so it goes on to " + view.Stages[end].Name
}

// passedThrough reports whether a stage between the first and the last adds no pod.
func passedThrough(view rollout.View, i int) bool {
	return i > 0 && i < len(view.Stages)-1 && view.Stages[i].Pods <= view.Stages[i-1].Pods
}

// waitsAt is the index of the last stage that a revision reaches with no further promotion.
func waitsAt(r *policy.Rollout, status state.Status) int {
	at, _ := r.Index(status.Stage)
	approved, _ := r.Index(status.Approved)
	return max(r.Strategy, approved, at)
}

func stageNames(r *policy.Rollout) []string {
	names := make([]string, len(r.Stages))
	for i, stage := range r.Stages {
		names[i] = stage.Name
	}
	return names
}
