package console

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
)

//go:embed pages assets
var files embed.FS

// Whatever a model, a tool or a user wrote goes through line or lines, which spell out what could reorder it.
var pages = template.Must(template.New("").Funcs(template.FuncMap{
	"line":   func(v any) string { return text.Line(fmt.Sprint(v)) },
	"lines":  text.Block,
	"fields": fieldsOf, "pretty": pretty, "plain": api.Text, "span": span, "relative": relative, "count": count,
	"takesAnswer": takesAnswer, "listed": listed, "join": strings.Join,
	"nonce": rand.Text, "verb": verb, "words": func(code string) string { return strings.ReplaceAll(code, "_", " ") },
}).ParseFS(files, "pages/*.html"))

// page is what every template gets.
type page struct {
	Title    string
	Viewer   viewer
	Sections []section
	Data     any
}

type section struct {
	Name, Path string
	Current    bool
	right      access.Right
}

// sections are those that the viewer may open.
func (v *visit) sections() (open []section) {
	here, _, _ := strings.Cut(strings.TrimPrefix(v.URL.Path, "/"), "/")
	for _, s := range []section{
		{Name: "Inbox", Path: "/", right: access.ReadRequests},
		{Name: "Tasks", Path: "/tasks", right: access.ReadTasks},
		{Name: "Playbooks", Path: "/playbooks", right: access.ReadDefinitions},
		{Name: "Tools", Path: "/tools", right: access.ReadCatalog},
	} {
		if s.Current = s.Path == "/"+strings.TrimPrefix(here, "requests"); v.viewer.Reach(s.right) != access.None {
			open = append(open, s)
		}
	}
	return open
}

func (v *visit) render(name, title string, data any) error {
	return v.renderAs(http.StatusOK, name, title, data)
}

func (v *visit) renderAs(status int, name, title string, data any) error {
	var out bytes.Buffer
	if err := pages.ExecuteTemplate(&out, name+".html", page{title, v.viewer, v.sections(), data}); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = out.WriteTo(v.w)
	return nil
}

// byScript reports whether the script sent the request. It shows an answer beside the form, so that nothing typed is lost.
func (v *visit) byScript() bool { return v.Header.Get("X-Requested-With") == "console" }

func (v *visit) redirect(to string) error {
	v.w.Header().Set("Location", to)
	if v.byScript() {
		v.w.WriteHeader(http.StatusNoContent)
	} else {
		v.w.WriteHeader(http.StatusSeeOther)
	}
	return nil
}

// say answers with a message and nothing else.
func (v *visit) say(status int, message string) {
	message = text.Block(message)
	if v.byScript() || v.renderAs(status, "message", cmp.Or(headings[status], "That did not work"), message) != nil {
		v.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		v.w.WriteHeader(status)
		_, _ = io.WriteString(v.w, message)
	}
}

var headings = map[int]string{http.StatusOK: "Checked", http.StatusNotFound: "Not found", http.StatusForbidden: "Not allowed"}

var statusOf = map[contracts.Code]int{
	contracts.Unauthenticated: http.StatusUnauthorized,
	contracts.Forbidden:       http.StatusForbidden,
	contracts.Denied:          http.StatusForbidden,
	contracts.NotFound:        http.StatusNotFound,
	contracts.Conflict:        http.StatusConflict,
	contracts.RequestClosed:   http.StatusConflict,
	contracts.StillRunning:    http.StatusConflict,
	contracts.Overloaded:      http.StatusTooManyRequests,
	contracts.Unavailable:     http.StatusServiceUnavailable,
}

// refuse passes a refusal on. Any other error is the infrastructure's, and goes to the log.
func (v *visit) refuse(err error) {
	refusal, ok := errors.AsType[*contracts.Error](err)
	switch {
	case !ok:
		if v.Context().Err() == nil {
			slog.ErrorContext(v.Context(), "a page failed", "error", err)
		}
		v.say(http.StatusServiceUnavailable, "The orchestrator could not answer; its log says why. Try again.")
	case refusal == errSignedOut && v.Method == http.MethodGet && !v.byScript():
		_ = v.redirect("/sign-in?next=" + url.QueryEscape(v.URL.RequestURI()))
	default:
		v.say(cmp.Or(statusOf[refusal.Code], http.StatusUnprocessableEntity), v.viewer.sentence(refusal.Message))
	}
}

func asset(v *visit) error {
	content, err := files.ReadFile("assets/" + v.PathValue("file"))
	if err != nil {
		return contracts.Errorf(contracts.NotFound, "there is no such file")
	}
	v.w.Header().Set("Cache-Control", "no-cache")
	v.w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(v.w, v.Request, v.PathValue("file"), time.Time{}, bytes.NewReader(content))
	return nil
}
