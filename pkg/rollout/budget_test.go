package rollout

import (
	"strings"
	"testing"

	"nuwa.io/nuwa/pkg/policy"
)

func TestAStatefulSetsStageCoversItsUsableGroups(t *testing.T) {
	// Each word is an ordinal, from the top: its group, then * for a Ready new pod. Group x is unusable.
	for ordinals, want := range map[string]int{
		"a b c a b c":      3,
		"a a b c":          4,
		"a b x a":          2,
		"a* b* x* a":       3,
		"a b a b x* a* b*": 3,
		"a b a b c* a* b*": 5,
	} {
		line := lineup{contiguous: true}
		for _, word := range strings.Fields(ordinals) {
			at := slot{group: word[:1], usable: word[0] != 'x', updated: len(word) > 1}
			if at.updated {
				at.pod = &pod{available: true}
			}
			line.slots = append(line.slots, at)
		}
		if got := line.budgets([]policy.Stage{{Each: policy.EachGroup}})[0]; got != want {
			t.Errorf("%s: the stage has %d pods, want %d", ordinals, got, want)
		}
	}
}
