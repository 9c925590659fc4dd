package cluster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Root returns the checkout that holds the working directory.
func Root() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, chartPath, "Chart.yaml")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("run this inside a checkout of Nuwa")
}

// lockCache returns a directory of the user's cache, which no other run enters until unlock is called.
func lockCache(ctx context.Context, name string) (dir string, unlock func() error, err error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return "", nil, err
	}
	dir = filepath.Join(base, "nuwa", name)
	if err := os.MkdirAll(filepath.Dir(dir), 0o750); err != nil {
		return "", nil, err
	}
	lock, err := os.Create(dir + ".lock")
	if err != nil {
		return "", nil, err
	}
	for waited := time.Duration(0); ; waited += pollInterval {
		err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return dir, lock.Close, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) || ctx.Err() != nil {
			return "", nil, errors.Join(fmt.Errorf("locking %s: %w", dir, err), ctx.Err(), lock.Close())
		}
		if waited == 3*time.Second {
			say("waiting for another run to finish %s", dir)
		}
		time.Sleep(pollInterval)
	}
}

// cached returns a directory of the user's cache, calling fill unless an earlier call finished.
func cached(ctx context.Context, name, doing string, fill func(dir string) error) (_ string, err error) {
	dir, unlock, err := lockCache(ctx, name)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	marker := filepath.Join(dir, ".complete")
	if _, err := os.Stat(marker); err == nil {
		return dir, nil
	}
	say("%s, once, into %s", doing, dir)
	began := time.Now()
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", err
	}
	say("done in %s", time.Since(began).Round(time.Second))
	return dir, os.WriteFile(marker, nil, 0o600)
}

// A goTool is a module under tools/ and the programs that it builds.
type goTool struct {
	module   string
	takes    string            // on two cores, with an empty build cache
	packages map[string]string // by program
	ldflags  string
}

// build returns the directory of the programs. Any change to the module's files makes a new one.
func (t goTool) build(ctx context.Context) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	source := filepath.Join(root, "tools", t.module)
	files, err := os.ReadDir(source)
	if err != nil {
		return "", err
	}
	inputs := []byte(t.ldflags)
	for _, file := range files {
		if ext := filepath.Ext(file.Name()); ext != ".go" && ext != ".mod" {
			continue
		}
		data, err := os.ReadFile(filepath.Join(source, file.Name()))
		if err != nil {
			return "", err
		}
		inputs = append(inputs, data...)
	}
	doing := fmt.Sprintf("building %s with Go (about %s)", t.module, t.takes)
	return cached(ctx, t.module+"-"+digest(inputs), doing, func(dir string) error {
		for program, pkg := range t.packages {
			cmd := command(ctx, "go", "build", "-race=false", "-buildvcs=false", "-ldflags=-s -w "+t.ldflags, "-o", filepath.Join(dir, program), pkg)
			cmd.Dir, cmd.Env = source, append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
			if _, err := output(cmd); err != nil {
				return err
			}
		}
		return nil
	})
}

// The product's programs are built once in each process. GOFLAGS applies, so -race and -cover reach them.
var (
	webhookProgram = sync.OnceValues(func() (string, error) { return buildProduct("webhook") })
	pluginProgram  = sync.OnceValues(func() (string, error) { return buildProduct("kubectl-nuwa") })
)

func buildProduct(name string) (_ string, err error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	ctx := context.Background()
	race := fmt.Sprint("-race=", racing())
	dir, unlock, err := lockCache(ctx, "checkout-"+digest([]byte(root+os.Getenv("GOFLAGS")+race)))
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	program := filepath.Join(dir, name)
	cmd := command(ctx, "go", "build", "-buildvcs=false", "-ldflags=-w", race, "-o", program, "./cmd/"+name)
	cmd.Dir = root
	_, err = output(cmd)
	return program, err
}

func digest(data []byte) string {
	return fmt.Sprintf("%.6x", sha256.Sum256(data))
}

func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "cluster:", strings.TrimSpace(fmt.Sprintf(format, args...)))
}
