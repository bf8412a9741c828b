package config

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/playbook"
	"callyard.dev/callyard/orchestration/internal/trigger"
)

// addSources gives each object its part of a file's text. If the file has nothing else, an only object gets all of it.
// Listed are the playbooks that stand in the section of that name.
func addSources(objects []definition.Object, file *configfile.File, listed []playbook.Playbook, nothingElse bool) {
	if file == nil {
		return
	}
	excerpts := file.Excerpts()
	for i := range objects {
		object := &objects[i]
		at := slices.IndexFunc(listed, func(p playbook.Playbook) bool { return p.Name == object.Name })
		switch {
		case len(objects) == 1 && nothingElse && len(listed) == 0:
			object.Source = excerpts.Whole()
		case object.Kind == definition.KindPolicy:
			object.Source = excerpts.Top(definition.PolicyName)
		case object.Kind != definition.KindPlaybook:
			object.Source = excerpts.Entry(string(object.Kind)+"s", object.Name)
		case at >= 0:
			object.Source = excerpts.Item("playbooks", at)
		default:
			object.Source = excerpts.Top("name", "description", "input", "steps", "output")
		}
		if object.Kind == definition.KindTrigger {
			object.Source = withoutSecret(object.Source, object.Name, object.Body.(trigger.Trigger).Webhook)
		} else if webhookInComment.MatchString(object.Source) { // a trigger that is out of use
			object.Source = configfile.Rewrite(configfile.AsWritten(object.Source), withoutSecretsInComments(object.Source))
		}
	}
}

var (
	plainVariable    = regexp.MustCompile(`^\$\{\w+\}$`)
	secretInComment  = regexp.MustCompile(`(#.*\bsecret"?:\s*)("[^"\n]*"|'[^'\n]*'|\S+)`)
	webhookInComment = regexp.MustCompile(`#.*\bwebhook"?:`)
)

func withoutSecretsInComments(source string) string {
	return secretInComment.ReplaceAllString(source, "$1…")
}

// withoutSecret also takes it out of the comments, and with it any earlier one that has been put out of use there.
func withoutSecret(source, name string, webhook *trigger.Webhook) string {
	value, candidate := configfile.AsWritten(source), withoutSecretsInComments(source)
	if webhook == nil {
		return configfile.Rewrite(value, candidate)
	}
	var file struct {
		Triggers map[string]struct {
			Webhook struct{ Secret json.RawMessage }
		}
	}
	if json.Unmarshal(value, &file) != nil {
		return ""
	}
	written, secrets := file.Triggers[name].Webhook.Secret, []string{webhook.Secret}
	if text := api.Text(written); !plainVariable.MatchString(text) && !strings.HasPrefix(text, trigger.StoredSecret) {
		key := []byte(`"secret":`)
		value = bytes.ReplaceAll(value, slices.Concat(key, written), slices.Concat(key, jsonx.Must(definition.OwnSecret)))
		secrets = []string{text, webhook.Secret}
	}
	var pairs []string
	for _, secret := range secrets {
		if secret != "" && !strings.HasPrefix(secret, trigger.StoredSecret) {
			pairs = append(pairs, secret, definition.OwnSecret)
		}
	}
	return configfile.Rewrite(value, strings.NewReplacer(pairs...).Replace(candidate))
}

// VariablesOf returns the values with which a version's source gives its content, so that an edit of the source can keep them.
// For a trigger's secret that is the reference.
func VariablesOf(version api.Definition) map[string]string {
	return configfile.Filled(version.Source, definition.AsFile(definition.Kind(version.Kind), version.Name, version.Content))
}
