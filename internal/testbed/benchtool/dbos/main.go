// Command dbos is the benchmark's agent loop on DBOS: dbos DATABASE MODEL_URL LISTEN. It answers
// a POST with the task's output. It validates nothing, and runs its tool in its own process.
//
// It is a module of its own, so that DBOS stays out of Callyard's go.mod. That is also why it repeats the tool.
package main

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	"github.com/sashabaranov/go-openai"
)

type message = openai.ChatCompletionMessage

var tools = []openai.Tool{{Type: openai.ToolTypeFunction, Function: &openai.FunctionDefinition{
	Name: "work", Description: "Do one piece of work.",
	Parameters: json.RawMessage(`{"type":"object","properties":{"piece":{"type":"integer"},"millis":{"type":"integer"}}}`),
}}}

func work(call openai.ToolCall) (message, error) {
	var arguments struct{ Piece, Millis int }
	err := json.Unmarshal([]byte(call.Function.Arguments), &arguments)
	time.Sleep(time.Duration(arguments.Millis) * time.Millisecond)
	return message{Role: openai.ChatMessageRoleTool, ToolCallID: call.ID, Content: strings.Repeat("done ", 40)}, err
}

type agent struct{ model *openai.Client }

// run has a step for each request and each call, and makes a round's calls in parallel.
func (a agent) run(ctx dbos.Context, input string) (string, error) {
	transcript := []message{{Role: openai.ChatMessageRoleUser, Content: input}}
	for {
		reply, err := dbos.RunAsStep(ctx, func(ctx context.Context) (message, error) { return a.ask(ctx, transcript) })
		if err != nil || len(reply.ToolCalls) == 0 {
			return reply.Content, err
		}
		transcript = append(transcript, reply)
		steps := make([]<-chan dbos.StepOutcome[message], len(reply.ToolCalls))
		for i, call := range reply.ToolCalls {
			if steps[i], err = dbos.Go(ctx, func(context.Context) (message, error) { return work(call) }); err != nil {
				return "", err
			}
		}
		for _, step := range steps {
			ended := <-step
			if ended.Err != nil {
				return "", ended.Err
			}
			transcript = append(transcript, ended.Result)
		}
	}
}

func (a agent) ask(ctx context.Context, transcript []message) (message, error) {
	answer, err := a.model.CreateChatCompletion(ctx, openai.ChatCompletionRequest{Model: "scripted", Messages: transcript, Tools: tools})
	if err != nil {
		return message{}, err
	}
	return answer.Choices[0].Message, nil
}

func main() {
	database, modelURL, address := os.Args[1], os.Args[2], os.Args[3]
	settings := openai.DefaultConfig("")
	settings.BaseURL, settings.HTTPClient = modelURL, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
	loop := agent{openai.NewClientWithConfig(settings)}.run

	durable, err := dbos.NewContext(context.Background(), dbos.Config{AppName: "bench", DatabaseURL: database})
	if err != nil {
		log.Fatal(err)
	}
	dbos.RegisterWorkflow(durable, loop)
	if err := dbos.Launch(durable); err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		log.Fatal(err)
	}
	log.Print("ready")
	log.Fatal(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		input, _ := io.ReadAll(r.Body) // a task with a part of its input fails the benchmark
		var output string
		task, err := dbos.RunWorkflow(durable, loop, string(input))
		if err == nil {
			output, err = task.GetResult()
		}
		if err != nil {
			output = err.Error()
		}
		_, _ = io.WriteString(w, output)
	})))
}
