package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"nuwa.io/nuwa/internal/release"
	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

type releaser struct {
	*plugin
	all, dryRun bool
}

func releaseCommand(p *plugin) *cobra.Command {
	r := &releaser{plugin: p}
	command := &cobra.Command{
		Use:   "release (KIND/NAME | -A)",
		Short: "Take a workload out of Nuwa's hands, even with Nuwa down",
		Long: `Restore a workload's own rollout settings, lift its gates, unpin its Services
and set the label nuwa.io/bypass. Nuwa need not be running.

A held revision then rolls out to every pod, without stages, even one that has
failed or was aborted. Remove the label to hand the workload back to Nuwa.`,
		Example: `  kubectl nuwa release deployment/shop
  kubectl nuwa release -A --dry-run`,
		ValidArgsFunction: p.completeWorkload,
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case !r.all:
				return r.one(command.Context(), args)
			case len(args) > 0:
				return errors.New("name one workload or pass -A, not both")
			case command.Flags().Changed("namespace"):
				return errors.New("-A releases the workloads of every namespace, so it cannot go with --namespace")
			}
			return r.every(command.Context())
		},
	}
	command.Flags().BoolVarP(&r.all, "all-namespaces", "A", false, "Release every annotated workload in the cluster")
	command.Flags().BoolVar(&r.dryRun, "dry-run", false, "Say what would happen, and change nothing")
	return command
}

func (r *releaser) one(ctx context.Context, args []string) error {
	c, w, err := r.open(ctx, args)
	if err != nil {
		return err
	}
	s, err := release.Of(ctx, c, w)
	if err != nil {
		return err
	}
	if _, recorded := w.GetAnnotations()[state.RecordKey]; !recorded && !workload.Bypassed(w) && !bound(s) {
		return fmt.Errorf("%s is not managed by Nuwa, so there is nothing to release", workload.Ref(w))
	}
	return r.release(ctx, c, s)
}

// bound reports whether a stopped Nuwa could stand in the workload's way. It never does if it only injects.
func bound(s *release.Subject) bool {
	return (policy.OptedIn(s.GetAnnotations()) && !workload.Bypassed(s)) || s.Hold() != "" || len(s.Gated)+len(s.Sets) > 0
}

// every goes on past a workload that it cannot release.
func (r *releaser) every(ctx context.Context) error {
	c, err := r.connect()
	if err != nil {
		return err
	}
	survey, err := release.Take(ctx, c, metav1.NamespaceAll)
	if err != nil {
		return err
	}
	subjects := slices.DeleteFunc(survey.Subjects, func(s *release.Subject) bool { return !bound(s) })
	if len(subjects)+len(survey.Strays) == 0 {
		r.say("There is nothing to release.")
	}
	var faults []error
	for _, s := range subjects {
		faults = append(faults, r.release(ctx, c, s))
	}
	if n := len(survey.Strays); n > 0 {
		if !r.dryRun {
			faults = append(faults, release.LiftGates(ctx, c, survey.Strays))
		}
		r.say("%s of no workload let through the gate%s", counted(n, "pod"), r.suffix())
	}
	return errors.Join(faults...)
}

func (r *releaser) release(ctx context.Context, c *connection, s *release.Subject) error {
	name, outcome := workload.Ref(s)+" -n "+s.GetNamespace(), s.Foresee()
	bypassed := workload.Bypassed(s) // its template may then have been mended, and an undo would bring the bad one back
	if !r.dryRun {
		var err error
		if outcome, err = s.Release(ctx, c); err != nil {
			return fmt.Errorf("cannot release %s: %w", name, err)
		}
	}
	r.say("%s released%s", name, r.suffix())
	if outcome.Hold != "" && bypassed {
		r.say("  Its hold is lifted. Its template, with any change made under the bypass label, now rolls out without stages.")
	} else if outcome.Hold != "" {
		r.say("  It was held: %s. Its template now rolls out to every pod, without stages.", outcome.Hold)
		r.say("  To go back instead: kubectl rollout undo %s", name)
	}
	if outcome.Defaulted {
		r.say("  The record of its own rollout settings is lost, so it has Kubernetes' defaults. Apply its manifest again.")
	}
	if outcome.Gates > 0 {
		r.say("  %s let through the gate, to start in any allowed location.", counted(outcome.Gates, "pod"))
	}
	for _, service := range outcome.Unpinned {
		r.say("  Service %s selects every revision again.", service)
	}
	for _, service := range outcome.Bypassed {
		name = "service/" + service + " " + name
	}
	r.say("  To hand it back to Nuwa: kubectl label %s %s-", name, state.BypassLabel)
	return nil
}

func (r *releaser) suffix() string {
	if r.dryRun {
		return " (dry run)"
	}
	return ""
}
