package api

// EvalPairs sets a bare model against one through Callyard, case by case. A case
// counts once: if it was repeated, it is divided among the four counts by its rates.
type EvalPairs struct {
	File     string `json:"file,omitempty" doc:"It is empty for all cases together."`
	Cases    int    `json:"cases" doc:"Those with a verdict on both sides. All else but unpaired is about these."`
	Unpaired int    `json:"unpaired" doc:"The cases that one side lacks, or for which it has only errors."`

	Both         float64 `json:"both"`
	OnlyBare     float64 `json:"only_bare"`
	OnlyCallyard float64 `json:"only_callyard"`
	Neither      float64 `json:"neither"`

	Difference float64    `json:"difference" doc:"The share that passes through Callyard less the share that passes bare, in percentage points."`
	Interval   [2]float64 `json:"interval" doc:"Newcombe's 95% interval for that difference of paired proportions, in points."`

	Bare     EvalSide `json:"bare"`
	Callyard EvalSide `json:"callyard"`
}

// EvalSide is one side of [EvalPairs], with what it uses for one run of a case on average.
type EvalSide struct {
	Model        string  `json:"model"`
	Requests     float64 `json:"requests"`
	InputTokens  float64 `json:"input_tokens"`
	OutputTokens float64 `json:"output_tokens"`
}
