package lifecycle

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/state"
)

// A task gets its files from messages, from results, and from the arguments of a call with no model. It keeps them until it is erased.

var fileID = regexp.MustCompile(`file_[0-9a-f]{32}`)

// file returns one of the task's files. An undo may use those of the task that it undoes.
func (c *change) file(id string) (_ contracts.File, has bool) {
	if at := slices.IndexFunc(c.out.Files, func(taken contracts.File) bool { return taken.ID == id }); at >= 0 {
		return c.out.Files[at], true
	}
	file, err := need.GetOrGuess(&c.asker, need.TaskFile{Task: c.task.ID, ID: id}, contracts.File{ID: id})
	if err != nil && c.task.Undoes != "" {
		if file, err = need.GetOrGuess(&c.asker, need.TaskFile{Task: c.task.Undoes, ID: id}, contracts.File{ID: id}); err == nil {
			c.out.Files = append(c.out.Files, file)
		}
	}
	return file, err == nil
}

func (c *change) hasFile(id string) bool {
	_, has := c.file(id)
	return has
}

// files leaves out the ids that are not those of the task's files.
func (c *change) files(ids []string) (files []contracts.File) {
	for _, id := range ids {
		if file, has := c.file(id); has {
			files = append(files, file)
		}
	}
	return files
}

// filesNamedIn lets files go along with text that has no schema, such as what one agent asks of another.
func (c *change) filesNamedIn(written string) []contracts.File {
	return c.files(distinct(fileID.FindAllString(written, -1)))
}

// distinct keeps the order of ids, and no more of them than one message or result may have.
func distinct(ids []string) (kept []string) {
	for _, id := range ids {
		if len(kept) < contracts.MaxFiles && !slices.Contains(kept, id) {
			kept = append(kept, id)
		}
	}
	return kept
}

// filesOf returns those that a call has as arguments.
func (c *change) filesOf(subject call.Call) ([]contracts.File, error) {
	if !fileID.Match(subject.Arguments) {
		return nil, nil
	}
	tool, err := c.toolOf(subject)
	return c.files(admission.Proposal{Call: subject, Tool: tool}.Files()), err
}

// takeUploads gives the task files that are the principal's own. Those that it has already, anyone who may write to it may name.
func (c *change) takeUploads(by access.Principal, ids []string) (files []contracts.File, _ error) {
	if len(ids) > contracts.MaxFiles {
		return nil, contracts.Errorf(contracts.Invalid, "a message or a call may have %d files, and this has %d", contracts.MaxFiles, len(ids))
	}
	for _, id := range distinct(ids) {
		stored, unknown := need.GetOrGuess(&c.asker, need.File{ID: id}, state.File{Tenant: c.task.Tenant, Owner: by.Name})
		if unknown == nil && stored.Attempt == "" && stored.Tenant == c.task.Tenant && by.Is(stored.Owner) {
			c.out.Files = append(c.out.Files, stored.File)
		} else if !c.hasFile(id) {
			return nil, c.noSuchUpload(by, id)
		}
		files = append(files, stored.File)
	}
	return files, nil
}

func (c *change) noSuchUpload(by access.Principal, id string) error {
	forTenant, upload := "", "POST /v1/files"
	if c.task.Tenant != "" {
		forTenant = fmt.Sprintf(" for the tenant %q", c.task.Tenant)
		if !by.BelongsToTenant() {
			upload += "?tenant=" + url.QueryEscape(c.task.Tenant)
		}
	}
	return contracts.Errorf(contracts.Invalid, "%s has no file %q%s; give the id that %s has answered, within a day", by.Name, text.Clip(id, 100), forTenant, upload)
}

// giveFiles has files go with a call's result, if this change gives it one that is a success.
func (c *change) giveFiles(call string, files []contracts.File) { put(&c.resultFiles, call, files) }

// giveUploads is giveFiles for a worker's. One that is missing must not cost the result, which may be that of a write.
func (c *change) giveUploads(subject *call.Call, in Finish) {
	var files []contracts.File
	ids := distinct(in.Files)
	for _, id := range ids {
		stored, _ := need.GetOrGuess(&c.asker, need.File{ID: id}, state.File{}) // one that is unknown has no attempt
		if stored.Attempt == state.AttemptOf(in.Claim) {
			files = append(files, stored.File)
		}
	}
	if lost := len(ids) - len(files); lost > 0 {
		subject.Note = strings.TrimSpace(subject.Note + fmt.Sprintf(" %d of the result's files did not arrive.", lost))
	}
	c.giveFiles(subject.ID, files)
}

// takeResultFiles returns the files of a call's result, which are the task's from now on.
func (c *change) takeResultFiles(subject call.Call, report call.Report) []contracts.File {
	switch {
	case !subject.Succeeded || report.Error != nil:
		return nil
	case isAgent(subject) || isPlaybook(subject):
		return c.filesNamedIn(string(report.Result))
	}
	c.out.Files = append(c.out.Files, c.resultFiles[subject.ID]...)
	return c.resultFiles[subject.ID]
}
