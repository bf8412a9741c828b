package console

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"sync"
	"time"

	"callyard.dev/callyard/contracts"
)

// styleSheet joins the files of styles/ in the order of their names, so that a page needs one request.
var styleSheet = sync.OnceValues(func() (joined []byte, err error) {
	err = fs.WalkDir(files, "styles", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		part, err := files.ReadFile(path)
		joined = append(joined, part...)
		return err
	})
	return joined, err
})

func asset(r *pageRequest) error {
	name := r.PathValue("file")
	content, err := files.ReadFile("assets/" + name)
	if name == "console.css" {
		content, err = styleSheet()
	}
	if err != nil {
		return contracts.Errorf(contracts.NotFound, "there is no such file")
	}
	r.w.Header().Set("Cache-Control", "no-cache")
	r.w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(r.w, r.Request, name, time.Time{}, bytes.NewReader(content))
	return nil
}
