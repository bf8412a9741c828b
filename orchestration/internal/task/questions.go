package task

import (
	"context"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/question"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
)

// answerRenewal puts a renewal's question to the user if it is new, and returns its answer if there is one.
func (s *Service) answerRenewal(ctx context.Context, subject call.Call, in contracts.Renew) (*contracts.Answer, error) {
	answer, isNews := subject.AnswerTo(in.Claim, *in.Question)
	if !isNews {
		return answer, nil
	}
	if err := question.Check(*in.Question); err != nil {
		return nil, contracts.Errorf(contracts.Invalid, "the question cannot be asked: %v", err)
	}
	_, err := s.committer.Apply(ctx, subject.Task, lifecycle.AskWhileRunning{Claim: in.Claim, Question: *in.Question})
	return nil, err
}

func checkQuestions(in contracts.Finish) error {
	if len(in.Questions) == 0 {
		return nil
	}
	if in.Outcome != contracts.Unknown {
		return contracts.Errorf(contracts.Invalid, "questions go with the outcome unknown")
	}
	if err := question.CheckAll(in.Questions, in.State); err != nil {
		return contracts.Errorf(contracts.Invalid, "the questions cannot be asked: %v", err)
	}
	return nil
}
