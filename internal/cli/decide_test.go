package cli

import (
	"errors"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/rollout"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

// stored builds a workload as the webhook leaves it. The annotations are pairs of key and value.
func stored(status state.Status, annotations ...string) workload.Workload {
	text := status.Encode()
	all := map[string]string{state.StatusKey: text, state.RecordKey: state.Record{Seal: state.Digest(text)}.Encode()}
	for i := 0; i < len(annotations); i += 2 {
		all[annotations[i]] = annotations[i+1]
	}
	w, _ := workload.Of(&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "shop", Namespace: "web", Annotations: all}})
	return w
}

func at(phase state.Phase, stage string) state.Status {
	return state.Status{Phase: phase, Stage: stage, Revision: "new", StableRevision: "old"}
}

func TestDecisions(t *testing.T) {
	approved, unstaged := at(state.Progressing, "Alpha"), at(state.Progressing, "Release")
	approved.Approved, unstaged.Unstaged = "Omega", true
	next, full := (&promotion{}).decide, (&promotion{full: true}).decide
	to := func(stage string) decider { return (&promotion{to: stage}).decide }
	for _, c := range []struct {
		name, strategy string
		status         state.Status
		decide         decider
		want           string
	}{
		{"one past the wait", "Alpha", at(state.Waiting, "Alpha"), next, "new:Beta promoted to Beta"},
		{"before the wait is reached", "Beta", at(state.Progressing, "Alpha"), next, "new:Omega promoted to Omega"},
		{"past an earlier promotion", "Alpha", approved, next, "new:Release promoted to Release"},
		{"under a lowered strategy", "Alpha", at(state.Waiting, "Beta"), next, "new:Omega promoted to Omega"},
		{"full", "Alpha", at(state.Failed, "Alpha"), full, "new:Release promoted to Release"},
		{"full, where only pods are lacking", "Release", at(state.Waiting, "Alpha"), full, "new:Release promoted to Release"},
		{"a stage in any case", "Alpha", at(state.Waiting, "Alpha"), to(" omega"), "new:Omega promoted to Omega"},
		{"repeated", "Alpha", approved, to("Beta"), " may already go as far as Omega"},
		{"back", "Beta", at(state.Waiting, "Beta"), to("Alpha"), "revision new is at Beta, which is past Alpha; a promotion never goes back"},
		{"an unknown stage", "Beta", at(state.Waiting, "Beta"), to("Gamma"), `unknown stage "Gamma"; its stages are Alpha, Beta, Omega, Release`},
		{"complete", "Beta", at(state.Complete, "Release"), next, "revision new is complete"},
		{"aborted", "Beta", at(state.Aborted, "Beta"), next, "revision new is aborted; start it again with kubectl nuwa retry deployment/shop -n web"},
		{"a rollback", "Beta", unstaged, next, "revision new rolls out without stages"},
		{"abort", "Beta", at(state.Failed, "Beta"), abort, "new aborted"},
		{"abort twice", "Beta", at(state.Aborted, "Beta"), abort, " is aborted already"},
		{"abort too late", "Beta", at(state.Complete, "Release"), abort, "revision new is complete; to go back, use kubectl rollout undo deployment/shop -n web"},
		{"retry", "Beta", at(state.Aborted, "Beta"), retry, "new started again"},
		{"retry with no failure", "Beta", at(state.Waiting, "Beta"), retry, "revision new is Waiting, and has not failed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := stored(c.status, policy.StrategyKey, c.strategy)
			w.SetReplicas(20)
			d, err := c.decide(w, c.status)
			got := d.value + " " + d.done
			if err != nil {
				got = err.Error()
			}
			equal(t, c.want, got)
		})
	}
}

func TestAStageThatAddsNoPodIsPassedThrough(t *testing.T) {
	status := at(state.Waiting, "Alpha")
	w := stored(status, policy.StrategyKey, "Alpha", policy.SoakKey, "5m")
	w.SetReplicas(4)
	d, err := (&promotion{}).decide(w, status)
	p, parseErr := policy.Parse(w.Kind(), w.GetAnnotations())
	if err != nil || parseErr != nil {
		t.Fatal(err, parseErr)
	}
	equal(t, "promoted to Beta, which adds no pod, so it goes on to Omega", d.done)
	equal(t, "Alpha 1 (soaks 5m0s, waits) → Beta 1 → Omega 2 (soaks 5m0s) → Release 4",
		stagesText(p.Rollout, rollout.Describe(rollout.Snapshot{Workload: w, Policy: p, Status: status}), true))
}

func TestWhenAWaitEnds(t *testing.T) {
	const goesOn = -1
	staged := func(phase state.Phase) workload.Workload {
		return stored(at(phase, "Alpha"), policy.StrategyKey, "Alpha")
	}
	forged, bypassed := staged(state.Waiting), staged(state.Complete)
	forged.GetAnnotations()[state.StatusKey] = at(state.Complete, "Release").Encode()
	bypassed.SetLabels(map[string]string{state.BypassLabel: "true"})
	for _, c := range []struct {
		name, condition, revision string
		w                         workload.Workload
		want                      int
	}{
		{"held", "waiting", "", staged(state.Waiting), 0},
		{"held, for complete", "complete", "", staged(state.Waiting), goesOn},
		{"on its way", "waiting", "", staged(state.Progressing), goesOn},
		{"complete", "complete", "new", staged(state.Complete), 0},
		{"complete, for waiting", "waiting", "", staged(state.Complete), exitNoWait},
		{"failed", "complete", "", staged(state.Failed), exitFailed},
		{"aborted", "waiting", "", staged(state.Aborted), exitFailed},
		{"another revision is complete", "complete", "old", staged(state.Complete), exitSuperseded},
		{"another revision has failed", "complete", "old", staged(state.Failed), exitSuperseded},
		{"only injected, with pods to come", "complete", "", stored(at(state.Complete, "Release")), goesOn},
		{"a forged status", "complete", "", forged, 1},
		{"bypassed", "complete", "", bypassed, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, done, err := (&waitOptions{conditions: []string{c.condition}, revision: c.revision}).judge(c.w)
			got := goesOn
			if exit, ok := errors.AsType[exitError](err); ok {
				got = exit.code
			} else if err != nil {
				got = 1
			} else if done {
				got = 0
			}
			equal(t, c.want, got)
		})
	}
}
