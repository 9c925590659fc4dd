package manifest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const (
	node       = "apiVersion: v1\nkind: Node\nmetadata:\n  name: é\n"
	nodeJSON   = `{"apiVersion":"v1","kind":"Node","metadata":{"name":"é"}}`
	deployment = "apiVersion: apps/v1\nkind: Deployment\n"
)

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func utf16(t *testing.T, order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	t.Helper()
	encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestFormsOfOneObject(t *testing.T) {
	crlf := strings.ReplaceAll(node, "\n", "\r\n")
	const noMark = "kubectl refuses UTF-16 with no byte order mark: save the file as UTF-8"
	const notJSON = "an older kubectl, such as 1.30, takes a file that starts with { for JSON: start it with a --- line"
	const list = "apiVersion: v1\nkind: List\nitems:\n"
	for name, c := range map[string]struct {
		text      string
		documents []int
		warning   string
	}{
		"plain":            {node, []int{1}, ""},
		"nothing":          {"# only a comment\n---\n", nil, ""},
		"BOM and CRLF":     {"\ufeff" + crlf + "---\r\n\ufeff" + crlf, []int{1, 2}, ""},
		"UTF-16LE":         {utf16(t, unicode.LittleEndian, unicode.UseBOM, crlf), []int{1}, ""},
		"UTF-16BE":         {utf16(t, unicode.BigEndian, unicode.UseBOM, nodeJSON), []int{1}, ""},
		"unmarked LE":      {utf16(t, unicode.LittleEndian, unicode.IgnoreBOM, node), []int{1}, noMark},
		"unmarked BE":      {utf16(t, unicode.BigEndian, unicode.IgnoreBOM, node), []int{1}, noMark},
		"empty documents":  {"# a\n---\n# b\n---\n" + node + "---\n---\n" + node + "---\n", []int{2, 4}, ""},
		"JSON in a row":    {nodeJSON + nodeJSON + "\n" + nodeJSON, []int{1, 2, 3}, ""},
		"JSON and YAML":    {nodeJSON + "\n---\n" + node, []int{1, 2}, notJSON},
		"flow":             {"{apiVersion: v1, kind: Node, metadata: {name: é}}", []int{1}, notJSON},
		"List":             {list + "- &a " + nodeJSON + "\n- *a", []int{1, 1}, ""},
		"nested List":      {list + "- {apiVersion: v1, kind: List, items: [" + nodeJSON + "]}", []int{1}, "kubectl refuses a list within a list: move its items out"},
		"empty item":       {list + "-\n- " + nodeJSON, []int{1}, "kubectl refuses the empty item in this list: remove it"},
		"empty List":       {list, nil, ""},
		"typed list":       {"apiVersion: v1\nkind: NodeList\nitems: [{metadata: {name: é}}]", []int{1}, ""},
		"bare list":        {"[" + nodeJSON + "]", []int{1}, "kubectl refuses a bare list of objects: make it the items of a v1 List"},
		"carriage returns": {strings.ReplaceAll(node+"---\n"+node, "\n", "\r"), []int{1, 2}, "kubectl misses documents in this file: put --- on a line of its own between them"},
		"on the separator": {"--- " + nodeJSON, []int{1}, `kubectl stops at or before this document: "invalid Yaml document separator: {\"apiVersion\":\"v1\",\"kind\":\...`},
	} {
		t.Run(name, func(t *testing.T) {
			var want []Object
			for _, document := range c.documents {
				o := Object{APIVersion: "v1", Kind: "Node", Name: "é", File: "f", Document: document, JSON: []byte(nodeJSON)}
				if c.warning != "" {
					o.Warnings = []string{c.warning}
				}
				want = append(want, o)
			}
			got, err := Decode("f", []byte(c.text))
			equal(t, nil, err)
			equal(t, want, got)
		})
	}
}

func TestValues(t *testing.T) {
	asText := func(typed, read, key string) string {
		return fmt.Sprintf("line 3: kubectl reads %q as %s, which Kubernetes refuses in %q: quote it", typed, read, key)
	}
	for _, c := range []struct {
		text, want string
		warnings   []string
	}{
		{
			"apiVersion: v1\nkind: Node\nmetadata: {labels: {zone: NO, rack: 01, row: 1.10, day: 2001-01-01, gone: null}}",
			`"metadata":{"labels":{"zone":"NO","rack":"01","row":"1.10","day":"2001-01-01","gone":null}}`,
			[]string{asText("NO", "false", "zone"), asText("01", "1", "rack"), asText("1.10", "1.1", "row")},
		},
		{
			deployment + "spec: {selector: {matchLabels: {a: true}, matchExpressions: [{values: [010]}]}, template: {spec: {nodeSelector: {b: 1e3}}}}",
			`"spec":{"selector":{"matchLabels":{"a":"true"},"matchExpressions":[{"values":["010"]}]},"template":{"spec":{"nodeSelector":{"b":"1e3"}}}}`,
			[]string{asText("true", "true", "a"), asText("010", "8", "values"), asText("1e3", "1000", "b")},
		},
		{
			"apiVersion: example.com/v1\nkind: AllowList\nmetadata: {annotations: {a: false, on: x}}",
			`"metadata":{"annotations":{"a":"false","on":"x"}}`,
			[]string{asText("false", "false", "a"), `line 3: kubectl reads the key "on" as true: quote it`},
		},
		{
			"apiVersion: nuwa.nip.io/v1\nkind: Injector\nspec: {env: [{value: 80}]}",
			`"spec":{"env":[{"value":"80"}]}`, []string{asText("80", "80", "value")},
		},
		{
			"apiVersion: nuwa.nip.io/v1\nkind: Stone\nspec: {coordinates: [{zoneset: [{rack: 01}]}]}",
			`"spec":{"coordinates":[{"zoneset":[{"rack":"01"}]}]}`, []string{asText("01", "1", "rack")},
		},
		{
			deployment + `spec: {replicas: "3", paused: "true", strategy: {rollingUpdate: {maxSurge: "1", maxUnavailable: 25%}}}`,
			`"spec":{"replicas":3,"paused":true,"strategy":{"rollingUpdate":{"maxSurge":1,"maxUnavailable":"25%"}}}`,
			[]string{
				`line 3: kubectl sends "3" as text, which Kubernetes refuses in "replicas": drop the quotes`,
				`line 3: kubectl sends "true" as text, which Kubernetes refuses in "paused": drop the quotes`,
				`line 3: kubectl sends "1" as text, which Kubernetes refuses in "maxSurge": drop the quotes`,
			},
		},
		{
			"apiVersion: v1\nkind: Pod\nspec: {hostPID: yes, volumes: [{secret: {defaultMode: 0644}}], overhead: {cpu: 0.50, memory: '1'}}",
			`"spec":{"hostPID":true,"volumes":[{"secret":{"defaultMode":420}}],"overhead":{"cpu":0.5,"memory":"1"}}`, nil,
		},
		{
			deployment + "future: {a: 9007199254740993, b: '3', c: off, d: [], e: !!binary aGk=, f: 123456789012345678901234567890}",
			`"future":{"a":9007199254740993,"b":"3","c":false,"d":[],"e":"hi","f":123456789012345678901234567890}`,
			[]string{`line 3: kubectl rounds "f" to 1.2345678901234568e+29: quote it if every digit counts`},
		},
		{deployment + "a: &a {b: 1}\nc: {<<: *a, b: 2}", `"a":{"b":1},"c":{"b":2}`, nil},
		{
			deployment + "a: &a {b: 1}\nc: {b: 2, <<: *a}", `"a":{"b":1},"c":{"b":2}`,
			[]string{`line 4: kubectl reads "b" differently: where a merge key (<<) sets it too, put << first`},
		},
	} {
		t.Run(c.text, func(t *testing.T) {
			objects, err := Decode("f", []byte(c.text))
			if err != nil {
				t.Fatal(err)
			}
			o := objects[0]
			equal(t, fmt.Sprintf(`{"apiVersion":%q,"kind":%q,%s}`, o.APIVersion, o.Kind, c.want), string(o.JSON))
			equal(t, c.warnings, o.Warnings)
		})
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{node + "---\n" + node + "kind: Pod", `f, document 2: line 10: duplicate key "kind": keep one`},
		{node + "---\n" + node + "spec:\n\ta: b", "f, document 2: line 11: a tab is used for indentation: use spaces"},
		{node + "---\n\ta: b", "f, document 2: line 6: a tab is used for indentation: use spaces"},
		{node + "a: &a " + strings.Repeat("x", 50_000) + "\nb: [" + strings.Repeat("*a,", 100) + "]",
			"f, document 1: aliases expand to far more than was written (an alias bomb): use fewer aliases"},
		{"hello\n---\nkind: Node\n---\napiVersion: v1", `f, document 1: line 1: "hello" is not a Kubernetes object` +
			"\nf, document 2: line 3: has no apiVersion, which every Kubernetes object needs" +
			"\nf, document 3: line 5: has no kind, which every Kubernetes object needs"},
		{"apiVersion: v1\nkind: List\nitems: {}", "f, document 1: line 3: the items of a list must be a list of objects"},
		{deployment + "metadata:\n  annotations:\n    nuwa.io/coordinates:\n      - zone: A",
			`f, document 1: line 5: "nuwa.io/coordinates" must be text, not a list or a mapping: put | after its colon, or quote it`},
		{"```yaml\n" + node + "```", "f, document 1: not valid YAML or JSON: found character that cannot start any token; " +
			"line 1 is a Markdown fence: remove it"},
		{"a: b\nc:\u00a0d\ne: f", "f, document 1: not valid YAML or JSON near line 2: could not find expected ':'; " +
			"line 2 has a no-break space: type an ordinary one"},
		{"a:\n– b: c\n  d: e", "f, document 1: not valid YAML or JSON near line 3: mapping values are not allowed in this context; " +
			`line 2 starts with a dash or a bullet: type "-" in its place`},
		{"// shop\n{\n\"a\": 1}", "f, document 1: not valid YAML or JSON near line 3: mapping values are not allowed in this context; " +
			"line 1 starts with //: JSON has no comments, and YAML's start with #"},
		{node + "a: .inf", `f, document 1: line 5: ".inf" has no JSON form: quote it`},
		{node + "# caf\xe9", "f: line 5: is not UTF-8 or UTF-16 text: save the file as UTF-8"},
		{"\xff\xfea\x00b", "f: starts as UTF-16 but has an odd length, so it is damaged: save it as UTF-8"},
	} {
		t.Run(c.want, func(t *testing.T) {
			_, err := Decode("f", []byte(c.text))
			equal(t, c.want, fmt.Sprint(err))
		})
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(node + "---\n" + deployment + "spec: {replicas: '1', template: &a {metadata: {labels: {a: 01}}}, b: {<<: *a}}"))
	f.Add([]byte(`{"apiVersion": "v1", "kind": "NodeList", "items": [{"a": 1.5}]}` + nodeJSON))
	f.Fuzz(func(t *testing.T, content []byte) {
		objects, _ := Decode("f", content)
		for _, o := range objects {
			if !json.Valid(o.JSON) || o.Kind == "" {
				t.Fatalf("unsound object %s", o.JSON)
			}
		}
	})
}
