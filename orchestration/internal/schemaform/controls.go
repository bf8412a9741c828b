package schemaform

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

// maxIndented bounds the JSON that is laid out, since deep nesting multiplies its size.
const maxIndented = 16 << 10

var yesOrNo = []Choice{{"true", "Yes"}, {"false", "No"}}

// chooseControl takes the plainest control that can hold the field's value exactly. JSON holds any.
func (f *Field) chooseControl() {
	if f.shape.kind == "boolean" && f.shape.choices == nil {
		f.shape.choices = yesOrNo
	}
	var items []json.RawMessage
	isList := f.shape.kind == "array" && (f.Value == nil || json.Unmarshal(f.Value, &items) == nil)
	if !isList && !isBlank(f.Value) {
		items = []json.RawMessage{f.Value}
	}
	switch {
	case f.offer(f.shape.choices, items) && !isList:
		f.Control = Select
	case isList && f.offer(f.item.choices, items):
		f.Control = Checkboxes
	case isList && f.spell(f.item, items) && !slices.ContainsFunc(f.Typed, unfitForALine):
		f.Control, f.Hint = Lines, "One on each line"
	case !isList && f.spell(f.shape, items):
		f.Control, f.Keyboard = f.scalarControl()
	default:
		f.Control, f.Hint, f.Typed = JSON, "JSON", []string{indented(f.Value)}
	}
	if !isBlank(f.shape.Default) && f.Value == nil {
		f.Hint = "Default: " + text.Line(text.Clip(api.Text(f.shape.Default), 100))
		if at := slices.IndexFunc(f.Choices, func(c Choice) bool { return c.Value == canonical(f.shape.Default) }); at >= 0 {
			f.Hint = "Default: " + text.Line(f.Choices[at].Title)
		}
	}
}

// offer makes the items the choices made, if each is one.
func (f *Field) offer(choices []Choice, items []json.RawMessage) bool {
	if len(choices) == 0 || len(choices) > maxChoices {
		return false
	}
	var made []string
	for _, item := range items {
		value := canonical(item)
		if made = append(made, value); !slices.ContainsFunc(choices, func(c Choice) bool { return c.Value == value }) {
			return false
		}
	}
	f.Choices, f.Typed = choices, made
	return true
}

// spell writes the items as a person would, if each is a text or a number as the shape wants, and hides nothing.
func (f *Field) spell(want shape, items []json.RawMessage) bool {
	kind := strings.Replace(want.kind, "integer", "number", 1)
	f.Typed = nil
	for _, item := range items {
		plain := strings.ReplaceAll(api.Text(item), "\r\n", "\n")
		if f.Typed = append(f.Typed, plain); kindOf(item) != kind || text.Block(plain) != plain {
			return false
		}
	}
	return !want.branches && (kind == "string" || kind == "number")
}

func unfitForALine(item string) bool {
	return item == "" || item != strings.TrimSpace(item) || strings.Contains(item, "\n")
}

func (f *Field) scalarControl() (_ Control, keyboard string) {
	if f.shape.kind != "string" {
		// A phone's keypad for numbers has no minus.
		if least := f.shape.Minimum + f.shape.ExclusiveMinimum; least != "" && least[0] != '-' && f.shape.kind == "integer" {
			return Number, "numeric"
		}
		return Number, ""
	}
	// A browser empties a date's control that holds anything else.
	if day, err := time.Parse(time.DateOnly, f.Shown()); f.shape.Format == "date" && (err == nil && day.Year() > 0 || f.Shown() == "") {
		return Date, ""
	}
	return Text, map[string]string{"email": "email", "uri": "url"}[f.shape.Format]
}

// indented stays valid JSON: what text.Block spells out can only be inside a string.
func indented(value json.RawMessage) string {
	var compact, out bytes.Buffer
	if json.Compact(&compact, value) != nil || compact.Len() > maxIndented || json.Indent(&out, compact.Bytes(), "", "  ") != nil {
		return text.Block(compact.String())
	}
	return text.Block(out.String())
}
