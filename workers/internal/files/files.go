// Package files holds the files of one attempt: those that its arguments name, and those of its result.
//
// A file gets its id only when it is stored, after the handler has returned. Until then the result has a
// placeholder for it, which becomes the id, or a note that the file was left out. So a result keeps its shape either way.
package files

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

const (
	placeholderPrefix = "cyfile_"
	maxLabelBytes     = 300
)

// The reasons to leave a file out that need no orchestrator.
var (
	ErrTooLarge = fmt.Errorf("it is larger than %d MiB", contracts.MaxFileBytes>>20)
	errTooMany  = fmt.Errorf("a result may have only %d files", contracts.MaxFiles)
)

// File is a file with its bytes.
type File struct {
	Name        string
	ContentType string
	Data        []byte
}

// IsZero reports whether there is no file, as opposed to an empty one.
func (f File) IsZero() bool { return f.Name == "" && f.ContentType == "" && f.Data == nil }

// Placeholder depends only on the file, since encoding/json gives a value no context.
func (f File) Placeholder() string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q ", f.Name, f.ContentType)
	sum.Write(f.Data)
	return fmt.Sprintf("%s%x", placeholderPrefix, sum.Sum(nil)[:16])
}

// LeftOut is what the model reads in place of the file's id.
func (f File) LeftOut(reason error) string {
	label := strings.Join(strings.Fields(f.Name+" "+f.ContentType), " ")
	return fmt.Sprintf("(the file %s was left out: %v)", text.Clip(label, maxLabelBytes), reason)
}

// Set belongs to one attempt.
type Set struct {
	// Given has the arguments' files by their ids.
	Given    map[string]File
	attached []attachment
}

type attachment struct {
	File
	placeholder string
}

type setKey struct{}

// With returns a context for [Of].
func With(ctx context.Context) (context.Context, *Set) {
	set := &Set{Given: map[string]File{}}
	return context.WithValue(ctx, setKey{}, set), set
}

// Of returns the attempt's files. Outside an attempt there are none.
func Of(ctx context.Context) *Set {
	if set, ok := ctx.Value(setKey{}).(*Set); ok {
		return set
	}
	return &Set{}
}

// Get returns a file that the arguments name. An orchestrator of a release without files passes any text on as an id.
func (s *Set) Get(id string) (File, error) {
	file, ok := s.Given[id]
	if !ok {
		return file, errors.New("no file of this call has the id " + text.Clip(fmt.Sprintf("%q", id), maxLabelBytes))
	}
	return file, nil
}

// Attach adds a file to the result, and returns the text that must stand for it there.
func (s *Set) Attach(file File) string {
	placeholder := file.Placeholder()
	if file.ContentType == "" {
		file.ContentType = http.DetectContentType(file.Data)
	}
	switch {
	case slices.ContainsFunc(s.attached, func(a attachment) bool { return a.placeholder == placeholder }):
	case len(file.Data) > contracts.MaxFileBytes:
		return file.LeftOut(ErrTooLarge)
	case len(s.attached) == contracts.MaxFiles:
		return file.LeftOut(errTooMany)
	default:
		s.attached = append(s.attached, attachment{file, placeholder})
	}
	return placeholder
}

// Rewrite changes the result's files before they are stored.
func (s *Set) Rewrite(change func(File) File) {
	for i := range s.attached {
		s.attached[i].File = change(s.attached[i].File)
	}
}

// Store puts the files of a success into its report. It never changes the outcome: the model reads the error of store.
func (s *Set) Store(finish contracts.Finish, store func(index int, file File) (id string, err error)) contracts.Finish {
	if finish.Outcome != contracts.Succeeded {
		return finish
	}
	for index, a := range s.attached {
		standIn, err := store(index, a.File)
		if err != nil {
			standIn = a.LeftOut(err)
		} else {
			finish.Files = append(finish.Files, standIn)
		}
		finish.Result = replace(finish.Result, a.placeholder, standIn)
	}
	return finish
}

// replace changes a placeholder inside the strings of JSON text.
func replace(encoded []byte, placeholder, with string) []byte {
	quoted := jsonx.Must(with)
	return bytes.ReplaceAll(encoded, []byte(placeholder), quoted[1:len(quoted)-1])
}
