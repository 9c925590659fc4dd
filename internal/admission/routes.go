// Package admission serves AdmissionReview v1. It answers from the caches alone, and makes no API call.
package admission

import (
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"
	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"nuwa.io/nuwa/internal/cache"
	"nuwa.io/nuwa/internal/metrics"
	v1 "nuwa.io/nuwa/pkg/apis/v1"
	"nuwa.io/nuwa/pkg/inject"
	"nuwa.io/nuwa/pkg/mutate"
	"nuwa.io/nuwa/pkg/placement"
	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

// Options are the server's settings.
type Options struct {
	// Self is the user name under which the controller writes.
	Self         string
	Keys         placement.KeyLists
	FirstRollout policy.FirstRollout
	NoPrometheus bool
}

type server struct {
	Options
	cache   *cache.Cache
	metrics *metrics.Metrics
}

// Routes gives the handler of every webhook.
func Routes(view *cache.Cache, measures *metrics.Metrics, options Options) http.Handler {
	s := &server{Options: options, cache: view, metrics: measures}
	routes := chi.NewRouter()
	for route, judge := range map[string]judge{
		"/mutate/workloads":     s.workload,
		"/mutate/pods":          s.pod,
		"/mutate/services":      s.service,
		"/validate/replicasets": s.replicaSet,
		"/validate/injectors":   s.injector,
	} {
		routes.Post(route, s.handle(route, judge))
	}
	return routes
}

func (s *server) workload(request *admissionv1.AdmissionRequest) (mutate.Result, error) {
	namespace := request.Namespace
	return verdict(mutate.Workload(mutate.Request{
		Kind: policy.Kind(request.Kind.Kind), Namespace: namespace,
		Object: request.Object.Raw, OldObject: request.OldObject.Raw, FromController: s.fromController(request),
	}, mutate.Environment{
		Keys: s.Keys, FirstRollout: s.FirstRollout, NoPrometheus: s.NoPrometheus, Leaving: s.cache.Leaving(),
		Nodes: s.cache.Nodes(), Injectors: s.cache.Injectors(namespace),
		Surroundings: func() inject.Surroundings { return s.cache.Surroundings(namespace) },
		Volumes:      func() map[string]*corev1.PersistentVolume { return s.cache.Volumes(namespace) },
		Storage: func() (mutate.StorageView, bool) {
			cluster, ready := s.cache.Storage()
			claim := func(name string) *corev1.PersistentVolumeClaim { return s.cache.Claim(namespace, name) }
			return mutate.StorageView{Cluster: cluster, Claim: claim}, ready
		},
	}))
}

func (s *server) pod(request *admissionv1.AdmissionRequest) (mutate.Result, error) {
	namespace := request.Namespace
	return verdict(mutate.Pod(request.Object.Raw, mutate.PodEnvironment{
		Namespace: namespace, Leader: s.cache.HasLeader(), Keys: s.Keys, Nodes: s.cache.Nodes,
		Workload: func(kind policy.Kind, name string) workload.Workload {
			return s.cache.Workload(cache.Key{Kind: kind, Namespace: namespace, Name: name})
		},
		Injectors:    func() []*v1.Injector { return s.cache.Injectors(namespace) },
		Surroundings: func() inject.Surroundings { return s.cache.Surroundings(namespace) },
	}))
}

// replicaSet holds the native controller back only while there is a leader to let it go on.
func (s *server) replicaSet(request *admissionv1.AdmissionRequest) (mutate.Result, error) {
	var before, set appsv1.ReplicaSet
	err := kjson.Unmarshal(request.Object.Raw, &set)
	if err == nil && len(request.OldObject.Raw) > 0 {
		err = kjson.Unmarshal(request.OldObject.Raw, &before)
	}
	if err != nil {
		return mutate.Result{}, badRequest("not a ReplicaSet: %w", err)
	}
	ref := metav1.GetControllerOfNoCopy(&set)
	if ref == nil || s.fromController(request) || !s.cache.HasLeader() {
		return mutate.Result{}, nil
	}
	owner := s.cache.Workload(cache.Key{Kind: policy.Kind(ref.Kind), Namespace: request.Namespace, Name: ref.Name})
	if owner == nil || owner.GetUID() != ref.UID {
		return mutate.Result{}, nil
	}
	return mutate.Result{}, errors.Join(
		mutate.Shrink(&set, owner), mutate.Misreads(&before, &set, owner), mutate.Empties(&set, s.cache.Followers(request.Namespace, ref.Name)))
}

// fromController tells the controller's writes from a person's. A service account is the controller's alone. Any
// other user name is that of a developer who runs the program with their own kubeconfig, and uses kubectl as well.
func (s *server) fromController(request *admissionv1.AdmissionRequest) bool {
	if request.UserInfo.Username != s.Self {
		return false
	}
	if strings.HasPrefix(s.Self, "system:serviceaccount:") {
		return true
	}
	var options metav1.UpdateOptions
	if kjson.Unmarshal(request.Options.Raw, &options) != nil || options.FieldManager != state.FieldManager {
		return false
	}
	// The plugin has the same field manager, and writes only decisions.
	var object, old metav1.PartialObjectMetadata
	if kjson.Unmarshal(request.Object.Raw, &object) != nil || kjson.Unmarshal(request.OldObject.Raw, &old) != nil {
		return false
	}
	return !slices.ContainsFunc([]string{policy.PromoteKey, policy.AbortKey, policy.RetryKey}, func(key string) bool {
		return object.Annotations[key] != old.Annotations[key]
	}) && maps.Equal(object.Labels, old.Labels)
}

// verdict tells a refusal from an object that could not be read.
func verdict(result mutate.Result, err error) (mutate.Result, error) {
	if _, refused := errors.AsType[policy.Faults](err); err != nil && !refused {
		return result, badRequest("%w", err)
	}
	return result, err
}
