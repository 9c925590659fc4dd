package policy

import (
	"fmt"
	"testing"
)

func TestAWordProcessorsDashIsNamed(t *testing.T) {
	for name, c := range map[string]struct {
		key, text string
		line      int
		dash      string
	}{
		"one entry":         {CoordinatesKey, "– zone: A", 1, "–"},
		"two entries":       {CoordinatesKey, "– {zone: A}\n– {zone: B}", 1, "–"},
		"after a hyphen":    {CoordinatesKey, "- zone: A\r\n— zone: B\r\n", 2, "—"},
		"in a zoneset":      {CoordinatesKey, "- group: a\n  zoneset:\n  – zone: A", 3, "–"},
		"a bullet":          {StagesKey, "• name: Canary\n  pods: 1", 1, "•"},
		"a minus":           {ChecksKey, "− {name: up, query: up, min: 1}", 1, "−"},
		"a Service's ports": {ServiceKey, "ports:\n  – port: 80", 2, "–"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Parse(Deployment, annotations{c.key: c.text})
			const message = `%s: line %d: %q is not a hyphen, as when a word processor has replaced one: type "-" in its place`
			equal(t, fmt.Sprintf(message, c.key, c.line, c.dash), messages(t, err))
		})
	}
}

func TestADashInASoundAnnotationIsText(t *testing.T) {
	_, err := Parse(Deployment, annotations{StagesKey: "- name: >-\n    one\n    – first\n  pods: 1", SoakKey: "-1s"})
	equal(t, SoakKey+`: "-1s" is negative: use 0s or more`, messages(t, err))
}
