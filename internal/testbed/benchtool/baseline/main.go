// Command baseline is the plain Temporal agent loop that the benchmark compares
// Callyard with: baseline TEMPORAL MODEL_URL. It validates nothing, keeps no
// record, and runs its tool in its own process.
package main

import (
	"context"
	"encoding/json"
	"log"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/sashabaranov/go-openai"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	sdklog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"callyard.dev/callyard/internal/testbed/benchtool"
)

type message = openai.ChatCompletionMessage

func agent(ctx workflow.Context, input string) (string, error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute})
	transcript := []message{{Role: openai.ChatMessageRoleUser, Content: input}}
	for {
		var reply message
		if err := workflow.ExecuteActivity(ctx, "ask", transcript).Get(ctx, &reply); err != nil || len(reply.ToolCalls) == 0 {
			return reply.Content, err
		}
		transcript = append(transcript, reply)
		var calls []workflow.Future
		for _, call := range reply.ToolCalls {
			calls = append(calls, workflow.ExecuteActivity(ctx, call.Function.Name, json.RawMessage(call.Function.Arguments)))
		}
		for i, call := range calls {
			result := message{Role: openai.ChatMessageRoleTool, ToolCallID: reply.ToolCalls[i].ID}
			if err := call.Get(ctx, &result.Content); err != nil {
				return "", err
			}
			transcript = append(transcript, result)
		}
	}
}

func asking(url string) func(context.Context, []message) (message, error) {
	config := openai.DefaultConfig("")
	config.BaseURL, config.HTTPClient = url, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
	model := openai.NewClientWithConfig(config)
	tools := []openai.Tool{{Type: openai.ToolTypeFunction, Function: &openai.FunctionDefinition{
		Name: benchtool.Name, Description: benchtool.Description,
		Parameters: json.RawMessage(`{"type":"object","properties":{"piece":{"type":"integer"},"millis":{"type":"integer"}}}`),
	}}}
	return func(ctx context.Context, transcript []message) (message, error) {
		reply, err := model.CreateChatCompletion(ctx, openai.ChatCompletionRequest{Model: "scripted", Messages: transcript, Tools: tools})
		if err != nil {
			return message{}, err
		}
		return reply.Choices[0].Message, nil
	}
}

func main() {
	temporal, err := client.Dial(client.Options{HostPort: os.Args[1], Logger: sdklog.NewStructuredLogger(slog.Default())})
	if err != nil {
		log.Fatal(err)
	}
	// As many pollers as Callyard has.
	w := worker.New(temporal, "baseline", worker.Options{MaxConcurrentActivityTaskPollers: 4, MaxConcurrentWorkflowTaskPollers: 4})
	w.RegisterWorkflow(agent)
	w.RegisterActivityWithOptions(asking(os.Args[2]), activity.RegisterOptions{Name: "ask"})
	w.RegisterActivityWithOptions(benchtool.Run, activity.RegisterOptions{Name: benchtool.Name})
	if err := w.Start(); err != nil {
		log.Fatal(err)
	}
	log.Print("ready")
	select {}
}
