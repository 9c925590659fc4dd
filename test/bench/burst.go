package main

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"nuwa.io/nuwa/test/promises"
)

const (
	runs  = 5
	nodes = 30
	// poll is the resolution of the timings.
	poll = 10 * time.Millisecond
)

// burst scales from 0 and times until every pod has a node.
func burst(r *rig) {
	const large, small = 1000, 100
	r.addNodes(0, nodes)
	pods := r.census()
	r.create(deployment("plain", 0, nil), deployment("placed", 0, placed()), deployment("bystander", 0, placed()))
	r.until(poll, func() bool { return finished(r.read("placed")) && finished(r.read("bystander")) })
	schedule := func(app string, n int) time.Duration {
		start := time.Now()
		r.scale(app, n)
		r.until(poll, func() bool { return pods.count(app, promises.Scheduled) == n })
		return time.Since(start)
	}
	settle := func(app string) { r.until(10*poll, func() bool { return finished(r.read(app)) }) }
	empty := func(app string) {
		settle(app)
		r.scale(app, 0)
		r.until(poll, func() bool { return pods.count(app, exists) == 0 })
		settle(app)
	}

	var plain, nuwa, nuwaSmall, cpu, cpuSmall []time.Duration
	var podWrites, allWrites int
	for range runs {
		plain = append(plain, schedule("plain", large))
		empty("plain")

		podsBefore, allBefore := r.writes()
		before := r.cpu()
		nuwa = append(nuwa, schedule("placed", large))
		if a, b, c := pods.inZone("placed", "a"), pods.inZone("placed", "b"), pods.inZone("placed", "c"); a != 500 || b != 300 || c != 200 {
			must(fmt.Errorf("the split is %d/%d/%d, not 500/300/200", a, b, c))
		}
		settle("placed")
		cpu = append(cpu, r.cpu()-before)
		empty("placed")
		podsAfter, allAfter := r.writes()
		podWrites, allWrites = podWrites+podsAfter-podsBefore, allWrites+allAfter-allBefore

		before = r.cpu()
		nuwaSmall = append(nuwaSmall, schedule("placed", small))
		settle("placed")
		cpuSmall = append(cpuSmall, r.cpu()-before)
		empty("placed")
	}
	compare("0 to 1,000 placed pods, against plain ones", median(nuwa), median(plain), 2.2)
	perPod := float64(allWrites) / (runs * large)
	report("writes for each placed pod", fmt.Sprintf("%.3f, of which to pods %.3f", perPod, float64(podWrites)/(runs*large)), perPod, 1)
	compare("1,000 pods against 100: time", median(nuwa), median(nuwaSmall), 10)
	compare("1,000 pods against 100: Nuwa's processor time", median(cpu), median(cpuSmall), 10)

	// The scheduler takes pods in order of arrival, so the gate is where Nuwa could starve a workload.
	r.scale("placed", large)
	r.until(poll, func() bool { return pods.count("placed", exists) > large/4 })
	start := time.Now()
	r.scale("bystander", 1)
	r.until(poll, func() bool { return pods.count("bystander", released) == 1 })
	waited, gated := time.Since(start), large-pods.count("placed", released)
	report("another workload's pod passes the gate in mid-burst", fmt.Sprintf("in %s, with %d of the burst still to pass", waited.Round(poll), gated), 0, 0)

	settle("placed")
	settle("bystander")
	const rest = 30 * time.Second
	_, before := r.writes()
	r.watchFor(rest)
	_, after := r.writes()
	report(fmt.Sprintf("writes in %s at rest, besides the Lease", rest), fmt.Sprint(after-before), 0, 0)
}

func released(p *corev1.Pod) bool { return !promises.Gated(p) }

// rollout times a new image from the write until every pod serves it, every old one is gone and the status says so.
func rollout(r *rig) {
	const size = 100
	r.addNodes(0, nodes)
	pods := r.census()
	r.create(deployment("plain", size, nil), deployment("staged", size, placedAndStaged()))
	update := func(app, image string) time.Duration {
		r.until(10*poll, func() bool { return finished(r.read("plain")) && finished(r.read("staged")) })
		start := time.Now()
		r.patch(app, fmt.Sprintf(`{"spec":{"template":{"spec":{"containers":[{"name":"app","image":%q}]}}}}`, image))
		r.until(poll, func() bool {
			return pods.count(app, serves(image)) == size && pods.count(app, exists) == size && finished(r.read(app))
		})
		return time.Since(start)
	}
	var plain, staged []time.Duration
	for i := range runs {
		image := fmt.Sprint("app:", i+1)
		plain, staged = append(plain, update("plain", image)), append(staged, update("staged", image))
	}
	compare("100 pods through all stages, against a native update", median(staged), median(plain), 2)
}
