// Package cluster runs a real Kubernetes control plane as local processes, with KWOK playing the kubelets, and Nuwa
// on top of it. It needs neither containers nor root, and every connection stays on loopback.
//
// NUWA_KUBERNETES chooses the minor version. Programs are looked for in the directory NUWA_PROGRAMS, then on PATH;
// failing that they come from conda-forge where a conda client exists, or are built from the modules under tools/,
// and are kept in the user's cache directory.
package cluster

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// Options may be left empty.
type Options struct {
	// Kubernetes is a minor version such as "1.30". It overrides NUWA_KUBERNETES.
	Kubernetes string
	// Dir holds state and logs, and is kept. By default a temporary directory is made, which Stop removes.
	Dir string
	// CertManager runs cert-manager's controllers, and makes Install use them in place of a ready-made Secret.
	CertManager bool
	// APIServerArgs are added to the API server's own, for an audit log, say.
	APIServerArgs []string
}

// A Cluster is safe for use by parallel tests.
type Cluster struct {
	// Config, Client and Kubeconfig are an administrator's, with no rate limit.
	Config     *rest.Config
	Client     kubernetes.Interface
	Kubeconfig string
	// Dir holds each program's log, as <name>.log.
	Dir string
	// BinDir holds kubectl and helm.
	BinDir string

	options       Options
	root          string
	programs      programs
	apiServerArgs []string
	kubelets      *process

	mu        sync.Mutex
	apiServer *process
	cleanups  []func()
}

// Start returns once pods can be created. The cluster has no nodes yet, and outlives ctx: end it with Stop.
func Start(ctx context.Context, options Options) (_ *Cluster, err error) {
	c := &Cluster{options: options}
	if c.root, err = Root(); err != nil {
		return nil, err
	}
	if c.programs, err = findPrograms(ctx, options.Kubernetes); err != nil {
		return nil, err
	}
	if options.Dir == "" {
		c.Dir, err = os.MkdirTemp("", "nuwa-cluster-")
	} else {
		c.Dir, err = filepath.Abs(options.Dir)
	}
	if err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{c.linkPrograms, c.startControlPlane, c.startCertManager} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, c.Stop())
		}
	}
	return c, nil
}

// Stop ends every process of the cluster, Nuwa's included.
func (c *Cluster) Stop() error {
	c.mu.Lock()
	cleanups := c.cleanups
	c.cleanups = nil
	c.mu.Unlock()
	for _, cleanup := range slices.Backward(cleanups) {
		cleanup()
	}
	races := c.races()
	if c.options.Dir == "" {
		return errors.Join(races, os.RemoveAll(c.Dir))
	}
	return races
}

func (c *Cluster) onStop(cleanup func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cleanups = append(c.cleanups, cleanup)
}

// run starts a program that lives as long as the cluster.
func (c *Cluster) run(program string, args ...string) (*process, error) {
	p, err := spawn(c.path(filepath.Base(program)+".log"), program, args...)
	if err == nil {
		c.onStop(p.kill)
	}
	return p, err
}

func (c *Cluster) linkPrograms(context.Context) error {
	c.BinDir = c.path("bin")
	if err := os.MkdirAll(c.BinDir, 0o700); err != nil {
		return err
	}
	return errors.Join(
		os.Symlink(filepath.Join(c.programs.kubernetes, "kubectl"), filepath.Join(c.BinDir, "kubectl")),
		os.Symlink(c.programs.helm, filepath.Join(c.BinDir, "helm")),
	)
}

// Kubectl returns a kubectl command for this cluster. Like Helm and Plugin, it runs in the root of the checkout.
func (c *Cluster) Kubectl(ctx context.Context, args ...string) *exec.Cmd {
	return c.client(ctx, filepath.Join(c.BinDir, "kubectl"), args)
}

// Helm returns a Helm 4 command for this cluster.
func (c *Cluster) Helm(ctx context.Context, args ...string) *exec.Cmd {
	return c.client(ctx, c.programs.helm, args)
}

// Plugin returns a kubectl-nuwa command for this cluster. If the plugin does not build, running the command says so.
func (c *Cluster) Plugin(ctx context.Context, args ...string) *exec.Cmd {
	program, err := pluginProgram()
	cmd := c.client(ctx, program, args)
	if err != nil {
		cmd.Err = err
	}
	return cmd
}

// Webhook returns a command of the webhook program as the administrator, such as "pre-delete".
func (c *Cluster) Webhook(ctx context.Context, args ...string) *exec.Cmd {
	program, err := webhookProgram()
	cmd := c.client(ctx, program, append([]string{"--kubeconfig=" + c.Kubeconfig}, args...))
	if err != nil {
		cmd.Err = err
	}
	return cmd
}

// client sees nothing of the user's own settings, which could point it at another cluster.
func (c *Cluster) client(ctx context.Context, program string, args []string) *exec.Cmd {
	cmd := command(ctx, program, args...)
	cmd.Dir = c.root
	cmd.Env = []string{
		"KUBECONFIG=" + c.Kubeconfig,
		"HOME=" + c.path("home"),
		"PATH=" + c.BinDir + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"TMPDIR=" + os.TempDir(),
		"GOCOVERDIR=" + os.Getenv("GOCOVERDIR"),
	}
	return cmd
}

// CreateNamespace returns once pods can be created in the new namespace.
func (c *Cluster) CreateNamespace(ctx context.Context, name string, labels map[string]string) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
	if _, err := c.Client.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); err != nil {
		return err
	}
	return await(ctx, c.hasDefaultAccount(name))
}

func (c *Cluster) hasDefaultAccount(namespace string) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := c.Client.CoreV1().ServiceAccounts(namespace).Get(ctx, "default", metav1.GetOptions{})
		return err
	}
}
