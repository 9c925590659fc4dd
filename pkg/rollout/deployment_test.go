package rollout

import (
	"testing"
	"time"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
)

func TestDeploymentSteps(t *testing.T) {
	at := func(stage, surge, unavailable string) state.Status {
		return state.Status{Stage: stage, Approved: stage, Window: windowOf(surge, unavailable)}
	}
	aborted := func(surge, unavailable string) state.Status {
		return state.Status{Phase: state.Aborted, Reason: state.ReasonCrashLoop, Window: windowOf(surge, unavailable)}
	}
	const omega, release, abort = "Progressing Omega Starting", "Progressing Release Starting", "Aborted Alpha CrashLoop"
	one, four := new(int32(1)), new(int32(4))
	checkPlans(t, policy.Deployment, []planCase{
		{"the canary starts beside the stable pods", world{pods: "1 1 1 1 2g", replicas: four, status: at("Alpha", "1", "0")}, outcome{Status: startingAlpha, Release: "4"}},
		{"no stable pod goes for an unready canary", world{pods: "1 1 1 1 2u", replicas: four, status: at("Alpha", "1", "0")}, outcome{Status: startingAlpha}},
		{"the window changes before the sizes", world{pods: "1 1 1 1 2", replicas: four, status: at("Alpha", "1", "0")}, outcome{Status: startingAlpha, Hold: "0,1"}},
		{"a stable pod goes for a Ready canary", world{pods: "1 1 1 1 2", replicas: four, status: at("Alpha", "0", "1")}, outcome{Status: startingAlpha, Resize: "1=3"}},
		{"a wait has a percentage", world{pods: "1 1 2 2", status: at("Omega", "0", "1")}, outcome{Status: "Waiting Omega NeedsPromotion", Hold: "0,50%"}},
		{"surges within the user's limit", world{pods: "1 1 1 1 1 1 1 2", own: ownWindow("2", "0"), status: at("Omega", "0", "1")}, outcome{Status: omega, Resize: "2=3"}},
		{"replaces where there is no surge", world{pods: "1 1 1 1 1 1 1 2", own: ownWindow("0", "2"), status: at("Omega", "0", "1")}, outcome{Status: omega, Resize: "1=5 2=3"}},
		{"Release uses both limits", world{pods: "1 1 1 1 2 2 2 2", own: ownWindow("1", "2"), status: at("Release", "0", "1")}, outcome{Status: release, Resize: "1=2 2=7"}},
		{"a failed Release goes no further", world{pods: "1 1 2 2c", status: at("Release", "0", "1")}, outcome{Status: "Failed Release CrashLoop"}},
		{"nor does a failed stage", world{pods: "1 1 1 1 1 1 2 2c", status: at("Omega", "0", "1")}, outcome{Status: "Failed Omega CrashLoop"}},
		{"an abort that broken stable pods hold up says so", world{pods: "1 1c 1c 1c 2 2", replicas: four, status: aborted("1", "0")},
			outcome{Status: abort + "; PodsUnavailable"}},
		{"after a scale through zero", world{pods: "2g 2g 2g 2g", status: at("Alpha", "0", "1")}, outcome{Status: startingAlpha, Release: "0", Resize: "1=3 2=1"}},
		{"stable pods make up a scale", world{pods: "2 2g 2g 2g", status: at("Alpha", "0", "1")}, outcome{Status: startingAlpha, Resize: "1=3 2=1"}},
		{"also while paused", world{pods: "2 2g 2g 2g", paused: true, status: at("Alpha", "0", "1")}, outcome{Status: "Waiting Alpha Paused", Resize: "1=3 2=1"}},
		{"paused, the stable set stays the smaller", world{pods: "2g 2g 2g 2g", paused: true, status: at("Alpha", "0", "1")},
			outcome{Status: "Waiting Alpha Paused", Release: "0", Resize: "1=3 2=1"}},
		{"a pause takes no further pod", world{pods: "1 1 1 2", paused: true, status: at("Omega", "0", "1")}, outcome{Status: "Waiting Omega Paused"}},
		{"one replica keeps its stable pod", world{pods: "1 2", replicas: one, status: at("Alpha", "1", "0")}, outcome{Status: waitingAlpha}},
		{"an abandoned revision goes first", world{pods: "1 1 1 3 2", replicas: four, status: at("Alpha", "0", "1")}, outcome{Status: startingAlpha, Resize: "3=0"}},
		{"its gated pod never starts", world{pods: "1 1 1 3g 2u", replicas: four, unobserved: true, status: at("Alpha", "0", "1")}, outcome{Status: startingAlpha}},
		{"no room, and no pod may go", world{pods: "1 1 1 1 2n", replicas: four, own: ownWindow("1", "0"), status: at("Alpha", "1", "0")}, outcome{Status: startingAlpha + "; NoRoom"}},
		{"no room, and one may", world{pods: "1 1 1 1 2n", replicas: four, status: at("Alpha", "0", "1")}, outcome{Status: startingAlpha, Resize: "1=3"}},
		{"the user's deadline", world{pods: "1 2u", replicas: one, own: state.Settings{ProgressDeadlineSeconds: new(int32(20))}}, outcome{Status: startingAlpha, Wake: 20 * time.Second}},
		{"an abort widens the window first", world{pods: "1 1 2 2", status: aborted("0", "50%")}, outcome{Status: abort, Hold: "1,0"}},
		{"an abort keeps the new pods until stable ones are Ready", world{pods: "1 1 2 2", own: ownWindow("1", "0"), status: aborted("1", "0")}, outcome{Status: abort, Resize: "1=4"}},
		{"an abort evicts the last new pod", world{pods: "1 1 1 1 2", replicas: four, status: aborted("1", "0")}, outcome{Status: abort, Evict: "4"}},
		{"and leaves its replacement gated", world{pods: "1 1 1 1 2g", replicas: four, status: aborted("1", "0")}, outcome{Status: abort}},
		{"an abort with no room", world{pods: "1 1 1 1n 2g", replicas: four, status: aborted("1", "0")}, outcome{Status: abort + "; NoRoom"}},
		{"an abandoned first rollout goes once it is replaced", world{pods: "3 3g 2 2g", first: true}, outcome{Status: startingAlpha, Resize: "3=0"}},
		{"and stays while it has more pods", world{pods: "3 3 2 2g", first: true}, outcome{Status: waitingAlpha}},
		{"a first rollout is held by the gate", world{pods: "2g 2g 2g 2g", first: true, status: state.Status{Stage: "Omega"}}, outcome{Status: omega, Release: "0 1"}},
	})
}

// Writing the status makes a new generation, so a status that differed until that is observed would never rest.
func TestStatusRestsWhileItsOwnWriteIsUnobserved(t *testing.T) {
	for _, pods := range []string{"1 1 1 1 2n", "1 1 1 2", "1 1 1 1 2c", "1 1 1 1 2u"} {
		w := world{pods: pods, replicas: new(int32(4)), own: ownWindow("1", "0")}
		for range 3 {
			w.status = Decide(w.snapshot(t, policy.Deployment)).Status
		}
		w.unobserved = true
		if got := Decide(w.snapshot(t, policy.Deployment)).Status; got.Encode() != w.status.Encode() {
			t.Errorf("%s:\ngot  %s\nwant %s", pods, got.Encode(), w.status.Encode())
		}
	}
}

func TestRestingWindow(t *testing.T) {
	for total := 2; total <= 300; total++ {
		for old := range total {
			w := restingWindow(total, old)
			if _, unavailable := w.resolve(total); old > total-unavailable {
				t.Fatalf("%+v lets the native controller take one of %d old pods, of %d", w, old, total)
			}
			for _, scaled := range []int{2, 3, total / 2} {
				if _, unavailable := w.resolve(scaled); old > 0 && scaled > 1 && unavailable >= scaled {
					t.Fatalf("%+v empties the stable set on a scale from %d to %d", w, total, scaled)
				}
			}
		}
	}
}

func TestAnAbandonedSetGetsItsMinReadySecondsBack(t *testing.T) {
	s := world{pods: "1 1 3 2u", status: state.Status{Window: windowOf("0", "1")}}.snapshot(t, policy.Deployment)
	for _, set := range s.ReplicaSets {
		if set.Name != "1" {
			set.Spec.MinReadySeconds = heldMinReady
		}
	}
	if got := Decide(s).Resize; len(got) != 1 || got[0].Set.Name != "3" || got[0].MinReadySeconds != 0 || got[0].Replicas != 1 {
		t.Errorf("got %+v, want set 3 alone patched, at its size", got)
	}
}

func TestANewPodWaitsForTheOldOneBeyondTheSurge(t *testing.T) {
	for surge, want := range map[string]string{"0": "", "1": "2"} {
		status := state.Status{Stage: policy.Release, Approved: policy.Release, Window: windowOf("0", "1")}
		s := world{pods: "1 2 2g", replicas: new(int32(2)), own: ownWindow(surge, "1"), status: status}.snapshot(t, policy.Deployment)
		for _, set := range s.ReplicaSets {
			if set.Name == "1" {
				*set.Spec.Replicas = 0
			}
		}
		if got := summarize(s, Decide(s)).Release; got != want {
			t.Errorf("maxSurge %s: released %q, want %q", surge, got, want)
		}
	}
}
