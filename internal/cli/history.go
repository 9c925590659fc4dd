package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/duration"

	"nuwa.io/nuwa/internal/cli/screen"
	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

// The annotations in which Kubernetes numbers a ReplicaSet, and in which people say why a template changed.
const (
	changeCauseKey = "kubernetes.io/change-cause"
)

// entry is one line of a history. Its JSON is the output of -o json.
type entry struct {
	// Number is what kubectl rollout undo --to-revision takes. It is 0 once Kubernetes has dropped the template.
	Number int64 `json:"number,omitempty"`
	// Revision is empty for a template from before Nuwa.
	Revision string `json:"revision,omitempty"`
	Current  bool   `json:"current"`
	Stable   bool   `json:"stable"`
	// Completed is set for the revisions to which a rollback is not staged.
	Completed   bool      `json:"completed"`
	Created     time.Time `json:"created,omitzero"`
	Images      []string  `json:"images,omitempty"`
	ChangeCause string    `json:"changeCause,omitempty"`
}

func historyCommand(p *plugin) *cobra.Command {
	var output format
	command := &cobra.Command{
		Use:   "history KIND/NAME",
		Short: "List a workload's revisions",
		Long: `List a workload's revisions, oldest first. NUMBER is what "kubectl rollout undo
--to-revision" takes. Going back to a stable or completed revision is not staged.`,
		Example:           "  kubectl nuwa history deployment/shop\n  kubectl rollout undo deployment/shop --to-revision=2",
		ValidArgsFunction: p.completeWorkload,
		RunE: func(command *cobra.Command, args []string) error {
			c, w, err := p.open(command.Context(), args)
			if err != nil {
				return err
			}
			status, record, err := load(w)
			if err != nil {
				return err
			}
			stored, err := c.storedTemplates(command.Context(), w)
			if err != nil {
				return err
			}
			entries := history(stored, status, record)
			if output != "" {
				return p.encode(output, listOf(entries))
			}
			return p.show(func(page *screen.Page) { drawHistory(page, w, entries, status.Phase, time.Now()) })
		},
	}
	outputFlag(command, &output, asJSON, asYAML)
	return command
}

// storedTemplates gives an entry for each template that Kubernetes keeps for a workload.
func (c *connection) storedTemplates(ctx context.Context, w workload.Workload) ([]entry, error) {
	keeper := "controllerrevisions"
	if w.Kind() == policy.Deployment {
		keeper = "replicasets"
	}
	objects, _, err := newFeed(c.AppsV1().RESTClient(), keeper, c.namespace, selecting(w)).list(ctx)
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, object := range objects {
		if o, ok := object.(metav1.Object); ok && metav1.IsControlledBy(o, w) {
			number, template, err := numberedTemplate(object)
			if err != nil {
				return nil, fmt.Errorf("%s/%s: %w", keeper, o.GetName(), err)
			}
			e := entry{
				Number: number, Revision: template.Annotations[state.RevisionKey],
				Created: o.GetCreationTimestamp().UTC(), ChangeCause: o.GetAnnotations()[changeCauseKey],
			}
			for _, container := range template.Spec.Containers {
				e.Images = append(e.Images, container.Image)
			}
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func numberedTemplate(object runtime.Object) (int64, corev1.PodTemplateSpec, error) {
	switch o := object.(type) {
	case *appsv1.ReplicaSet:
		number, _ := strconv.ParseInt(o.Annotations[workload.SequenceKey], 10, 64) // one that was just adopted has none
		return number, o.Spec.Template, nil
	case *appsv1.ControllerRevision:
		var patch appsv1.DaemonSet // a StatefulSet's template is at the same path
		err := json.Unmarshal(o.Data.Raw, &patch)
		return o.Revision, patch.Spec.Template, err
	}
	return 0, corev1.PodTemplateSpec{}, fmt.Errorf("a %T holds no template", object)
}

// history joins the stored templates with Nuwa's record, oldest first.
func history(entries []entry, status state.Status, record state.Record) []entry {
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(b.Number, a.Number) })
	find := func(revision string) int {
		return slices.IndexFunc(entries, func(e entry) bool { return e.Revision == revision })
	}
	for _, completed := range record.Completed() {
		// A template from before the opt-in has no stamp. The one that Nuwa adopted is the newest of those.
		if unstamped := find(""); completed.Label == "" && unstamped >= 0 {
			entries[unstamped].Revision = completed.Name
		} else if find(completed.Name) < 0 {
			entries = append(entries, entry{Revision: completed.Name})
		}
	}
	if find(status.Revision) < 0 {
		if len(entries) > 0 && entries[0].Revision == "" && status.Unstaged {
			entries[0].Revision = status.Revision // a native update leaves no stamp
		} else {
			entries = slices.Insert(entries, 0, entry{Revision: status.Revision})
		}
	}
	for i, e := range entries {
		if e.Revision != "" {
			entries[i].Current, entries[i].Stable = e.Revision == status.Revision, e.Revision == status.StableRevision
			entries[i].Completed = record.Approves(e.Revision)
		}
	}
	slices.Reverse(entries)
	return entries
}

func drawHistory(page *screen.Page, w workload.Workload, entries []entry, phase state.Phase, now time.Time) {
	table := screen.Table{OneLine: true}
	table.Header("NUMBER", "REVISION", "STATE", "AGE", "IMAGES")
	if slices.ContainsFunc(entries, func(e entry) bool { return e.ChangeCause != "" }) {
		table.Rows[0] = append(table.Rows[0], screen.Faint.Of("CHANGE-CAUSE"))
	}
	var back int64
	for _, e := range entries {
		role := screen.Faint.Of("superseded")
		switch {
		case e.Current:
			role = phaseStyles[phase].Of("current:" + string(phase))
		case e.Stable:
			role = screen.Green.Of("stable")
		case e.Completed:
			role = screen.Plain.Of("completed")
		}
		number, age := "-", "-"
		if e.Number > 0 {
			number, age = strconv.FormatInt(e.Number, 10), duration.HumanDuration(now.Sub(e.Created))
		}
		if e.Completed && !e.Current && e.Number > 0 {
			back = e.Number
		}
		table.Row(screen.Plain.Of(number), screen.Plain.Of(cmp.Or(e.Revision, "-")), role, screen.Plain.Of(age),
			screen.Plain.Of(cmp.Or(strings.Join(e.Images, ","), "-")), screen.Plain.Of(e.ChangeCause))
	}
	page.Table(table)
	if back > 0 {
		page.Gap()
		page.Line(label("Go back"), screen.Bold.Of(fmt.Sprintf("kubectl rollout undo %s -n %s --to-revision=%d", workload.Ref(w), w.GetNamespace(), back)))
	}
}
