package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"text/tabwriter"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

// say prints a line. All output goes through it, so text from models and tools cannot drive the terminal.
func say(w io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(w, text.Block(fmt.Sprintf(format, args...)))
}

var lineBreaks = strings.NewReplacer("\r\n", " ", "\n", " ", "\t", " ")

// oneLine is for prose where there is one line for it.
func oneLine(s string) string { return text.Line(lineBreaks.Replace(s)) }

// count writes a number with its noun, as in "1 task" and "2 tasks".
func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// printJSON stays valid JSON through say, whose escapes are JSON's own.
func printJSON(v any) error {
	var indented bytes.Buffer
	if err := json.Indent(&indented, jsonx.Must(v), "", "  "); err != nil {
		return err
	}
	say(os.Stdout, "%s", &indented)
	return nil
}

func printFetched[T any](v T, err error) error {
	if err != nil {
		return err
	}
	return printJSON(v)
}

func printLines[T any](items iter.Seq2[T, error]) error {
	for item, err := range items {
		if err != nil {
			return err
		}
		say(os.Stdout, "%s", jsonx.Must(item))
	}
	return nil
}

// collect gathers items, up to a limit if that is positive.
func collect[T any](items iter.Seq2[T, error], limit int) ([]T, error) {
	all := []T{}
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		if all = append(all, item); len(all) == limit {
			break
		}
	}
	return all, nil
}

// printList prints items as a table, or as a JSON array.
func printList[T any](g *globals, items iter.Seq2[T, error], limit int, heading string, row func(T) []any) error {
	all, err := collect(items, limit)
	if err != nil {
		return err
	}
	return printTable(g, all, heading, row)
}

func printTable[T any](g *globals, all []T, heading string, row func(T) []any) error {
	if g.JSON {
		return printJSON(all)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	say(table, "%s", heading)
	for _, item := range all {
		var cells []string
		for _, cell := range row(item) {
			cells = append(cells, oneLine(fmt.Sprint(cell)))
		}
		say(table, "%s", strings.Join(cells, "\t"))
	}
	return table.Flush()
}
