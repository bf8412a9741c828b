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

const message = "I am anna@example.com. Do you have the Trail Runner in size 42, and how long is delivery to 10115? If you have it, order one pair."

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
	for _, tools := range []string{"check_stock,delivery_time,find_customer", "place_order,refund,send_mail"} {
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
	fmt.Print("The demo plays the approver: it runs `callyard approve` for each request.\n\n")

	command := program("callyard", "--server", dev.API, "run", message)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	task, err := process.Start(command)
	if err != nil {
		return err
	}
	defer task.Stop()
	return approveUntilDone(ctx, task, &client.Client{Server: dev.API}, func(request string) error {
		return program("callyard", "--server", dev.API, "approve", request).Run()
	})
}

func approveUntilDone(ctx context.Context, task *process.Process, server *client.Client, approve func(request string) error) error {
	for {
		select {
		case <-task.Exited():
			if task.Wait() != 0 {
				return errors.New("the task did not complete")
			}
			fmt.Println("\nDone. Stopping the programs and removing their data.")
			return nil
		case <-time.After(500 * time.Millisecond):
		}
		for request, err := range server.Requests(ctx, client.RequestFilter{Kind: api.KindApproval}) {
			if err == nil {
				err = approve(request.ID)
			}
			if err != nil {
				return err
			}
		}
	}
}
