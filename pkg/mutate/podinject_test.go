package mutate_test

import (
	"fmt"
	"testing"

	v1 "nuwa.io/nuwa/pkg/apis/v1"
	"nuwa.io/nuwa/pkg/mutate"
)

func TestAPodOptsOutInAnySpelling(t *testing.T) {
	injectors := fromYAML[[]*v1.Injector](t, `[{metadata: {name: logs}, spec: {selector: {}, postContainers: [{name: tail, image: tail}]}}]`)
	env := mutate.PodEnvironment{Injectors: func() []*v1.Injector { return injectors }}
	for value, injected := range map[string]bool{"true": true, "false": false, "False": false, "FALSE": false} {
		pod := fmt.Sprintf(`{metadata: {annotations: {nuwa.io/inject: %q}}, spec: {containers: [{name: job, image: job}]}}`, value)
		result, err := mutate.Pod(toJSON(t, fromYAML[document](t, pod)), env)
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, fmt.Sprintf("the injection with %q", value), len(result.Patch) > 0, injected)
	}
}
