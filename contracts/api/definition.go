package api

import (
	"fmt"
	"strings"
	"time"
)

// Apply stores the agents, policies, totals, playbooks and triggers of a file as new versions.
type Apply struct {
	Name      string            `json:"name,omitempty" maxLength:"1024" doc:"The file's name, for the messages about it."`
	Content   string            `json:"content" minLength:"1" doc:"YAML or JSON."`
	Variables map[string]string `json:"variables,omitempty" doc:"The values for ${NAME}. The server's own environment is never read."`
	DryRun    bool              `json:"dry_run,omitempty" doc:"Check, and store nothing."`
	BasedOn   *int              `json:"based_on,omitempty" minimum:"0" maximum:"2147483647" doc:"For a file with one definition: refuse the change unless this is still its latest revision. With 0, it must not be in force."`
}

// Definition is one version of an agent, the policies, a total, a playbook or a trigger, as someone put it in force.
type Definition struct {
	Kind    string    `json:"kind" enum:"agent,policy,playbook,total,trigger"`
	Name    string    `json:"name"`
	Version int       `json:"version" doc:"0 is a removal."`
	Owner   string    `json:"owner" enum:"file,apply"`
	By      string    `json:"by,omitempty"`
	Time    time.Time `json:"time"`
	Content Value     `json:"content,omitempty"`
	// Unchanged is set in the answer to an Apply.
	Unchanged bool `json:"unchanged,omitempty"`
	// Previous and Difference are set there too, for an object that changes, and in a list of versions.
	Previous   int    `json:"previous,omitempty" doc:"In the answer to a change, and in a list of versions: the version that was in force."`
	Difference string `json:"difference,omitempty" doc:"The hunks of a unified diff. In the answer to a change of content, it is of the object as YAML. In a list of versions, it is of the source against that of the revision before."`

	Revision  int    `json:"revision,omitempty" doc:"Counts the object's changes from 1, restores, removals and changes of text included."`
	Source    string `json:"source,omitempty" doc:"In a list of versions: a file for apply with this object alone, as its author wrote it. No variable is filled in, and a trigger's secret is a reference."`
	Generated bool   `json:"generated,omitempty" doc:"The author's text was not kept, so the source is written from the content."`
	Restored  bool   `json:"restored,omitempty" doc:"An earlier version was put in force again."`
	TextOnly  bool   `json:"text_only,omitempty" doc:"Only comments or layout have changed, so the version is the same."`
}

// Applied is the answer to a change of definitions.
type Applied struct {
	List[Definition]
	Warnings []string `json:"warnings,omitempty" doc:"What is probably a mistake, and did not stop the change. One about a place in the file begins with its name and the line."`
}

// Warning is something amiss with the definitions in force, or with the orchestrator's file.
type Warning struct {
	Rule    string `json:"rule" doc:"The rule under which lint reports it."`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Path    string `json:"path,omitempty" doc:"The key that it is about, such as policies[0].when."`
	Agent   string `json:"agent,omitempty"`
	Problem string `json:"problem"`
	Mend    string `json:"mend,omitempty"`
}

// String gives the warning as one line.
func (w Warning) String() string {
	line := strings.TrimSuffix(w.Problem+". "+w.Mend, ". ")
	if w.Path != "" {
		line = w.Path + ": " + line
	}
	if w.File != "" {
		line = fmt.Sprintf("%s:%d: %s", w.File, w.Line, line)
	}
	return line
}

// DefinitionsChain stands for a task's id in the audit trail of definitions, which belongs to no task.
const DefinitionsChain = "definitions"

// DefinitionChanged says that an agent, the policies, a total, a playbook or a trigger was put in force or removed. Only the audit trail has it.
type DefinitionChanged struct {
	Kind       string `json:"kind" enum:"agent,policy,playbook,total,trigger,tool" doc:"A tool is here only when it is retired."`
	Name       string `json:"name"`
	Version    int    `json:"version" doc:"0 is a removal."`
	Previous   int    `json:"previous,omitempty" doc:"The version that was in force. It is the same if only comments or layout have changed."`
	Owner      string `json:"owner" enum:"file,apply" doc:"file is a start of the orchestrator."`
	By         string `json:"by,omitempty"`
	Source     string `json:"source,omitempty" doc:"The name of the file, or the version that was restored."`
	Difference string `json:"difference" doc:"The hunks of a unified diff of the object as YAML."`
}

func (*DefinitionChanged) EventType() string { return "definition.changed" }

// Restore puts an earlier version in force again.
type Restore struct {
	Version int  `json:"version"`
	DryRun  bool `json:"dry_run,omitempty" doc:"Check, and store nothing."`
	BasedOn *int `json:"based_on,omitempty" doc:"Refuse the change unless this is still the latest revision."`
}
