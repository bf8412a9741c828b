package eval

import (
	"fmt"
	"slices"
	"strings"
)

// maxFiles bounds the columns of a table, and the work for a report that anyone may have written.
const maxFiles = 100

// LoadAll reads several files as one suite, whose report also has figures for each of them.
func LoadAll(names []string) (*Suite, error) {
	if len(names) == 1 {
		return Load(names[0])
	}
	if len(names) > maxFiles {
		return nil, fmt.Errorf("one run takes %d files, and these are %d", maxFiles, len(names))
	}
	all, fileOf := &Suite{name: strings.Join(names, ", ")}, map[string]string{}
	if len(all.name) > maxNameBytes {
		all.name = fmt.Sprintf("%s and %d more", names[0], len(names)-1)
	}
	for _, name := range names {
		suite, err := Load(name)
		if err != nil {
			return nil, err
		}
		for _, c := range suite.Cases {
			if other, taken := fileOf[c.Name]; taken {
				return nil, fmt.Errorf("%s and %s both have a case %q, and a report tells cases by their names", other, name, c.Name)
			}
			c.file, fileOf[c.Name] = name, name
			all.Cases = append(all.Cases, c)
		}
		all.warnings = append(all.warnings, suite.warnings...)
	}
	return all, nil
}

// filesOf lists those that the cases come from, if there are several.
func filesOf(cases []CaseReport) (files []string) {
	seen := map[string]bool{"": true}
	for _, c := range cases {
		if !seen[c.File] {
			files, seen[c.File] = append(files, c.File), true
		}
	}
	if len(files) < 2 {
		return nil
	}
	return files
}

// shortNames leaves out the folder of files that are all in one.
func shortNames(files []string) (short []string) {
	for _, file := range files {
		folder := files[0][:strings.LastIndexAny(files[0], `/\`)+1]
		if slices.ContainsFunc(files, func(other string) bool { return !strings.HasPrefix(other, folder) }) {
			return files
		}
		short = append(short, strings.TrimPrefix(file, folder))
	}
	return short
}

// fileRows have the passes in each file.
func (r *Report) fileRows() (rows []row) {
	files := filesOf(r.Models[0].Cases)
	for i, name := range shortNames(files) {
		rows = append(rows, row{"passed in " + name, func(m *ModelReport) string {
			return summarize(slices.DeleteFunc(slices.Clone(m.Cases), func(c CaseReport) bool { return c.File != files[i] }), 1).Passed.String()
		}})
	}
	return rows
}
