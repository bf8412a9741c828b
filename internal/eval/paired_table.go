package eval

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

// SideName is what a person reads for a model that may have been asked bare.
func SideName(model string, bare bool) string {
	if bare {
		return ModelName(model) + ", bare"
	}
	return ModelName(model)
}

// label is empty if there is nothing to tell the model by.
func (m *ModelReport) label() string {
	if m.Bare {
		return strings.TrimPrefix(m.Model+", bare", ", ")
	}
	return m.Model
}

// PairedCells has a table for each model, with a column for all its cases and one for each file.
func PairedCells(paired []api.EvalPairs) (tables [][][]string) {
	for len(paired) > 0 {
		var files []string
		for _, p := range paired[1:] {
			if p.File == "" {
				break
			}
			files = append(files, p.File)
		}
		tables = append(tables, pairedTable(paired[:1+len(files)], shortNames(files)))
		paired = paired[1+len(files):]
	}
	return tables
}

func pairedTable(columns []api.EvalPairs, files []string) [][]string {
	heading := []string{"paired: " + ModelName(columns[0].Callyard.Model), "all"}
	if columns[0].Bare.Model != columns[0].Callyard.Model {
		heading[0] += " against " + SideName(columns[0].Bare.Model, true)
	}
	table := [][]string{append(heading, files...)}
	for i, cell := range table[0] {
		table[0][i] = text.Line(cell)
	}
	for column, p := range columns {
		for i, figure := range pairedFigures(p) {
			if column == 0 {
				table = append(table, []string{figure[0]})
			}
			table[1+i] = append(table[1+i], figure[1])
		}
	}
	return table
}

// pairedFigures returns each row's label, and its cell.
func pairedFigures(p api.EvalPairs) [][2]string {
	cases := func(count float64) string { return strings.TrimSuffix(fmt.Sprintf("%.1f", count), ".0") }
	passed := func(count float64) string {
		return fmt.Sprintf("%s (%s)", cases(count), percent(count/float64(p.Cases)))
	}
	figures := [][2]string{
		{"passed bare", passed(p.Both + p.OnlyBare)},
		{"passed through Callyard", passed(p.Both + p.OnlyCallyard)},
		{"both right", cases(p.Both)},
		{"only bare", cases(p.OnlyBare)},
		{"only through Callyard", cases(p.OnlyCallyard)},
		{"neither", cases(p.Neither)},
		{"difference", fmt.Sprintf("%+.1f points", p.Difference)},
		{"95% interval", fmt.Sprintf("%+.1f to %+.1f", p.Interval[0], p.Interval[1])},
		{"requests a case", fmt.Sprintf("%.2f → %.2f", p.Bare.Requests, p.Callyard.Requests)},
		{"input tokens a case", fmt.Sprintf("%.0f → %.0f", p.Bare.InputTokens, p.Callyard.InputTokens)},
		{"output tokens a case", fmt.Sprintf("%.0f → %.0f", p.Bare.OutputTokens, p.Callyard.OutputTokens)},
	}
	if p.Cases == 0 {
		for i := range figures {
			figures[i][1] = "-"
		}
	}
	return append([][2]string{{"cases", fmt.Sprint(p.Cases)}, {"left unpaired", fmt.Sprint(p.Unpaired)}}, figures...)
}

func writePaired(out *strings.Builder, paired []api.EvalPairs) {
	for _, cells := range PairedCells(paired) {
		out.WriteString("\n")
		writeCells(out, cells)
	}
}

func writeCells(out *strings.Builder, rows [][]string) {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	for _, cells := range rows {
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // a strings.Builder takes anything
}
