package policy

// nuwa.io/checks: the Prometheus queries that a stage must pass.

import (
	"regexp"
	"slices"
	"strings"

	"nuwa.io/nuwa/pkg/policy/yamltree"
)

const maxChecks = 100

var (
	checkFields = []string{"name", "query", "min", "max"}
	constants   = []string{"${nuwa.namespace}", "${nuwa.workload}", "${nuwa.revision}"}

	reference    = regexp.MustCompile(`\$\{[\w. -]*\}?`)
	captureGroup = regexp.MustCompile(`\(\?P?<(\w+)>`)
)

func (p *parser) checks() []Check {
	var checks []Check
	for i, entry := range p.entries(ChecksKey, "[{name: errors, query: ..., max: 0.01}]", maxChecks) {
		m := p.mapping(index(ChecksKey, i), entry, checkFields)
		var check Check
		if path, n := m.get("name"); n != nil {
			check.Name, _ = p.name(path, n)
			if twin := slices.IndexFunc(checks, func(c Check) bool { return c.Name == check.Name }); twin >= 0 && check.Name != "" {
				p.fault(path, "%q is also the name of check %d: rename one", check.Name, twin)
			}
		}
		if path, query, ok := p.field(m, "query"); ok {
			check.Query = query
			p.references(path, query)
		}
		check.Min, check.Max = p.bound(m, "min"), p.bound(m, "max")
		if check.Min != nil && check.Max != nil && *check.Min > *check.Max {
			p.fault(m.path, "min %v is above max %v", *check.Min, *check.Max)
		}
		for _, field := range []string{"name", "query"} {
			if m.whole && !m.has(field) {
				p.fault(m.path, "has no %s: add one", field)
			}
		}
		if m.whole && !m.has("min") && !m.has("max") {
			p.fault(m.path, "has no bound: add min, max or both")
		}
		checks = append(checks, check)
	}
	return checks
}

func (p *parser) bound(m mapping, field string) *float64 {
	path, text, ok := p.field(m, field)
	if !ok {
		return nil
	}
	value, ok := finite(text)
	if !ok {
		p.fault(path, "must be a finite number such as 0.01, not %s", yamltree.Quote(text))
		return nil
	}
	return &value
}

// references refuses a ${…} that nothing would expand. PromQL's label_replace has its own, for capture groups.
func (p *parser) references(path, query string) {
	settled := map[string]bool{}
	for _, match := range captureGroup.FindAllStringSubmatch(query, -1) {
		settled["${"+match[1]+"}"] = true
	}
	for _, text := range reference.FindAllString(query, -1) {
		numbered := len(text) > len("${}") && strings.TrimLeft(text[2:], "0123456789") == "}"
		if !numbered && !settled[text] && !slices.Contains(constants, text) {
			p.unknown(path, "constant", text, constants)
			settled[text] = true
		}
	}
}
