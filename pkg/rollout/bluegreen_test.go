package rollout

import (
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

func TestBlueGreenSteps(t *testing.T) {
	// A set's hash is its revision: 1 is blue, and 2 is the current template.
	onBlue, switching := &state.Traffic{Active: "1", Preview: "2"}, &state.Traffic{Active: "2", Preview: "2", Switched: true}
	switched := func(ago time.Duration) *state.Traffic {
		return &state.Traffic{Active: "2", Preview: "2", Switched: true, SwitchedAt: noon.Add(-ago)}
	}
	release := state.Status{Stage: policy.Release, Approved: policy.Release}
	aborted := state.Status{Phase: state.Aborted, Stage: policy.Release}
	reverted := state.Status{Stage: policy.Release, Unstaged: true, Reason: state.ReasonRollback}
	const isSwitching, isReverting = "Progressing Release Switching", "Progressing Release Rollback"
	for _, c := range []struct {
		name, pods string
		status     state.Status
		traffic    *state.Traffic
		selected   []string
		astray     string
		want       outcome
		active     string
		released   bool // the window is given up
	}{
		{name: "pins first", pods: "1 1 2g 2g", selected: []string{""}, want: outcome{Status: startingAlpha}, active: "1"},
		{name: "waits for every Service", pods: "1 1 2g 2g", traffic: onBlue, selected: []string{"1", ""}, want: outcome{Status: startingAlpha}, active: "1"},
		{name: "then starts green", pods: "1 1 2g 2g", traffic: onBlue, selected: []string{"1"}, want: outcome{Status: startingAlpha, Release: "2 3"}, active: "1"},
		{name: "needs a Service", pods: "1 1 2g 2g", traffic: onBlue, want: outcome{Status: startingAlpha + "; NoActiveService"}, active: "1"},
		{name: "waits for a promotion", pods: "1 1 2 2", traffic: onBlue, selected: []string{"1"}, want: outcome{Status: waitingAlpha}, active: "1"},
		{name: "refills blue", pods: "1 2 2", traffic: onBlue, selected: []string{"1"}, want: outcome{Status: startingAlpha, Resize: "1=2"}, active: "1"},
		{name: "never empties the set that serves", pods: "3 3 2g 2g", traffic: &state.Traffic{Active: "3"}, selected: []string{"3"}, want: outcome{Status: startingAlpha, Release: "2 3"}, active: "3"},
		{name: "never pins a blue that is down", pods: "1c 3 2g 2g", selected: []string{""}, want: outcome{Status: startingAlpha}, active: "3"},
		{name: "switches", pods: "1 1 2 2", status: release, traffic: onBlue, selected: []string{"1"}, want: outcome{Status: isSwitching}, active: "2"},
		{name: "not to a part of green", pods: "1 1 2 2u", status: release, traffic: onBlue, selected: []string{"1"}, want: outcome{Status: "Progressing Release Starting"}, active: "1"},
		{
			name: "not where that empties a Service", pods: "1 1 2 2", status: release, traffic: onBlue, selected: []string{"1"}, astray: "live",
			want: outcome{Status: isSwitching + "; NoActiveService"}, active: "1",
		},
		{name: "counts from the Services' move", pods: "1 1 2 2", status: release, traffic: switching, selected: []string{"2"}, want: outcome{Status: isSwitching, Wake: 5 * time.Minute}, active: "2"},
		{name: "keeps blue", pods: "1 1 2 2", status: release, traffic: switched(time.Minute), selected: []string{"2"}, want: outcome{Status: isSwitching, Wake: 4 * time.Minute}, active: "2"},
		{name: "completes", pods: "1 1 2 2", status: release, traffic: switched(5 * time.Minute), selected: []string{"2"}, want: outcome{Status: "Complete Release"}, active: "2", released: true},
		{name: "an abort moves the Services", pods: "1 1 2 2", status: aborted, traffic: switched(0), selected: []string{"2"}, want: outcome{Status: "Aborted Release"}, active: "1"},
		{name: "and then takes green", pods: "1 1 2 2", status: aborted, traffic: onBlue, selected: []string{"1"}, want: outcome{Status: "Aborted Release", Hold: "1,0"}, active: "1"},
		{name: "an abort does not grow green again", pods: "1 1 2g", status: aborted, traffic: onBlue, selected: []string{""}, want: outcome{Status: "Aborted Release"}, active: "1"},
		{name: "an abort waits for a Ready blue pod", pods: "1u 1u 2 2", status: aborted, traffic: switched(0), selected: []string{"2"}, want: outcome{Status: "Aborted Release"}, active: "2"},
		{name: "a revert moves the Services", pods: "1 1 2 2", status: reverted, traffic: &state.Traffic{Active: "1"}, selected: []string{"1"}, want: outcome{Status: isReverting}, active: "2"},
		{name: "and then lets go", pods: "1 1 2 2", status: reverted, traffic: &state.Traffic{Active: "2"}, selected: []string{"2"}, want: outcome{Status: isReverting}, active: "2", released: true},
		{name: "a revert waits for a Ready pod", pods: "1 1 2u 2u", status: reverted, traffic: &state.Traffic{Active: "1"}, selected: []string{"1"}, want: outcome{Status: isReverting}, active: "1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.status.Traffic, c.status.Window = c.traffic, doubleWindow.stored()
			s := world{pods: c.pods, replicas: new(int32(2)), annotations: notes{"blue-green": "5m"}, status: c.status}.snapshot(t, policy.Deployment)
			s.Selected, s.Astray = c.selected, c.astray
			doubled(s)
			plan := Decide(s)
			got := summarize(s, plan)
			if c.want.Wake == 0 {
				got.Wake = 0
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
			if plan.Status.Traffic.Active != c.active || (plan.Status.Window == nil) != c.released {
				t.Errorf("the traffic is %+v and the window %v; want set %s active", plan.Status.Traffic, plan.Status.Window, c.active)
			}
		})
	}
}

func TestChecksThroughASoak(t *testing.T) {
	healthy := state.Status{HealthySince: noon.Add(-6 * time.Minute)}
	failed := state.Status{Phase: state.Failed, Reason: state.ReasonCheckFailed}
	waiting := state.Status{Phase: state.Waiting, Reason: state.ReasonPromotion, HealthySince: healthy.HealthySince}
	at := func(status state.Status, verdict Verdict) world {
		return world{pods: "1 2", annotations: notes{"soak": "5m", "checks": "[{name: errors, query: up, max: 1}]"}, status: status, verdict: verdict}
	}
	checkPlans(t, policy.StatefulSet, []planCase{
		{"a pass from within the soak does not end it", at(healthy, Verdict{At: noon.Add(-2 * time.Minute)}), outcome{Status: "Progressing Alpha Checking"}},
		{"time with no value does not count", at(healthy, Verdict{At: noon, Blind: 3 * time.Minute}), outcome{Status: "Progressing Alpha Soaking", Wake: 2 * time.Minute}},
		{"a failure stands for a new leader", at(failed, Verdict{}), outcome{Status: "Failed Alpha CheckFailed"}},
		{"and with no value", at(failed, Verdict{At: noon, Problem: "down"}), outcome{Status: "Failed Alpha CheckFailed"}},
		{"a pass starts the soak again", at(failed, Verdict{At: noon}), outcome{Status: "Progressing Alpha Soaking", Wake: 5 * time.Minute}},
		{"a wait stands for a new leader", at(waiting, Verdict{}), outcome{Status: waitingAlpha}},
		{"a wait can fail", at(waiting, Verdict{At: noon, Failure: "high"}), outcome{Status: "Failed Alpha CheckFailed"}},
	})
}

func TestBlueGreenLetsAnUnfinishedUpdateServe(t *testing.T) {
	s := world{pods: "1 3 3 3 2g 2g 2g 2g", replicas: new(int32(4)), annotations: notes{"blue-green": "5m"}, status: state.Status{Window: doubleWindow.stored()}}.snapshot(t, policy.Deployment)
	s.Selected = []string{""}
	doubled(s)
	plan := Decide(s)
	if got := summarize(s, plan); got.Resize != "3=2 1=2" || got.Release != "" || plan.Status.Traffic != nil {
		t.Errorf("got %+v with the traffic %v; want one pod moved to blue, and no pin yet", got, plan.Status.Traffic)
	}
}

// doubled marks the sets as Nuwa leaves them under blue-green. A set's hash is its name.
func doubled(s Snapshot) {
	total := int(s.Workload.Replicas())
	for _, set := range s.ReplicaSets {
		set.Labels = map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: set.Name, state.ResizedLabel: "true"}
		set.Annotations = map[string]string{workload.DesiredReplicasKey: strconv.Itoa(total), workload.MaxReplicasKey: strconv.Itoa(2 * total)}
	}
}
