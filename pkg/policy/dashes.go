package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// falseHyphen finds a line that starts with what a word processor makes of a list's "-": a dash, a minus or a bullet.
var falseHyphen = regexp.MustCompile(`(?m)^[ \t-]*([\x{2010}-\x{2015}\x{2212}\x{2022}])`)

// blameDashes replaces the faults of an annotation that has a false hyphen with that one cause. YAML reads it as text,
// so it would show as a duplicate key, an unknown field or a syntax error some lines on.
func (p *parser) blameDashes() {
	for _, key := range []string{CoordinatesKey, StagesKey, ChecksKey, ServiceKey} {
		inKey := func(f Fault) bool { return strings.HasPrefix(f.Path, key) }
		first := slices.IndexFunc(p.faults, inKey)
		if first < 0 {
			continue
		}
		text := p.annotations[key]
		if at := falseHyphen.FindStringSubmatchIndex(text); at != nil {
			line, dash := 1+strings.Count(text[:at[2]], "\n"), text[at[2]:at[3]]
			message := fmt.Sprintf(`line %d: %q is not a hyphen, as when a word processor has replaced one: type "-" in its place`, line, dash)
			p.faults = slices.Insert(slices.DeleteFunc(p.faults, inKey), first, Fault{Path: key, Message: message})
		}
	}
}
