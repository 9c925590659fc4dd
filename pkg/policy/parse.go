package policy

import (
	"fmt"
	"strings"
	"time"
)

const defaultRebalance = 2 * time.Minute

// Parse reads a workload's annotations. It refuses whatever the kind and the annotations alone show to be wrong: the
// error is then Faults, with every fault, and the Policy is the zero value.
func Parse(kind Kind, annotations map[string]string) (Policy, error) {
	p := parser{kind: kind, annotations: annotations}
	p.unknownAnnotations()

	var policy Policy
	policy.Placement = p.placement()
	if p.has(StorageKey) && !p.refusedOnDaemonSet(StorageKey, "") {
		policy.Storage = choose(&p, StorageKey, annotations[StorageKey], Binpack, Spreadout)
	}
	policy.Rollout = p.rollout(policy.Placement)
	policy.Service = p.service()
	if p.has(InjectKey) {
		policy.NoInject = choose(&p, InjectKey, annotations[InjectKey], "true", "false") == "false"
	}
	p.decisions(&policy)
	p.blameDashes()

	if err := p.faults.Err(); err != nil {
		return Policy{}, err
	}
	return policy, nil
}

// parser collects faults while it reads. After a fault its methods return a harmless value, so that reading goes on.
type parser struct {
	kind        Kind
	annotations map[string]string
	faults      Faults
}

func (p *parser) fault(path, format string, args ...any) {
	p.faults = append(p.faults, Fault{Path: path, Message: fmt.Sprintf(format, args...)})
}

func (p *parser) has(key string) bool {
	_, ok := p.annotations[key]
	return ok
}

// refusedOnDaemonSet reports a setting that decides how many pods run where.
func (p *parser) refusedOnDaemonSet(path, alternative string) bool {
	if p.kind == DaemonSet {
		p.fault(path, "does not apply to a DaemonSet, which runs one pod on each node: remove it%s", alternative)
	}
	return p.kind == DaemonSet
}

func (p *parser) placement() *Placement {
	placement := &Placement{Rebalance: defaultRebalance}
	if p.has(CoordinatesKey) {
		placement.Groups = p.coordinates()
	}
	if p.has(SpreadKey) && !p.refusedOnDaemonSet(SpreadKey, ", or choose nodes with "+CoordinatesKey) {
		placement.Spread = choose(p, SpreadKey, p.annotations[SpreadKey], Levels()...)
		if p.has(CoordinatesKey) {
			p.fault(SpreadKey, "cannot be used with %s: keep one of them", CoordinatesKey)
		}
	}
	placed := p.has(CoordinatesKey) || p.has(SpreadKey)
	if p.has(RebalanceKey) && !p.refusedOnDaemonSet(RebalanceKey, "") {
		if !placed {
			p.fault(RebalanceKey, "needs placement: add %s or %s, or remove it", CoordinatesKey, SpreadKey)
		}
		if value := p.annotations[RebalanceKey]; strings.EqualFold(trim(value), "never") {
			placement.Never = true
		} else {
			placement.Rebalance = p.duration(RebalanceKey, value, "30s, 2m or never")
		}
	}
	if !placed {
		return nil
	}
	return placement
}
