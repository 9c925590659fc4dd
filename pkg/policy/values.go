package policy

// Single values, read from the text that was typed.

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"

	"nuwa.io/nuwa/pkg/policy/yamltree"
)

const (
	maxCount      = 1_000_000
	maxNameLength = 63
)

func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
}

// choose finds text among the choices, in any letter case. It gives "" after a fault.
func choose[T ~string](p *parser, path, text string, choices ...T) T {
	text = trim(text)
	for _, choice := range choices {
		if strings.EqualFold(text, string(choice)) {
			return choice
		}
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	if text == "" {
		p.fault(path, "is empty: use %s, or remove it", either(names))
	} else {
		p.unknown(path, "value", text, names)
	}
	return ""
}

func (p *parser) duration(path, text, examples string) time.Duration {
	text = trim(text)
	d, err := time.ParseDuration(text)
	if err != nil {
		p.fault(path, "%s is not a duration in h, m or s, such as %s", yamltree.Quote(text), examples)
	} else if d < 0 {
		p.fault(path, "%s is negative: use 0s or more", yamltree.Quote(text))
	}
	return max(d, 0)
}

// text reads a scalar as it was typed, but for the spaces around it.
func (p *parser) text(path string, n *yaml.Node) (string, bool) {
	switch {
	case n.Kind != yaml.ScalarNode:
		p.fault(path, "must be a single value, not %s", describe(n))
	case trim(n.Value) == "":
		p.fault(path, "is empty: give it a value, or remove it")
	default:
		return trim(n.Value), true
	}
	return "", false
}

// field reads the text of an optional field. It is false where that is not set, and after a fault.
func (p *parser) field(m mapping, name string) (path, text string, ok bool) {
	path, n := m.get(name)
	if n != nil {
		text, ok = p.text(path, n)
	}
	return path, text, ok
}

// name reads the name of a stage or a check, which ends up in messages and on terminals.
func (p *parser) name(path string, n *yaml.Node) (string, bool) {
	name, ok := p.text(path, n)
	if ok && (len(name) > maxNameLength || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })) {
		p.fault(path, "%s is not a name: use at most %d printable characters", yamltree.Quote(name), maxNameLength)
		return "", false
	}
	return name, ok
}

// whole reads a decimal integer. Generators that know only floating point write 3 as 3.0, and a million as 1e+06.
func whole(text string) (int32, bool) {
	value, ok := finite(text)
	if !ok || value != math.Trunc(value) || math.Abs(value) > math.MaxInt32 {
		return 0, false
	}
	return int32(value), true
}

func finite(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

func (p *parser) boolean(path string, n *yaml.Node) bool {
	text, ok := p.text(path, n)
	if !ok {
		return false
	}
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
		return false
	}
	p.fault(path, "must be true or false, not %s", yamltree.Quote(text))
	return false
}
