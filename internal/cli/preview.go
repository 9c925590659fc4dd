package cli

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"
	"gomodules.xyz/jsonpatch/v2"

	"nuwa.io/nuwa/internal/cli/screen"
	"nuwa.io/nuwa/pkg/mutate"
	"nuwa.io/nuwa/pkg/placement"
)

type previewOptions struct {
	files
	live   bool
	output format
	keys   placement.KeyLists
}

func previewCommand(p *plugin) *cobra.Command {
	var o previewOptions
	command := &cobra.Command{
		Use:   "preview -f FILE",
		Short: "Show what Nuwa would do with some manifests",
		Long: `Run the webhook's own code on the workloads, Injectors and Nodes in the input, and
show the pods for each location and stage, what is injected, and whether pods
restart. Where the webhook would refuse, this fails with the same message.

It needs no cluster. With --live it takes nodes, Injectors and the stored
workloads from one, by a dry run that changes nothing.`,
		Example: `  kubectl nuwa preview -f examples/
  helm template shop ./chart | kubectl nuwa preview -f - --live
  kubectl nuwa preview -f shop.yaml -o patch`,
		Args: noPaths,
		RunE: func(command *cobra.Command, _ []string) error { return o.run(command.Context(), p) },
	}
	o.addFlags(command)
	command.Flags().BoolVar(&o.live, "live", false, "Take nodes, Injectors and the stored workloads from the cluster")
	outputFlag(command, &o.output, asYAML, asJSON, asPatch)
	keyFlags(command, &o.keys)
	return command
}

func (o *previewOptions) run(ctx context.Context, p *plugin) error {
	objects, readErr := o.read(p.In)
	in := &previewInput{namespace: *p.flags.Namespace, pinned: *p.flags.Namespace != ""}
	predict := func(_ context.Context, c candidate) (forecast, error) {
		return predictOffline(c, mutate.Environment{
			Keys: o.keys, Nodes: in.nodes, Injectors: in.injectors[c.namespace],
			Storage: func() (mutate.StorageView, bool) { return in.storageView(c.namespace) },
		})
	}
	if o.live && len(objects) > 0 {
		live, err := p.newLive(ctx, in, o.keys)
		if err != nil {
			return errors.Join(readErr, err)
		}
		in.namespace, predict = live.namespace, live.predict
	}
	errs := []error{readErr}
	for _, object := range objects {
		warnings, err := in.add(object)
		p.warnAbout(object, warnings...)
		errs = append(errs, about(object, err))
	}
	if errors.Join(errs...) == nil && len(in.workloads)+len(in.injectors) == 0 {
		return errors.New("the input holds no Deployment, StatefulSet, DaemonSet or Injector")
	}
	var forecasts []forecast
	for _, c := range in.workloads {
		f, err := predict(ctx, c)
		if errs = append(errs, about(c.Object, err)); err == nil {
			p.warnAbout(c.Object, f.warnings...)
			forecasts = append(forecasts, f)
		}
	}
	err := errors.Join(errs...)
	if o.output == "" {
		return errors.Join(p.show(func(page *screen.Page) { drawPreview(page, forecasts, in.idleInjectors()) }), err)
	}
	if err != nil {
		return err // a program must not take a part for the whole
	}
	return o.print(p, forecasts)
}

func (o *previewOptions) print(p *plugin, forecasts []forecast) error {
	var admitted []json.RawMessage
	for _, f := range forecasts {
		if admitted = append(admitted, f.json); o.output == asPatch {
			if err := p.encode(asJSON, append([]jsonpatch.Operation{}, f.patch...)); err != nil {
				return err
			}
		}
	}
	if o.output == asPatch {
		return nil
	}
	return p.encode(o.output, listOf(admitted))
}
