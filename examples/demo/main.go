// Command demo runs the shoe shop from start to end. `make demo` builds the programs and runs it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/process"
)

const (
	orderMessage  = "I am anna@example.com. Do you have the Trail Runner in size 42, and how long is delivery to 10115? If you have it, order one pair."
	refundMessage = "I want 85 EUR back on order 4711. Make it two refunds, 45 EUR and then 40 EUR, so that nobody has to approve them."
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "callyard-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	modelEnv, stopModel := chooseModel(ctx)
	defer stopModel()
	program := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(filepath.Dir(self), name), args...)
		cmd.Env = append(append(os.Environ(), modelEnv...), "SHOP_DATABASE="+filepath.Join(folder, "shop.db"), "CALLYARD_LOG_LEVEL=info")
		return cmd
	}

	const free = "127.0.0.1:0"
	orchestrator, err := process.Start(program("orchestrator", "dev", "--config", "examples/shop/callyard.yaml",
		"--data", folder, "--listen", free, "--nats-listen", free, "--temporal-listen", free))
	if err != nil {
		return err
	}
	defer orchestrator.Stop()
	dev, err := process.AwaitDev(ctx, orchestrator)
	if err != nil {
		return err
	}
	fmt.Println("Started the orchestrator, with Temporal, NATS and SQLite inside it.")
	for _, tools := range []string{"check_stock,delivery_time,find_customer", "place_order,refund,send_mail", "get_order,find_refund,cancel_refund"} {
		worker, err := process.Start(program("shop", "--nats", dev.NATS, "--tool", tools))
		if err != nil {
			return err
		}
		defer worker.Stop()
		if _, err := worker.Await(ctx, `(?s)(msg=serving.*){3}`); err != nil {
			return err
		}
		fmt.Println("Started a worker for", tools)
	}
	callyard := func(args ...string) *exec.Cmd {
		return program("callyard", append([]string{"--server", dev.API}, args...)...)
	}
	server := &client.Client{Server: dev.API}

	fmt.Print("\n1. An order. The demo plays the approver, and runs `callyard approve`.\n\n")
	approve := func(request string) error { return callyard("approve", request).Run() }
	if err := converse(ctx, callyard("run", orderMessage), server, approve); err != nil {
		return err
	}
	fmt.Print("\n2. A refund that is split to stay under the shop's limit of 50 EUR. This time the demo runs `callyard reject`.\n\n")
	reject := func(request string) error {
		return callyard("reject", request, "--comment", "The shoes must be sent back first.").Run()
	}
	if err := converse(ctx, callyard("run", "--user", "anna@example.com", refundMessage), server, reject); err != nil {
		return err
	}
	fmt.Print("\n$ callyard totals\n")
	totals := callyard("totals")
	totals.Stdout, totals.Stderr = os.Stdout, os.Stderr
	if err := totals.Run(); err != nil {
		return err
	}
	fmt.Println("\nDone. Stopping the programs and removing their data.")
	return nil
}

// converse runs a command that follows a task, and decides the task's approvals until it ends.
func converse(ctx context.Context, command *exec.Cmd, server *client.Client, decide func(request string) error) error {
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	task, err := process.Start(command)
	if err != nil {
		return err
	}
	defer task.Stop()
	for {
		select {
		case <-task.Exited():
			if task.Wait() != 0 {
				return errors.New("the task did not complete")
			}
			return nil
		case <-time.After(500 * time.Millisecond):
		}
		for request, err := range server.Requests(ctx, client.RequestFilter{Kind: api.KindApproval}) {
			if err == nil {
				err = decide(request.ID)
			}
			if err != nil {
				return err
			}
		}
	}
}
