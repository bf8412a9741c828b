package engine

// Lean returns the tool without its compiled schema, which adds up over hundreds
// of tools. Serving does not need it, since the orchestrator checks the arguments.
func (t Tool) Lean() Tool {
	t.definition.Schema = nil
	return t
}
