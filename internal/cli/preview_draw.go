package cli

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"nuwa.io/nuwa/internal/cli/screen"
	"nuwa.io/nuwa/pkg/inject"
	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/rollout"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

func drawPreview(page *screen.Page, forecasts []forecast, idleInjectors []string) {
	for _, f := range forecasts {
		page.Gap()
		page.Line(screen.Bold.Of(workload.Ref(f)), screen.Plain.Of(" in "+f.GetNamespace()))
		if s, err := f.around.snapshot(f.Workload, f.env.Keys); f.ignored == "" && err == nil {
			f.draw(page, s)
			continue
		} else if f.ignored == "" {
			f.ignored = err.Error()
		}
		page.Wrap(label("Nuwa"), screen.Plain, "leaves it alone: "+f.ignored)
		if f.live {
			page.Wrap(label("Applying"), screen.Plain, [...]string{"creates it", "restarts no pod", "restarts its pods"}[f.effect])
		}
	}
	for _, injector := range idleInjectors {
		page.Gap()
		page.Wrap(nil, screen.Plain, injector+" is valid, and selects no workload of the input")
	}
}

func (f forecast) draw(page *screen.Page, s rollout.Snapshot) {
	now := rollout.Describe(s)
	// How many pods these have follows from the nodes.
	byNodes := f.Kind() == policy.DaemonSet || (s.Policy.Placement != nil && s.Policy.Placement.Spread != "")
	blind := byNodes && len(s.Nodes) == 0

	page.Wrap(label("Pods"), screen.Plain, f.pods(s, now, blind))
	f.drawEffect(page, s.Status)
	update := now
	if r := s.Policy.Rollout; r != nil {
		next := s
		next.Status = rollout.Begin(f.Kind(), s.Record.Restore(f.Settings()), r, "next", cmp.Or(s.Status.StableRevision, s.Status.Revision), s.Status)
		if !s.Status.Staged() || s.Status.StableRevision == "" {
			update = rollout.Describe(next)
		}
		if s.Status.Staged() && s.Status.StableRevision == "" {
			page.Wrap(label("At first"), screen.Plain, stagesText(r, now, !blind))
		}
		page.Wrap(label("Updates"), screen.Plain, stagesText(r, update, !blind))
		if guards := guardsText(r); guards != "" {
			page.Wrap(label("Guards"), screen.Plain, guards)
		}
	} else {
		page.Wrap(label("Updates"), screen.Plain, "native, with no stages")
	}
	f.drawAdditions(page, s.Policy)
	if len(now.Locations) == 0 || blind {
		return
	}
	if !reflect.DeepEqual(now.Locations, update.Locations) && s.Status.Staged() {
		drawShares(page, "FIRST ROLLOUT", now)
		drawShares(page, "UPDATE", update)
		return
	}
	drawShares(page, "LOCATION", update)
}

func (f forecast) pods(s rollout.Snapshot, view rollout.View, blind bool) string {
	text := fmt.Sprint(view.Total)
	if f.Kind() == policy.DaemonSet {
		if text += ", one on each node"; blind {
			text = "one on each node"
		}
	} else if f.stored != nil && f.stored.Replicas() != f.Replicas() {
		text += fmt.Sprintf(" (now %d)", f.stored.Replicas())
	}
	if p := s.Policy.Placement; p != nil && p.Spread != "" {
		text += ", spread by " + string(p.Spread)
	} else if p != nil {
		text += ", in " + counted(len(view.Locations), "location")
	}
	if blind {
		text += "; for the numbers, add Nodes to the input or use --live"
	}
	return text
}

func (f forecast) drawEffect(page *screen.Page, status state.Status) {
	var style screen.Style
	var text string
	switch {
	case !f.live && f.candidate.written.Template().Labels[state.ManagedLabel] != "":
		text = "creates it; for what it does to the one that it was exported from, use --live"
	case !f.live && f.effect == keepsPods:
		text = "creates it; opting in a running one restarts no pod"
	case !f.live:
		text = "creates it; opting in a running one restarts its pods"
	case f.effect == createsPods:
		text = "creates it"
	case f.effect == keepsPods && status.Phase == state.Complete:
		text = "restarts no pod"
	case f.effect == keepsPods:
		text = "starts no new revision; " + status.Revision + " is then " + string(status.Phase) + " at " + status.Stage
	case status.Reason == state.ReasonRollback:
		style, text = screen.Yellow, "restarts its pods: a rollback to revision "+status.Revision+", with no stages"
	case status.Staged():
		style, text = screen.Yellow, "restarts its pods, in stages, as revision "+status.Revision
	default:
		style, text = screen.Yellow, "restarts its pods, with no stages, as revision "+status.Revision
	}
	page.Wrap(label("Applying"), style, text)
}

// stagesText gives a line such as "Alpha 1 (waits) → Beta 4 → Release 6".
func stagesText(r *policy.Rollout, view rollout.View, counts bool) string {
	steps := make([]string, len(r.Stages))
	for i, stage := range r.Stages {
		if steps[i] = stage.Name; counts {
			steps[i] += fmt.Sprintf(" %d", view.Stages[i].Pods)
		}
		var notes []string
		if stage.Soak > 0 && (!counts || i == r.Strategy || !passedThrough(view, i)) {
			notes = append(notes, "soaks "+stage.Soak.String())
		}
		if i == r.Strategy && i < len(steps)-1 {
			notes = append(notes, "waits")
		}
		if len(notes) > 0 {
			steps[i] += " (" + strings.Join(notes, ", ") + ")"
		}
	}
	return strings.Join(steps, " → ")
}

func guardsText(r *policy.Rollout) string {
	var guards []string
	for _, check := range r.Checks {
		guards = append(guards, "check "+check.Name)
	}
	if r.AbortOnFailure {
		guards = append(guards, "aborts on failure")
	}
	if r.BlueGreen != nil {
		guards = append(guards, "blue-green, keeping the old set for "+r.BlueGreen.String())
	}
	return strings.Join(guards, ", ")
}

func (f forecast) drawAdditions(page *screen.Page, p policy.Policy) {
	if injected := f.injected(); injected.Len() > 0 {
		own := *f.Template()
		_, _ = inject.Take(&own, inject.Declared{}) // injected has read the same record
		page.Wrap(label("Injected"), screen.Plain, strings.Join(injected.Names(), ", "))
		for _, addition := range additions(own.Spec, f.Template().Spec) {
			page.Wrap(screen.Join(label(""), screen.Green.Of("+ ")), screen.Plain, addition)
		}
	}
	if p.Storage != "" {
		page.Wrap(label("Storage"), screen.Plain, string(p.Storage))
	}
	if p.Service != nil {
		parts := []string{string(cmp.Or(p.Service.Type, corev1.ServiceTypeClusterIP))}
		for _, port := range p.Service.Ports {
			parts = append(parts, fmt.Sprintf("port %d", port.Port))
		}
		page.Wrap(label("Service"), screen.Plain, strings.Join(parts, ", "))
	}
}

// additions lists what an injected pod spec has beyond the user's own.
func additions(own, injected corev1.PodSpec) (added []string) {
	owned := slices.Concat(own.InitContainers, own.Containers)
	for i, c := range slices.Concat(injected.InitContainers, injected.Containers) {
		at := slices.IndexFunc(owned, func(o corev1.Container) bool { return o.Name == c.Name })
		switch {
		case at < 0 && i < len(injected.InitContainers):
			added = append(added, fmt.Sprintf("init container %s (%s)", c.Name, c.Image))
		case at < 0:
			added = append(added, fmt.Sprintf("container %s (%s)", c.Name, c.Image))
		default:
			for _, variable := range beyond(owned[at].Env, c.Env) {
				added = append(added, fmt.Sprintf("variable %s in %s", variable.Name, c.Name))
			}
			for _, mount := range beyond(owned[at].VolumeMounts, c.VolumeMounts) {
				added = append(added, fmt.Sprintf("mount %s in %s", mount.MountPath, c.Name))
			}
		}
	}
	for _, volume := range beyond(own.Volumes, injected.Volumes) {
		added = append(added, "volume "+volume.Name)
	}
	for _, toleration := range beyond(own.Tolerations, injected.Tolerations) {
		added = append(added, "toleration of "+cmp.Or(toleration.Key, "any taint"))
	}
	return added
}

func beyond[T any](own, all []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool {
		return slices.ContainsFunc(own, func(o T) bool { return reflect.DeepEqual(o, item) })
	})
}

// drawShares draws each location's share, and its new pods at each stage.
func drawShares(page *screen.Page, title string, view rollout.View) {
	titles, table := []string{title, "PODS"}, screen.Table{Right: []int{1}}
	for _, stage := range view.Stages {
		table.Right, titles = append(table.Right, len(titles)), append(titles, stage.Name)
	}
	table.Header(titles...)
	row := func(name screen.Text, l rollout.LocationView) {
		cells := []screen.Text{name, number(l.Wanted)}
		for _, pods := range l.Stages {
			cells = append(cells, number(pods))
		}
		table.Row(append(cells, screen.Red.Of(string(l.Unusable)))...)
	}
	for _, g := range groupsOf(view.Locations) {
		if g.heading != "" {
			row(screen.Bold.Of(g.heading), g.sum)
		}
		for _, i := range g.members {
			row(screen.Plain.Of(g.indent+view.Locations[i].Name), view.Locations[i])
		}
	}
	page.Gap()
	page.Table(table)
}
