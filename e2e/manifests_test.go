package e2e

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"callyard.dev/callyard/internal/testbed/process"
)

const manifestFolder = "../deploy/kubernetes/"

type reference struct{ Name string }

type httpProbe struct {
	HTTPGet struct{ Path string } `yaml:"httpGet"`
}

type podContainer struct {
	Command []string
	EnvFrom []struct {
		SecretRef reference `yaml:"secretRef"`
	} `yaml:"envFrom"`
	Mounts []struct {
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
	Startup   httpProbe `yaml:"startupProbe"`
	Liveness  httpProbe `yaml:"livenessProbe"`
	Readiness httpProbe `yaml:"readinessProbe"`
}

type podSpec struct {
	Containers []podContainer
	Volumes    []struct {
		ConfigMap reference `yaml:"configMap"`
	}
}

// manifest has the fields that the test acts on, of every kind.
type manifest struct {
	Kind     string
	Metadata reference
	Spec     struct {
		Template struct{ Spec podSpec }
		Target   reference `yaml:"scaleTargetRef"`
		Triggers []struct {
			Name           string
			Metadata       map[string]string
			Authentication reference `yaml:"authenticationRef"`
		}
		Secrets []struct{ Name, Key string } `yaml:"secretTargetRef"`
	}
}

// namespace is what the kustomization makes, and the secrets that the manual says to create.
type namespace struct {
	site
	objects    map[string]manifest
	configMaps map[string]string
	secrets    map[string]map[string]string
}

func newNamespace(s site) namespace {
	n := namespace{s, map[string]manifest{}, map[string]string{}, map[string]map[string]string{}}
	var kustomization struct {
		Resources  []string
		ConfigMaps []struct {
			Name  string
			Files []string
		} `yaml:"configMapGenerator"`
	}
	require.NoError(s.t, yaml.Unmarshal([]byte(s.read(manifestFolder+"kustomization.yaml")), &kustomization))
	for _, configMap := range kustomization.ConfigMaps {
		n.configMaps[configMap.Name] = s.mount(manifestFolder + configMap.Files[0])
	}
	for _, name := range kustomization.Resources {
		for documents := yaml.NewDecoder(strings.NewReader(s.read(manifestFolder + name))); ; {
			var m manifest
			err := documents.Decode(&m)
			if errors.Is(err, io.EOF) {
				break
			}
			require.NoError(s.t, err)
			n.objects[m.Kind+"/"+m.Metadata.Name] = m
		}
	}
	manual := strings.ReplaceAll(s.read("../docs/deployment.md"), "\\\n", "")
	for _, secret := range regexp.MustCompile(`create secret generic (\w+)(.*)`).FindAllStringSubmatch(manual, -1) {
		n.secrets[secret[1]] = map[string]string{}
		for _, literal := range regexp.MustCompile(`--from-literal (\w+)=(\S+)`).FindAllStringSubmatch(secret[2], -1) {
			n.secrets[secret[1]][literal[1]] = literal[2]
		}
	}
	return n
}

func (n namespace) object(name string) manifest {
	require.Contains(n.t, n.objects, name)
	return n.objects[name]
}

func (n namespace) pod(owner string) *process.Process {
	pod := n.object(owner).Spec.Template.Spec
	c := pod.Containers[0]
	return n.container(c.Command, n.secrets[c.EnvFrom[0].SecretRef.Name], c.Mounts[0].Path, n.configMaps[pod.Volumes[0].ConfigMap.Name])
}
