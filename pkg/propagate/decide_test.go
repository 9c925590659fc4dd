package propagate

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"nuwa.io/nuwa/pkg/inject"
	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
)

func TestAChangeGoesToThreeWorkloadsAtATime(t *testing.T) {
	n := newNamespace(t)
	n.running("a", "b", "c", "d", "e", "f")
	n.stored["a"].Status.AvailableReplicas = 1
	n.set("proxy", sidecar("proxy", "proxy:1"))
	n.starts("b c d")
	n.equal("status", n.rests("proxy"), "False RollingOut 3/6")
	n.equal("message", n.injectors["proxy"].Status.Conditions[0].Message, "rolling out to deployment/b and 2 more, with 3 to follow")

	n.complete("b")
	n.starts("e")
	n.report("c", phase(state.Waiting, state.ReasonPromotion))
	n.starts("f")
	n.complete("d", "e", "f")
	n.starts("a")
	n.complete("a")
	n.equal("status", n.rests("proxy"), "False NeedsPromotion 6/6")
	n.complete("c")
	n.equal("status", n.rests("proxy"), "True Applied 6/6")

	delete(n.injectors, "proxy")
	n.starts("b c d")
	n.rests("proxy")
	n.complete("b", "c", "d")
	n.starts("e f a")
	n.equal("what is marked", fmt.Sprint(Marked(n.workload("a")), Marked(n.workload("b"))), "true false")
}

func TestAnOptOutCountsInAnySpelling(t *testing.T) {
	for _, value := range []string{"false", "False", " false\n"} {
		n := newNamespace(t)
		n.deploy("a", policy.InjectKey, value)
		n.running("b", "c", "d")
		n.set("proxy", sidecar("proxy", "proxy:1"))
		n.starts("b c d")
		n.complete("b", "c", "d")
		n.equal(fmt.Sprintf("the status beside %q", value), n.rests("proxy"), "True Applied 3/3")
	}
}

func TestAFailureStopsOnlyItsOwnInjector(t *testing.T) {
	for _, failure := range []state.Phase{state.Failed, state.Aborted} {
		n := newNamespace(t)
		n.running("a", "b", "c", "d")
		n.set("proxy", sidecar("proxy", "proxy:bad"))
		n.starts("a b c")
		n.complete("a", "b")
		n.report("c", phase(failure, state.ReasonCrashLoop))
		n.equal("status", n.rests("proxy"), "False RolloutFailed 3/4")

		n.set("logs", sidecar("logs", "logs:1"))
		n.starts("a b d")
		n.equal("d", n.images("d"), "app:1 logs:1")
		n.complete("a", "b", "d")
		n.equal("status", n.rests("logs"), "False WorkloadBusy 3/4")

		n.set("proxy", sidecar("proxy", "proxy:good"))
		n.starts("c a b")
		n.equal("c", n.images("c"), "app:1 logs:1 proxy:good")
	}
}

func TestWhichRolloutsOfTheUsersAreSuperseded(t *testing.T) {
	staged := []string{policy.StrategyKey, "Beta"}
	for _, tc := range []struct {
		name        string
		annotations []string
		first       bool
		status      func(*state.Status)
		want        bool
	}{
		{"one that has just begun", staged, false, func(*state.Status) {}, true},
		{"one that soaks", staged, false, func(s *state.Status) { s.HealthySince = now }, false},
		{"one past its first stage", staged, false, func(s *state.Status) { s.Stage = "Beta" }, false},
		{"one that is promoted", staged, false, func(s *state.Status) { s.Approved = "Omega" }, false},
		{"one that waits", []string{policy.StrategyKey, "Alpha"}, false, phase(state.Waiting, state.ReasonPromotion), false},
		{"one that has failed", staged, false, phase(state.Failed, state.ReasonCrashLoop), false},
		{"one that was aborted", staged, false, phase(state.Aborted, state.ReasonAbortedByRequest), false},
		{"one that has switched", staged, false, func(s *state.Status) { s.Traffic = &state.Traffic{Switched: true} }, false},
		{"a first one that waits", staged, true, phase(state.Waiting, state.ReasonPromotion), true},
		{"a first one that has failed", staged, true, phase(state.Failed, state.ReasonCrashLoop), true},
		{"a native one", nil, false, func(*state.Status) {}, false},
		{"a native one that is paused", nil, false, phase(state.Waiting, state.ReasonPaused), true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			n := newNamespace(t)
			n.set("logs", sidecar("logs", "logs:1"))
			if n.deploy("shop", tc.annotations...); !tc.first {
				n.complete("shop")
				n.setImage("shop", "app:2")
			}
			n.report("shop", tc.status)
			n.set("proxy", sidecar("proxy", "proxy:1"))
			if !tc.want {
				n.equal("status", n.rests("proxy"), "False WorkloadBusy 0/1")
				n.complete("shop")
			}
			n.starts("shop")
		})
	}
}

func TestOnNextChange(t *testing.T) {
	const later = ", updatePolicy: OnNextChange"
	n := newNamespace(t)
	n.running("old", "ready", "young")
	for _, name := range []string{"ready", "young"} {
		n.stored[name].CreationTimestamp = metav1.NewTime(now.Add(-time.Second))
	}
	n.stored["old"].Status.ReadyReplicas, n.stored["young"].Status.ReadyReplicas = 0, 0
	n.set("proxy", sidecar("proxy", "proxy:1")+later)
	n.starts("young")
	n.stored["young"].Status.ReadyReplicas = 2
	n.complete("young")
	n.equal("status", n.rests("proxy"), "True OnNextChange 1/3")

	delete(n.injectors, "proxy")
	n.rests("proxy")
	n.set("proxy", sidecar("proxy", "proxy:1"))
	n.starts("old ready")
	n.complete("ready", "old")
	delete(n.injectors, "proxy")
	n.starts("old ready young")
}

func TestARollbackDeclinesUntilTheInjectorChanges(t *testing.T) {
	n := newNamespace(t)
	n.set("proxy", sidecar("proxy", "proxy:1"))
	n.running("shop")
	n.setImage("shop", "app:2")
	n.set("proxy", sidecar("proxy", "proxy:2"))
	n.setImage("shop", "app:1")
	n.complete("shop")
	n.equal("status", n.rests("proxy"), "False Skipped 0/1")

	n.set("proxy", sidecar("proxy", "proxy:1"))
	n.equal("status", n.rests("proxy"), "True Applied 1/1")
	n.set("proxy", sidecar("proxy", "proxy:2"))
	n.starts("shop")
}

func TestLostContentIsPutBackOnce(t *testing.T) {
	n := newNamespace(t)
	n.set("proxy", sidecar("proxy", "proxy:1"))
	n.running("shop")
	n.rests("proxy")
	spec := &n.stored["shop"].Spec.Template.Spec
	spec.Containers = spec.Containers[:1]

	index := NewIndex(n.list())
	rewritten := Assess(n.workload("shop"), index, nil)
	rewritten.Rewritten = true
	if requests := Decide(index, []*Standing{rewritten}, now).Requests; len(requests) > 0 {
		t.Errorf("asks again: %+v", requests)
	}
	n.step()
	n.equal("images", n.images("shop"), "app:1 proxy:1")
}

func TestATemplateThatWasReplacedInMidRolloutIsInjectedAgain(t *testing.T) {
	n := newNamespace(t)
	n.running("shop")
	bare := n.stored["shop"].Spec.Template
	n.set("proxy", sidecar("proxy", "proxy:1"))
	n.setImage("shop", "app:2")
	n.stored["shop"].Spec.Template = bare
	n.starts("shop")
	n.equal("images", n.images("shop"), "app:1 proxy:1")
}

func TestTheStatusIsBounded(t *testing.T) {
	n := newNamespace(t)
	for i := range 30 {
		n.running(fmt.Sprintf("w%02d", i))
	}
	injector := n.set("clash", sidecar("app", "other"))
	n.equal("status", n.rests("clash"), "False Skipped 0/30")
	n.equal("the last one listed", injector.Status.Skipped[len(injector.Status.Skipped)-1].Name, "w19")
}

// Whatever has happened, every request has its effect, and the requests end.
func TestTheLoopAndTheWebhookAgree(t *testing.T) {
	for seed := range 12 {
		r, n := rand.New(rand.NewPCG(uint64(seed), 0)), newNamespace(t)
		one := func(choices ...string) string { return choices[r.IntN(len(choices))] }
		n.running("a", "b")
		n.deploy("c", policy.StrategyKey, "Alpha")
		for range 15 {
			switch name := one("a", "b", "c"); r.IntN(6) {
			case 0, 1:
				n.set(one("x", "y", "z"), sidecar(one("s", "t", "u", "app"), one("1", "2"))+one("", "", ", updatePolicy: OnNextChange", ", name: "+name))
			case 2:
				delete(n.injectors, one("x", "y", "z"))
			case 3:
				n.setImage(name, one("app:1", "app:2", "app:3"))
			case 4:
				n.complete(name)
			default:
				n.step()
			}
		}
		for range 5 {
			n.complete(slices.Collect(maps.Keys(n.stored))...)
			n.step()
		}
		if n.rests(""); t.Failed() {
			t.Fatal("seed", seed)
		}
	}
}

func TestAStandingHoldsUntilItsOwnInputsChange(t *testing.T) {
	n := newNamespace(t)
	n.running("shop")
	n.set("proxy", sidecar("proxy", "proxy:1"))
	s := Assess(n.workload("shop"), NewIndex(n.list()), func() inject.Surroundings { return n.around })
	holds := func(moved bool) string { return fmt.Sprint(s.Holds(n.workload("shop"), NewIndex(n.list()), moved)) }
	n.set("named", `name: cart`)
	n.set("labelled", `selector: {matchLabels: {app: cart}}`)
	n.equal("beside other workloads' Injectors", holds(false), "true")
	n.equal("in new surroundings", holds(true), "false")
	n.set("proxy", sidecar("proxy", "proxy:2"))
	n.equal("after an edit", holds(false), "false")
}

func TestOnlyItsOwnInjectorsConcernAWorkload(t *testing.T) {
	for spec, want := range map[string]string{
		`selector: {matchLabels: {app: shop}}`:             "true",
		`selector: {matchLabels: {app: cart}}`:             "false",
		`selector: {matchLabels: {app: cart}}, name: shop`: "true",
	} {
		n := newNamespace(t)
		n.deploy("shop", policy.StrategyKey, "Alpha")
		n.set("proxy", spec)
		n.equal("the concern of "+spec, fmt.Sprint(Concerns(n.workload("shop"), n.list())), want)
	}
}

// BenchmarkPass is a pass in which nothing has changed, over workloads that have an Injector each.
func BenchmarkPass(b *testing.B) {
	for _, size := range []int{100, 1000} {
		n := newNamespace(b)
		for i := range size {
			name := fmt.Sprint("w", i)
			n.set(name, sidecar("proxy", "proxy:1")+", selector: {matchLabels: {app: "+name+"}}")
			n.running(name)
		}
		n.step()
		injectors := n.list()
		index := NewIndex(injectors)
		var standings []*Standing
		for name := range n.stored {
			standings = append(standings, Assess(n.workload(name), index, nil))
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				index := NewIndex(injectors)
				for _, s := range standings {
					if !s.Holds(s.Workload, index, false) {
						b.Fatal("a standing is out of date")
					}
				}
				Decide(index, standings, now)
			}
		})
	}
}
