// Package chaos plays random user actions and faults against Nuwa, and checks the promises throughout.
//
// A run is a series of rounds, each in a scene of its own and from a seed of its own, so one round can be played
// again by itself: -seed=N -actions=50. The actions repeat exactly; how they interleave with the controllers does not.
package chaos

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
	"nuwa.io/nuwa/test/cluster"
	"nuwa.io/nuwa/test/promises"
	"nuwa.io/nuwa/test/scene"
)

const actionsPerRound = 50

var (
	seed    = flag.Uint64("seed", 21, "the seed of the first round; each further round takes the next")
	actions = flag.Uint64("actions", actionsPerRound, "how many actions to play")
)

func TestMain(m *testing.M) {
	flag.DurationVar(&scene.Patience, "patience", scene.Patience, "how long to wait for one condition")
	m.Run()
}

func TestChaos(t *testing.T) {
	c, err := cluster.Start(t.Context(), cluster.Options{CertManager: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Stop(); err != nil {
			t.Error(err)
		}
	})
	nuwa, err := c.Install(t.Context(), cluster.InstallOptions{Replicas: 2})
	if err != nil {
		t.Fatal(err)
	}
	for n := range (*actions + actionsPerRound - 1) / actionsPerRound {
		t.Run(fmt.Sprint("seed-", *seed+n), func(t *testing.T) {
			var r *round
			t.Cleanup(func() { // after the scene's own, which checks the promises
				if t.Failed() && r != nil {
					t.Logf("the actions:\n%s", strings.Join(r.log, "\n"))
				}
			})
			r = newRound(scene.New(t, c, nuwa, nodes()...))
			r.play(*seed + n)
		})
	}
}

var zones = []string{"A", "B", "C"}

func nodes() []*corev1.Node {
	var list []*corev1.Node
	for i := range 2 * len(zones) {
		list = append(list, scene.Node(zones[i/2], fmt.Sprint("R", i%2), fmt.Sprint("node", i)))
	}
	return list
}

// subject is a workload under test, with the annotations that it has when it is opted in.
type subject struct {
	*scene.Workload
	annotations map[string]string
}

type round struct {
	*scene.Scene
	subjects  []*subject
	bystander *scene.Workload // never opts in
	versions  int
	sidecar   string // the image that the Injector has, if there is one
	log       []string

	accompanied bool // a second mutating webhook is installed
}

func newRound(s *scene.Scene) *round {
	r := &round{Scene: s, bystander: s.Deployment("bystander", 2).Running()}
	quick, selected := scene.Annotate(policy.RebalanceKey, "1s"), func(w workload.Workload) { w.Template().Labels["chaos"] = "yes" }
	for _, w := range []*scene.Workload{
		s.Deployment("shop", 8, selected, quick, scene.Strategy("Alpha"), scene.Coordinates("[{zone: A, weight: 3}, {zone: B, weight: 2}, {zone: C}]")),
		s.Deployment("web", 5, selected, quick, scene.Strategy("Beta"), scene.Spread("zone"), scene.Annotate(policy.OnFailureKey, "abort")),
		s.StatefulSet("ledger", 5, selected, quick, scene.Strategy("Beta"), scene.Coordinates("[{zone: A}, {zone: B}, {zone: C}]")),
		s.DaemonSet("agent", selected, scene.Strategy("Alpha")),
	} {
		r.subjects = append(r.subjects, &subject{Workload: w.Running(), annotations: maps.Clone(w.Manifest.GetAnnotations())})
	}
	return r
}

func (r *round) play(seed uint64) {
	var deck []action
	for _, a := range append(userActions(), faults()...) {
		deck = append(deck, slices.Repeat([]action{a}, a.weight)...)
	}
	for i := range uint64(actionsPerRound) {
		// Each action has dice of its own, so that what it finds in the cluster cannot change the later ones.
		dice := rand.New(rand.NewPCG(seed, i))
		a, on, pause := pick(dice, deck), pick(dice, r.subjects), dice.IntN(2) == 0
		r.log = append(r.log, fmt.Sprintf("%2d at %d: %s %s", i, r.Mark(), a.name, on.Ref))
		a.play(r, on, dice)
		if pause {
			r.awaitLull(on)
		}
	}
	r.converge()
}

// note adds a detail to the log of the current action.
func (r *round) note(format string, args ...any) {
	r.log[len(r.log)-1] += " " + fmt.Sprintf(format, args...)
}

func pick[T any](dice *rand.Rand, from []T) T { return from[dice.IntN(len(from))] }

// awaitLull lets a workload get somewhere, so that actions meet it at rest as well as in motion. It may be stuck.
func (r *round) awaitLull(on *subject) {
	r.Mark()
	_ = wait.PollUntilContextTimeout(r.T.Context(), 20*time.Millisecond, 2*time.Second, false, func(context.Context) (bool, error) {
		m := r.Watcher.Now(on.Ref)
		return m.Status.Phase != state.Progressing && m.Workload.Observed() && m.Terminating == 0, nil
	})
}

// forceRollback deletes the broken pod for which a StatefulSet that has opted out waits for ever, as its user must.
func (r *round) forceRollback(m promises.Moment) {
	if m.Workload.Kind() != policy.StatefulSet || policy.OptedIn(m.Workload.GetAnnotations()) {
		return
	}
	for _, pod := range m.Pods {
		if image := scene.ImageOf(pod); strings.HasSuffix(image, "crash") || strings.HasSuffix(image, "nopull") {
			r.deletePod(pod)
		}
	}
}

// converge mends the cluster, promotes a good revision of each workload, and checks the promises that hold at rest.
func (r *round) converge() {
	r.log = append(r.log, fmt.Sprintf("converging at %d", r.Mark()))
	for _, node := range nodes() {
		r.cordon(node.Name, false)
	}
	for _, on := range r.subjects {
		r.write(on, scene.Image(r.nextImage("")))
	}
	for _, on := range r.subjects {
		r.Eventually(func() error {
			m := on.Now()
			r.forceRollback(m)
			if m.Status.Staged() && m.Status.Revision != "" && m.Status.Approved != policy.Release {
				r.decide(on, policy.PromoteKey, ":"+policy.Release)
			}
			if len(m.Status.Blockers) > 0 {
				return fmt.Errorf("%s: %s", on.Ref, m.Status.Message)
			}
			if err := errors.Join(promises.Exact(m), r.injected(m)); err != nil {
				return fmt.Errorf("%s: %w", on.Ref, err)
			}
			return nil
		})
	}
	for _, on := range r.subjects {
		on.Rests().CheckAdditive()
		on.CheckQuiet(func() { r.write(on) })
	}
	r.bystander.Apply().Rests().CheckRestored()

	for _, on := range r.subjects {
		r.optOut(on)
	}
	r.setInjector("")
	for _, on := range r.subjects {
		on.Await(r.injected).Rests(scene.GatedPods(0)).CheckRestored()
	}
}
