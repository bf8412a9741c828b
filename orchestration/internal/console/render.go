package console

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"math"
	"net/http"
	"net/url"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/filestore"
	"callyard.dev/callyard/orchestration/internal/httpkit"
)

//go:embed pages assets styles
var files embed.FS

// Whatever a model, a tool or a user wrote goes through line or lines, which spell out what could reorder it.
var pages = template.Must(template.New("").Funcs(template.FuncMap{
	"next":  func(index int) int { return index + 1 },
	"line":  func(v any) string { return text.Line(fmt.Sprint(v)) },
	"lines": text.ForPage,
	"hunks": diffLines, "shortID": shortID,
	"fields": fieldsOf, "pretty": pretty, "plain": api.Text, "duration": duration, "relative": relative, "count": count,
	"size": size, "isImage": filestore.IsImage,
	"takesAnswer": takesAnswer, "joinStrings": joinStrings, "join": strings.Join,
	"playbook": playbookLink, "definition": linkToDefinition,
	"nonce": rand.Text, "verb": verb, "via": via, "words": func(code string) string { return strings.ReplaceAll(code, "_", " ") },
}).ParseFS(files, "pages/*.html"))

// page is what every template gets.
type page struct {
	Title    string
	Viewer   viewer
	Sections []section
	Pauses   *pauseBanner
	Data     any
}

func (r *pageRequest) render(name, title string, data any) error {
	return r.renderAs(http.StatusOK, name, title, data)
}

func (r *pageRequest) renderAs(status int, name, title string, data any) error {
	var out bytes.Buffer
	if err := pages.ExecuteTemplate(&out, name+".html", page{title, r.viewer, r.sections(), r.pauseBanner(), data}); err != nil {
		return err
	}
	r.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	r.w.WriteHeader(status)
	_, _ = out.WriteTo(r.w)
	return nil
}

// byScript reports whether the script sent the request. It shows an answer beside the form, so that nothing typed is lost.
func (r *pageRequest) byScript() bool { return r.Header.Get("X-Requested-With") == "console" }

func (r *pageRequest) redirect(to string) error {
	r.w.Header().Set("Location", to)
	if r.byScript() {
		r.w.WriteHeader(http.StatusNoContent)
	} else {
		r.w.WriteHeader(http.StatusSeeOther)
	}
	return nil
}

// showMessage answers with a message and nothing else.
func (r *pageRequest) showMessage(status int, message string) {
	message = text.ForPage(message)
	if r.byScript() || r.renderAs(status, "message", cmp.Or(headings[status], "That did not work"), message) != nil {
		r.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		r.w.WriteHeader(status)
		_, _ = io.WriteString(r.w, message)
	}
}

var headings = map[int]string{http.StatusOK: "Checked", http.StatusNotFound: "Not found", http.StatusForbidden: "Not allowed"}

func (r *pageRequest) refuse(err error) {
	refusal := httpkit.Refusal(r.Context(), err)
	if refusal.RetryAfter > 0 {
		r.w.Header().Set("Retry-After", fmt.Sprint(math.Ceil(refusal.RetryAfter.Seconds())))
	}
	switch _, refused := errors.AsType[*contracts.Error](err); {
	case !refused: // httpkit's advice is for programs
		r.showMessage(httpkit.Status(refusal.Code), "The orchestrator could not answer; its log says why. Try again.")
	case refusal == errSignedOut && r.Method == http.MethodGet && !r.byScript():
		_ = r.redirect("/sign-in?next=" + url.QueryEscape(r.URL.RequestURI()))
	default:
		r.showMessage(httpkit.Status(refusal.Code), r.viewer.sentence(refusal.Message))
	}
}
