package console

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/query"
)

// A page shows this much of a prompt, which may hold files. Laying JSON out multiplies its size by its depth.
const maxPromptBytes, maxPromptDepth = 1 << 20, 32

type promptView struct {
	Task, Body string
	Event      api.Event
	Size       int64
	IsCut      bool
	Check      int
}

// promptPage shows the body that was sent for a model.request event. With ?download it returns the very bytes.
func (c *console) promptPage(r *pageRequest) error {
	id := r.PathValue("id")
	seq, err := strconv.ParseInt(r.PathValue("seq"), 10, 64)
	check, checkErr := strconv.Atoi(cmp.Or(r.URL.Query().Get("check"), "0"))
	if err != nil || checkErr != nil {
		return contracts.Errorf(contracts.NotFound, "a prompt is named by the number of its event, and a check by its own")
	}
	body, err := c.Query.Prompt(r.Context(), id, seq, check)
	if err != nil {
		return err
	}
	if r.URL.Query().Has("download") {
		r.w.Header().Set("Content-Type", "application/json")
		r.w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s-prompt-%d.json"`, id, seq))
		_, _ = r.w.Write(body)
		return nil
	}
	events, err := c.Query.Events(r.Context(), query.EventFilter{Task: id, After: seq - 1}, 1)
	if err != nil || len(events.Items) == 0 {
		return err
	}
	shown := string(body)
	var laidOut bytes.Buffer
	if len(body) <= maxPromptBytes && !jsonx.NestsDeeper(body, maxPromptDepth) && json.Indent(&laidOut, body, "", "  ") == nil {
		shown = laidOut.String()
	}
	return r.render("prompt", "Prompt", promptView{id, text.Clip(shown, maxPromptBytes), events.Items[0], int64(len(body)), len(shown) > maxPromptBytes, check})
}
