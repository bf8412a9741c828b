package api

import "callyard.dev/callyard/contracts"

// Problem is an error in the form of RFC 9457. errors.Is matches it by its code.
type Problem struct {
	Status int            `json:"status"`
	Title  string         `json:"title"`
	Detail string         `json:"detail"`
	Code   contracts.Code `json:"code"`
}

func (p *Problem) Error() string { return p.Detail }

// Unwrap returns the code.
func (p *Problem) Unwrap() error { return p.Code }
